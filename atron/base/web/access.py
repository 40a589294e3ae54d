"""Who may read a page, and who may act through it.

On loopback both are for the user who runs the server. Linux tells which user is calling; where
the system cannot tell, the caller needs the token. Off loopback acting needs the token, and so
does reading if the page is private.
"""

import ipaddress
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

from starlette.requests import Request

TOKEN_HEADER = "X-Atron-Token"
TOKEN_VARIABLE = "ATRON_PAGE_TOKEN"  # by which one page hands its token to another that it starts
SOCKET_TABLES = Path("/proc/net")  # See proc_net(5). They are empty under WSL 1.
_ESTABLISHED = "01"  # A closed connection is listed as root's, whoever opened it.


class Access:
    def __init__(self, host: str, token: str | None, private: bool) -> None:
        self.token = token or os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(16)
        try:
            self.loopback = ipaddress.ip_address(host).is_loopback
        except ValueError:
            self.loopback = host == "localhost"
        self._private = private

    def trusts(self, request: Request) -> bool:
        given = request.headers.get(TOKEN_HEADER, "")
        if secrets.compare_digest(given.encode(), self.token.encode()):
            return True
        return self.loopback and _caller(request) in (0, os.getuid())

    def objection(self, acts: bool) -> str | None:
        """What a caller who is not trusted is told, unless anybody may do this."""
        if self.loopback:
            return "This page is only for the user who started it."
        if self._private:
            return "This page is private."
        return "Steering needs the token." if acts else None

    def recognises_owner(self) -> bool:
        """Whether the owner gets in without the token. Ask this once the server listens."""
        return self.loopback and any(_sockets())


def _caller(request: Request) -> int | None:
    """The user who owns the other end of a loopback connection."""
    ends = [_listed(*request.scope[end]) for end in ("client", "server")]
    for row in _sockets():
        # In tcp6 an IPv4 address stands at the end of a longer one.
        if [end[-len(ends[0]) :] for end in row[1:3]] == ends and row[3] == _ESTABLISHED:
            return int(row[7])
    return None


def _sockets() -> Iterator[list[str]]:
    for table in SOCKET_TABLES.glob("tcp*"):
        yield from map(str.split, table.read_text().splitlines()[1:])


def _listed(host: str, port: int) -> str:
    return f"{int.from_bytes(ipaddress.ip_address(host).packed, sys.byteorder):08X}:{port:04X}"
