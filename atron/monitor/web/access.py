"""Who may watch a run's page, and who may steer.

On loopback both are for the user who runs the server (where the system can tell: on Linux).
Off loopback steering needs the token, and so does watching if the page is private.
"""

import contextlib
import ipaddress
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from starlette.requests import Request

from atron.base.storage import write_whole

TOKEN_HEADER = "X-Atron-Token"
PASS = "way-in.html"
WAY_IN = f"open {PASS} in the log's folder, which in Compose is ./compose-log"
_ESTABLISHED = "01"  # A closed connection is listed as root's, whoever opened it.


class Access:
    def __init__(self, host: str, token: str | None = None, private: bool = False) -> None:
        self.token = token or secrets.token_urlsafe(16)
        try:
            self.loopback = ipaddress.ip_address(host).is_loopback
        except ValueError:
            self.loopback = host == "localhost"
        self._private = private

    def trusts(self, request: Request) -> bool:
        given = request.headers.get(TOKEN_HEADER, "")
        if secrets.compare_digest(given.encode(), self.token.encode()):
            return True
        return self.loopback and (sys.platform != "linux" or _caller(request) in (0, os.getuid()))

    def objection(self, steers: bool) -> str | None:
        """What a caller who is not trusted is told, unless anybody may do this."""
        if self.loopback:
            return "This page is only for the user who started it."
        if self._private or steers:
            what = "This page is private" if self._private else "Steering needs the token"
            return f"{what}: {WAY_IN}"
        return None

    @contextlib.contextmanager
    def leaving_pass(self, folder: Path, url: str) -> Iterator[None]:
        """A private file leads a browser to the page with the token: what is printed is logged."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path, found = folder / PASS, folder.stat()
        jump = f'<meta http-equiv="refresh" content="0; url={url}#token={self.token}">'
        write_whole(path, f"<!doctype html>{jump}\n".encode())
        if found.st_uid != os.getuid() and not found.st_mode & stat.S_IRWXO:
            path.chmod(0o644)  # as in Compose, for the user who has lent it a closed folder
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _caller(request: Request) -> int | None:
    """The user who owns the other end of a loopback connection; see proc_net(5)."""
    ends = [_listed(*request.scope[end]) for end in ("client", "server")]
    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()):
            # In tcp6 an IPv4 address stands at the end of a longer one.
            if [end[-len(ends[0]) :] for end in row[1:3]] == ends and row[3] == _ESTABLISHED:
                return int(row[7])
    return None


def _listed(host: str, port: int) -> str:
    return f"{int.from_bytes(ipaddress.ip_address(host).packed, sys.byteorder):08X}:{port:04X}"
