"""A network of a check's own: a new namespace with only a loopback, which it may cut."""

import subprocess
from pathlib import Path

from atron.base.errors import AtronError


class PrivateNetwork:
    """It needs util-linux and iproute2, and a system that lets users make namespaces."""

    def __init__(self) -> None:
        holding = ["unshare", "--map-root-user", "--net", "sh", "-c", "echo; exec cat"]
        pipe = subprocess.PIPE
        try:
            self._holder = subprocess.Popen(holding, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise AtronError(f"cannot run unshare: {error.strerror}") from None
        assert self._holder.stdout
        ours, theirs = (Path(f"/proc/{pid}/ns/net") for pid in ("self", self._holder.pid))
        if not self._holder.stdout.readline() or theirs.readlink() == ours.readlink():
            raise AtronError(self._holder.communicate()[1].decode(errors="replace").strip())
        self.prefix = ["nsenter", f"--target={self._holder.pid}", "--user", "--net"]
        self.prefix += ["--preserve-credentials"]  # A command after it runs in the namespace.
        try:
            self.connect(True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.close()
            raise AtronError(f"cannot run nsenter and ip: {error}") from None

    def connect(self, up: bool) -> None:
        command = [*self.prefix, "ip", "link", "set", "lo", "up" if up else "down"]
        subprocess.run(command, check=True, capture_output=True)

    def close(self) -> None:
        self._holder.communicate()
