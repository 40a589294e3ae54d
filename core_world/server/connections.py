"""The world's connections as the system knows them, for three things that ZeroMQ cannot do.

ZeroMQ cannot hang up on one peer. It accepts every connection, until the process has no file left
for its journal. And it holds all frames of a message until the last has come, so a message without
end would use up the memory. Over TCP a sound peer gets more bytes than it sends, and one far ahead
is cut off. Of a local socket Linux tells only the bytes read, so after each MiB a peer is in doubt
until the router has had a whole message from it.
"""

import contextlib
import resource
import socket as system
import struct
import sys
import threading
import time
from dataclasses import dataclass

import zmq
from zmq.utils.monitor import recv_monitor_message

from atron.base.errors import AtronError
from atron.protocol.sockets import Socket

MOST_AHEAD = 2**20  # bytes, on one connection
MOST_AHEAD_IN_ALL = 2**24
AUDIT_SECONDS = 0.025
CROWD = 256  # connections, beyond which audits are rarer
OWN_FILES = 96  # for the world's journal, its libraries, and the connections of monitors
ENOUGH_FILES = 2**14
MOST_STRANGERS = 128  # TCP connections that have not shown a key yet
HANDSHAKE_BYTES = 256  # more than a CURVE server sends to a peer that it does not admit

_TRAFFIC = struct.Struct("120xQQ")  # bytes_acked and bytes_received of Linux's tcp_info
# Linux lowers this option of a local socket by each byte that is read, so it serves as a counter.
_PEEK_OFFSET, _FULL = (system.SOL_SOCKET, 42), 2**31 - 1


class Borrowed(system.socket):
    """One of ZeroMQ's. It takes no descriptor of its own, since there may be none left."""

    def __del__(self) -> None:
        self.detach()


@dataclass
class Connection:
    of_feed: bool
    balance: int = 0  # over TCP: bytes received less bytes sent, at the last audit
    ahead: int = 0  # the same, but what was sent earlier is no credit; locally, bytes in doubt
    local: Borrowed | None = None


def require_files(robots: int) -> int:
    """Raise this process's limit on open files, and return it. Too low a one is an AtronError."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = max(soft, ENOUGH_FILES if hard == resource.RLIM_INFINITY else min(hard, ENOUGH_FILES))
    if limit < (needed := (OWN_FILES + robots) * 4 // 3):
        raise AtronError(
            f"a world of {robots} robots needs {needed} open files, "
            f"and `ulimit -n` allows {limit}. Raise that limit."
        )
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return limit


def hang_up(descriptor: int) -> None:
    """ZeroMQ finds that connection closed, as if by the peer."""
    with contextlib.suppress(OSError, ValueError):
        Borrowed(fileno=descriptor).shutdown(system.SHUT_RDWR)


class Connections:
    """Make it before the sockets are bound. Its thread ends with their context."""

    def __init__(self, router: Socket, publisher: Socket) -> None:
        files = require_files(0)
        self._most = files * 3 // 4 - OWN_FILES // 2  # The rest absorbs a burst of new ones.
        self._most_strangers = min(MOST_STRANGERS, files // 8)
        events = zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED
        self._monitors = [socket.get_monitor_socket(events) for socket in (router, publisher)]
        self._open: dict[int, Connection] = {}  # by file descriptor
        self._remote: dict[int, Connection] = {}
        self.in_doubt: set[int] = set()  # The router removes one as a message of its comes.
        self._strangers: dict[int, Connection] = {}  # oldest first
        threading.Thread(target=self._follow, daemon=True).start()

    def drop_subscribers(self) -> None:
        """Each must show its key again. Those who still may watch fetch what they have missed."""
        for descriptor, connection in self._open.copy().items():
            if connection.of_feed:
                hang_up(descriptor)

    def _follow(self) -> None:
        of_router, of_feed = self._monitors
        with of_router, of_feed, contextlib.suppress(zmq.ContextTerminated):
            due = 0.0
            while True:
                wait = AUDIT_SECONDS if self._open else None
                for monitor in zmq.select(self._monitors, [], [], wait)[0]:
                    self._note(monitor, monitor is of_feed)
                if time.monotonic() >= due:
                    self._audit()
                    due = time.monotonic() + AUDIT_SECONDS * max(1, len(self._open) / CROWD)

    def _note(self, monitor: Socket, of_feed: bool) -> None:
        event = recv_monitor_message(monitor)
        descriptor = event["value"]
        if event["event"] == zmq.EVENT_ACCEPTED:
            self._forget(descriptor)
            connection = self._open[descriptor] = Connection(of_feed)
            if event["endpoint"].startswith(b"tcp") and sys.platform == "linux":
                self._remote[descriptor] = self._strangers[descriptor] = connection
            elif sys.platform == "linux":
                with contextlib.suppress(OSError):
                    (local := Borrowed(fileno=descriptor)).setsockopt(*_PEEK_OFFSET, _FULL)
                    connection.local = local
            self._make_room(descriptor)
        elif descriptor in self._open and self._open[descriptor].of_feed == of_feed:
            self._forget(descriptor)  # Else the other socket has got that descriptor since.

    def _make_room(self, newest: int) -> None:
        """The oldest connection without a key gives way; if there is none, the newest."""
        while len(self._strangers) > self._most_strangers or len(self._open) > self._most:
            oldest = next(iter(self._strangers), None)
            if oldest is None:
                self._cut(newest)
                return
            self._measure(oldest)
            if oldest in self._strangers:
                self._cut(oldest)

    def _audit(self) -> None:
        for descriptor, connection in self._open.items():
            if connection.local:
                self._measure_local(descriptor, connection, connection.local)
            elif descriptor in self._remote:
                self._measure(descriptor)
        in_all, ahead = 0, [pair for pair in self._open.items() if pair[1].ahead]
        for descriptor, connection in sorted(ahead, key=lambda pair: pair[1].ahead):
            in_all += connection.ahead
            if connection.ahead > MOST_AHEAD or in_all > MOST_AHEAD_IN_ALL:
                self._cut(descriptor)

    def _measure(self, descriptor: int) -> None:
        known = self._remote[descriptor]
        with contextlib.suppress(OSError):
            connection = Borrowed(fileno=descriptor)
            info = connection.getsockopt(system.IPPROTO_TCP, system.TCP_INFO, _TRAFFIC.size)
            sent, received = _TRAFFIC.unpack(info)
            balance = received if known.of_feed else received - sent
            known.ahead, known.balance = max(0, known.ahead + balance - known.balance), balance
            if sent > HANDSHAKE_BYTES:
                self._strangers.pop(descriptor, None)

    def _measure_local(self, descriptor: int, known: Connection, local: Borrowed) -> None:
        try:
            if known.ahead and not known.of_feed and descriptor not in self.in_doubt:
                local.setsockopt(*_PEEK_OFFSET, _FULL)
            left = local.getsockopt(*_PEEK_OFFSET)
        except OSError:
            return
        was_ahead = known.ahead
        known.ahead = max(0, _FULL - left - MOST_AHEAD) if left >= 0 else 0  # Else it is another's.
        if known.ahead and not was_ahead and not known.of_feed:
            self.in_doubt.add(descriptor)

    def _cut(self, descriptor: int) -> None:
        hang_up(descriptor)
        self._forget(descriptor)

    def _forget(self, descriptor: int) -> None:
        for connections in self._open, self._remote, self._strangers:
            connections.pop(descriptor, None)
        self.in_doubt.discard(descriptor)
