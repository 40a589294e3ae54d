"""Who may watch a run's page, and who may steer.

On loopback both are for the user who runs the server (where the system can tell: on Linux).
Off loopback all may watch, and steering needs the token.
"""

import ipaddress
import os
import secrets
import sys
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
from starlette.requests import Request

from atron.storage import write_whole

TOKEN_HEADER = "X-Atron-Token"
_ESTABLISHED = "01"  # A closed connection is listed as root's, whoever opened it.


class Access:
    def __init__(self, host: str, token: str | None = None) -> None:
        self.token = token or secrets.token_urlsafe(16)
        try:
            self.loopback = ipaddress.ip_address(host).is_loopback
        except ValueError:
            self.loopback = host == "localhost"

    def leave_link(self, url: str) -> Path:
        """Put the address with the token into a private file, since what is printed gets logged."""
        folder = platformdirs.user_state_path("atron", ensure_exists=True)
        path = folder / f"page-{urlsplit(url).port}.txt"
        write_whole(path, f"{url}#token={self.token}\n".encode())
        return path

    def trusts(self, request: Request) -> bool:
        given = request.headers.get(TOKEN_HEADER, "")
        if secrets.compare_digest(given.encode(), self.token.encode()):
            return True
        return self.loopback and (sys.platform != "linux" or _caller(request) in (0, os.getuid()))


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
