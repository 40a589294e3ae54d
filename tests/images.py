"""The image of the Dockerfile, built with no registry.

Its base is made of this machine's own files: Python, a few tools, and the packages that Atron
declares, which pip then finds installed. With ATRON_BASE_IMAGE set, that image is the base.
"""

import hashlib
import os
import re
import shutil
import ssl
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

from filelock import FileLock
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).parent.parent
IMAGE = "atron-test"
TOOLS = "sh chgrp chmod chown find grep groupadd head install ln rm seq stat test useradd"
PACKAGES = Path(sysconfig.get_path("purelib"))
PYTHON = Path(sys.executable).resolve()

_LIST_KERNELS = """
import runpy, sys
sys.addaudithook(lambda what, of: what == "open" and str(of[0])[-7:] == ".kernel" and print(of[0]))
runpy.run_module("atron.runner.warm_up", run_name="__main__")
"""


def docker(*arguments, program="docker", **options):
    done = subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def succeeds(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


def built_image(missing):
    """The name of the image of this checkout. Docker's cache makes all but the first call quick."""
    if not succeeds("docker", "info"):
        missing("Docker is not installed, or its engine does not run")
    if not (os.environ.get("ATRON_BASE_IMAGE") or all(map(shutil.which, TOOLS.split()))):
        missing(f"making the base image needs these on the PATH: {TOOLS}")
    with FileLock(Path(tempfile.gettempdir(), f"atron-test-image-{os.getuid()}.lock")):
        base = os.environ.get("ATRON_BASE_IMAGE") or _with_kernels(_base())
        last = docker("images", "--quiet", IMAGE)
        _build(IMAGE, CHECKOUT, "--network=host", "--build-arg", f"BASE_IMAGE={base}")
        if last and last != docker("images", "--quiet", IMAGE):
            succeeds("docker", "rmi", last)  # unless a container still uses it
    return IMAGE


def _build(name, folder, *options):
    docker("build", "--force-rm", *options, "--tag", name, folder)


def _base():
    packages = _declared_packages()
    versions = [
        PYTHON,
        Path(__file__).read_text(),
        *sorted(f"{each.name} {each.version}" for each in packages),
    ]
    name = f"atron-test-base:{hashlib.sha256(repr(versions).encode()).hexdigest()[:12]}"
    if succeeds("docker", "image", "inspect", name):
        return name
    succeeds("docker", "rmi", *docker("images", "--quiet", "atron-test-base").split())
    library = Path(sysconfig.get_path("stdlib"))
    needless = re.compile(r"test|idlelib|tkinter|lib2to3|site-packages|config-.*")
    programs = [PYTHON, *map(shutil.which, TOOLS.split())]
    extensions = [*library.glob("lib-dynload/*.so"), *PACKAGES.glob("llvmlite/binding/*.so")]
    extensions += [*PACKAGES.glob("numpy/_core/*.so"), *PACKAGES.glob("zmq/backend/*/*.so")]
    linked = subprocess.run(["ldd", *programs, *extensions], capture_output=True, text=True).stdout
    files = [
        *programs,
        *(path for path in re.findall(r"(/\S+) \(0x", linked) if str(PACKAGES) not in path),
        *(path for path in library.iterdir() if not needless.fullmatch(path.name)),
        *Path("/usr/share/python-wheels").glob("*.whl"),  # Debian keeps venv's pip there.
        *(path for package in packages for path in _files_of(package)),
    ]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for made in "etc", "tmp", "home", "bin":
            (root / made).mkdir()
        (root / "tmp").chmod(0o1777)
        (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\n")
        (root / "etc/group").write_text("root:x:0:\n")
        (root / "bin/python3").write_text(f'#!/bin/sh\nexec {PYTHON} "$@"\n')
        (root / "bin/python3").chmod(0o755)
        shutil.copy(shutil.which("sh"), root / "bin/sh")
        # pip inside must trust whatever this machine trusts, a company's proxy for instance.
        shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/trusted.pem")
        settings = {"PIP_CERT": "/etc/trusted.pem", "PYTHONPATH": "/packages"}
        changes = [f"--change=ENV {key}={value}" for key, value in settings.items()]
        (root / "files").write_text("".join(f"{path}\n" for path in dict.fromkeys(map(str, files))))
        moved = f"--transform=s|^{str(PACKAGES)[1:]}|packages|"
        tar = ["tar", "-c", "--dereference", "--exclude=*.opt-?.pyc", "--mode=a+rX", moved]
        tar += ["-T", root / "files", "-C", root, "etc", "tmp", "home", "bin"]
        with subprocess.Popen(tar, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as archive:
            docker("import", *changes, "-", name, stdin=archive.stdout)
    return name


def _declared_packages():
    """Those of pyproject.toml, and all that they need."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    queue, found = [*map(Requirement, project["dependencies"])], {}
    for need in queue:
        if not need.marker or need.marker.evaluate({"extra": ""}):
            package = metadata.distribution(need.name)
            if found.setdefault(package.name, package) is package:
                queue += map(Requirement, package.requires or ())
    return [*found.values()]


def _files_of(package):
    """With their bytecode, which uv does not list. Else each container would compile it anew."""
    for file in package.files:
        if not {"..", "tests"} & set(file.parts):
            yield (path := package.locate_file(file))
            if file.suffix == ".py" and Path(compiled := cache_from_source(path)).exists():
                yield compiled


def _with_kernels(base):
    """The image's user starts with this machine's compiled kernels, except for the smallest.

    So the build is quick, and an image that did not compile would still be found out.
    """
    listed = subprocess.check_output([sys.executable, "-c", _LIST_KERNELS], text=True)
    kernels = sorted({Path(line) for line in listed.splitlines()}, key=os.path.getsize)
    with tempfile.TemporaryDirectory() as folder:
        for kernel in kernels[1:]:
            Path(folder, kernel.name).write_bytes(kernel.read_bytes())
        Path(folder, "Dockerfile").write_text(
            f"FROM {base}\nCOPY *.kernel /etc/skel/.cache/atron/\n"
        )
        _build("atron-test-kernels", folder)
    return "atron-test-kernels"
