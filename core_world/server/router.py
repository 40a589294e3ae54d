"""The world's ROUTER socket: who sent each message, and what becomes of those who pester it."""

import contextlib
import math
import os
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import zmq

from atron.core_world.server.connections import hang_up
from atron.protocol.codec import VERSION, encode
from atron.protocol.keys import Holder, Keyring
from atron.protocol.messages import Refusal
from atron.protocol.sockets import Socket, sender

LONGEST_WAIT = 0.05  # seconds, for one message
VIGIL = 0.0002  # seconds for which the world stays awake for one
MOST_UNASKED = 100  # frames a second from one robot, other than the acts that it was asked for
FIRST_BAN, LONGEST_BAN = 5.0, 600.0  # seconds; each of a robot's bans is twice its last
WARNING = 0.2  # seconds between telling a robot of its ban and hanging up on it

# Plain numbers, because pyzmq's enums cost more to combine than a message does to send.
_FIRST_FRAME, _MORE = int(zmq.SNDMORE | zmq.NOBLOCK), int(zmq.RCVMORE)
_EVENTS, _READABLE = int(zmq.EVENTS), int(zmq.POLLIN)


@dataclass
class Ban:
    since: float = 0.0
    seconds: float = 0.0
    cut: set[bytes] = field(default_factory=set)  # the sessions that it has hung up on


class Door:
    def __init__(self, socket: Socket, keyring: Keyring) -> None:
        socket.router_mandatory = socket.router_handover = True
        socket.rcvhwm, socket.sndhwm = 32, 128
        socket.rcvtimeo = int(LONGEST_WAIT * 1000)
        self.known: dict[bytes, Holder] = {}  # the sessions whose key need not be looked up again
        self._socket, self._send = socket, sender(socket)
        self._keyring = keyring
        self._unasked: Counter[Holder] = Counter()
        self._second, self._next_vigil = 0, 0.0
        self._bans: defaultdict[Holder | None, Ban] = defaultdict(Ban)

    def knocks(self, seconds: float) -> bool:
        """Wait a little for a message, without taking it."""
        return bool(self._socket.poll(math.ceil(min(seconds, LONGEST_WAIT) * 1000)))

    def keep_vigil(self) -> None:
        """Stay awake for a message that is due. Waking an idle core takes longer than an act.

        On a busy machine that gives the core away for a whole time slice, so then it is left off.
        """
        now = time.monotonic()
        if now < self._next_vigil:
            return
        end = now + VIGIL
        while now < end and not self._socket.get(_EVENTS) & _READABLE:  # type: ignore[operator]
            os.sched_yield()
            now = time.monotonic()
        if now > end + 2 * VIGIL:
            self._next_vigil = now + min(1.0, 10 * (now - end))

    def receive(self) -> tuple[bytes, Holder, bytes] | None:
        """The next message, with its session and sender; None if none comes soon."""
        socket = self._socket
        try:
            session = socket.recv()
        except zmq.Again:
            return None
        if holder := self.known.get(session):
            frame = socket.recv()
        else:
            marked = socket.recv(copy=False)
            holder, frame = self._keyring.holder(str(marked.get("User-Id"))), marked.bytes
            if not holder or self.is_banned(holder):  # With no sender, the key has been revoked.
                self._hang_up(session, marked, self._bans[holder])
        surplus = 0
        while socket.get(_MORE):
            socket.recv()
            surplus += 1
        if holder and surplus:
            self._count(holder, surplus)
            frame = b""  # A message is one frame, so this one is malformed.
        return (session, holder, frame) if holder else None

    def send(self, session: bytes, frame: bytes) -> bool:
        """Never waits. Returns False if the peer has hung up."""
        try:
            self._send(session, _FIRST_FRAME)
        except zmq.ZMQError as error:
            return error.errno == zmq.EAGAIN  # It is there, but does not read.
        self._send(frame, 0)
        return True

    def refuse(self, session: bytes, code: str, reason: str) -> bool:
        return self.send(session, encode(Refusal(VERSION, code, reason)))

    def is_banned(self, holder: Holder) -> bool:
        ban = self._bans.get(holder)
        return ban is not None and time.monotonic() < ban.since + ban.seconds

    def floods(self, holder: Holder, session: bytes) -> bool:
        """Count a message that nobody asked for. True if its sender is to be ignored for now."""
        if self.is_banned(holder):
            return True
        if floods := self._count(holder, 1) > MOST_UNASKED:
            seconds = min(LONGEST_BAN, 2 * self._bans[holder].seconds or FIRST_BAN)
            self._bans[holder] = Ban(time.monotonic(), seconds)
            reason = f"over {MOST_UNASKED} needless frames in a second; shut out for {seconds:g} s"
            self.refuse(session, "flood", reason)
        return floods

    def _count(self, holder: Holder, frames: int) -> int:
        if (second := int(time.monotonic())) != self._second:
            self._second = second
            self._unasked.clear()
        self._unasked[holder] += frames
        return self._unasked[holder]

    def _hang_up(self, session: bytes, frame: zmq.Frame, ban: Ban) -> None:
        if time.monotonic() < ban.since + WARNING or session in ban.cut:
            return
        ban.cut.add(session)
        with contextlib.suppress(zmq.ZMQError):
            hang_up(int(frame.get(zmq.SRCFD)))
