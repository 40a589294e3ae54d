"""Docker images for tests, made with no registry: Debian by debootstrap, then our Dockerfile."""

import os
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

CHECKOUT = Path(__file__).parent.parent
BASE = "atron-test-base:bookworm"
IMAGE = "atron-test"


def docker(*arguments, **options):
    done = subprocess.run(
        ["docker", *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def succeeds(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


def built_image(missing):
    """The name of the image of this checkout. Docker's cache makes all but the first call quick."""
    if not succeeds("docker", "info"):
        missing("Docker is not installed, or its engine does not run")
    with FileLock(Path(tempfile.gettempdir(), f"atron-test-image-{os.getuid()}.lock")):
        if not succeeds("docker", "image", "inspect", BASE):
            if os.getuid() or not shutil.which("debootstrap"):
                missing("making the base image needs debootstrap, and root")
            _make_base()
        base, last = f"BASE_IMAGE={BASE}", docker("images", "--quiet", IMAGE)
        docker("build", "--force-rm", "--network=host", "--build-arg", base, "-t", IMAGE, CHECKOUT)
        if last and last != docker("images", "--quiet", IMAGE):
            succeeds("docker", "rmi", last)  # unless a container still uses it
    return IMAGE


def _make_base():
    with tempfile.TemporaryDirectory() as folder:
        root, archive = Path(folder, "root"), Path(folder, "root.tar")
        packages = "--include=python3,python3-venv"
        bootstrap = ["debootstrap", "--variant=minbase", packages, "bookworm", root]
        subprocess.run(bootstrap, check=True, capture_output=True)
        for needless in "var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale":
            shutil.rmtree(root / needless)
        # pip inside must trust whatever this machine trusts, a company's proxy for instance.
        shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/trusted.pem")
        subprocess.run(["tar", "-C", root, "-cf", archive, "."], check=True)
        docker("import", "--change", "ENV PIP_CERT=/etc/trusted.pem", archive, BASE)
