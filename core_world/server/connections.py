"""The world's connections as the system knows them, for two things that ZeroMQ cannot do.

It cannot hang up on one peer. And it holds all frames of a message until the last one has come, so
a message that never ends would use up the world's memory unseen. But a peer only answers and asks:
the world sends it more than it gets. One that runs far ahead is cut off.
"""

import contextlib
import socket as system
import struct
import sys
import threading
import time
from dataclasses import dataclass

import zmq
from zmq.utils.monitor import recv_monitor_message

from atron.protocol.sockets import Socket

MOST_AHEAD = 2**20  # bytes, on one connection
MOST_AHEAD_IN_ALL = 2**24
AUDIT_SECONDS = 0.025

_TRAFFIC = struct.Struct("120xQQ")  # bytes_acked and bytes_received of Linux's tcp_info


@dataclass
class Connection:
    of_feed: bool
    balance: int = 0  # bytes received less bytes sent, at the last audit
    ahead: int = 0  # the same, but what was sent earlier is no credit for later


def hang_up(number: int) -> None:
    """ZeroMQ finds the connection with that file number closed, as if by the peer."""
    with contextlib.suppress(OSError), _borrow(number) as connection:
        connection.shutdown(system.SHUT_RDWR)


class Connections:
    """Make it before the sockets are bound. Its thread ends with their context."""

    def __init__(self, router: Socket, publisher: Socket) -> None:
        events = zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED
        self._news = [socket.get_monitor_socket(events) for socket in (router, publisher)]
        self._subscribers: set[int] = set()
        self._remote: dict[int, Connection] = {}
        threading.Thread(target=self._follow, daemon=True).start()

    def turn_out_subscribers(self) -> None:
        """Each must show its key again. Those who still may watch fetch what they have missed."""
        for number in [*self._subscribers]:
            hang_up(number)

    def _follow(self) -> None:
        of_router, of_feed = self._news
        with of_router, of_feed, contextlib.suppress(zmq.ContextTerminated):
            due = 0.0
            while True:
                wait = AUDIT_SECONDS if self._remote else None
                for news in zmq.select(self._news, [], [], wait)[0]:
                    self._note(news, news is of_feed)
                if time.monotonic() >= due:
                    due = time.monotonic() + AUDIT_SECONDS
                    self._audit()

    def _note(self, news: Socket, of_feed: bool) -> None:
        event = recv_monitor_message(news)
        number, accepted = event["value"], event["event"] == zmq.EVENT_ACCEPTED
        if of_feed:
            (self._subscribers.add if accepted else self._subscribers.discard)(number)
        if accepted and event["endpoint"].startswith(b"tcp") and sys.platform == "linux":
            self._remote[number] = Connection(of_feed)
        elif number in self._remote and self._remote[number].of_feed == of_feed:
            del self._remote[number]  # Else the other socket has got that number since.

    def _audit(self) -> None:
        for number, known in self._remote.items():
            with contextlib.suppress(OSError), _borrow(number) as connection:
                info = connection.getsockopt(system.IPPROTO_TCP, system.TCP_INFO, _TRAFFIC.size)
                sent, received = _TRAFFIC.unpack(info)
                balance = received if known.of_feed else received - sent
                known.ahead, known.balance = max(0, known.ahead + balance - known.balance), balance
        in_all = 0
        for number, known in sorted(self._remote.items(), key=lambda pair: pair[1].ahead):
            in_all += known.ahead
            if known.ahead > MOST_AHEAD or in_all > MOST_AHEAD_IN_ALL:
                hang_up(number)


def _borrow(number: int) -> system.socket:
    return system.fromfd(number, system.AF_INET, system.SOCK_STREAM)
