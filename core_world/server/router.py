"""The world's sockets. They carry each message to and from the state machine that it is for."""

import contextlib
import math
import os
from collections.abc import Callable
from time import monotonic
from typing import Self

import zmq

from atron.base.errors import AtronError
from atron.core_world.server.connections import Connections, hang_up
from atron.core_world.server.sessions import Outgoing, Probe, Sessions
from atron.protocol.codec import ProtocolError, pack, unpack
from atron.protocol.controls import LARGEST_ANSWER, Request, read_request
from atron.protocol.keys import Holder, Keyring
from atron.protocol.sockets import Socket, authenticate, listen

LONGEST_WAIT = 0.05  # seconds, for one message
SPIN_SECONDS = 0.0002  # for which the world stays awake for an act that is due
FEW = 4  # due acts; with more of them the robots keep the cores awake
BAN_NOTICE = 0.2  # seconds between telling a robot of its ban and hanging up on it

# Plain numbers, because pyzmq's enums cost more to combine than a message does to send.
_FIRST_FRAME, _READABLE = int(zmq.SNDMORE | zmq.NOBLOCK), int(zmq.POLLIN)
_MORE, _EVENTS = int(zmq.RCVMORE), int(zmq.EVENTS)

Obey = Callable[[Request | None], bytes]  # carries out a request, if any, and returns a bulletin


class Router:
    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring
        self._context: zmq.Context[Socket] = zmq.Context()
        self.publisher = self._context.socket(zmq.PUB)
        self.publisher.sndhwm = 128
        socket = self._socket = self._context.socket(zmq.ROUTER)
        socket.router_mandatory = socket.router_handover = True
        socket.rcvhwm, socket.sndhwm = 32, 128
        socket.rcvtimeo = int(LONGEST_WAIT * 1000)
        self._recv, self._send, self._get = socket.recv, socket.send, socket.get
        self.connections = Connections(socket, self.publisher)
        self._cut: set[bytes] = set()  # the sessions that it has hung up on
        self._next_spin = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self.publisher.close()
        self._context.term()

    def listen(self, sessions: Sessions, obey: Obey, network: tuple[str, int] | None) -> None:
        """Bind the local sockets, and those at the `network`'s host and port, if any."""
        self._sessions, self._obey, keyring = sessions, obey, self._keyring
        places = [keyring.addresses(), *([keyring.addresses(*network)] if network else [])]
        authenticate(self._context, keyring, self._is_banned)
        listen(self._socket, [world for world, _ in places], keyring, "robot monitor operator")
        listen(self.publisher, [feed for _, feed in places], keyring, "monitor operator")

    def send(self, outgoing: Outgoing) -> None:
        """Never waits. A message for a peer that has hung up, or does not read, is dropped."""
        send = self._send
        for message in outgoing:
            try:
                send(message[0], _FIRST_FRAME)
                send(message[1])
                is_there = True
            except zmq.ZMQError as error:
                is_there = error.errno == zmq.EAGAIN
            if type(message) is Probe:
                self.send(self._sessions.probed(message.session, is_there))

    def poll(self, seconds: float) -> None:
        """Serve one message, if it comes within that time or `LONGEST_WAIT`."""
        if self._socket.poll(math.ceil(min(seconds, LONGEST_WAIT) * 1000)):
            self._serve()

    def collect(self) -> bool:
        """Serve messages until no act is due, or for about `LONGEST_WAIT`. True if a due one came."""
        due = self._sessions.due
        before, now = len(due), monotonic()
        end = now + LONGEST_WAIT
        while due and now < end:
            if len(due) <= FEW and now >= self._next_spin:
                self._spin()
            now = self._serve()
        return len(due) < before

    def _spin(self) -> None:
        """Stay awake for a message, since waking an idle core takes longer than an act.

        On a busy machine that gives the core away for a whole time slice, so then it pauses.
        """
        now = monotonic()
        end = now + SPIN_SECONDS
        while now < end and not self._get(_EVENTS) & _READABLE:  # type: ignore[operator]
            os.sched_yield()
            now = monotonic()
        if now > end + 2 * SPIN_SECONDS:
            self._next_spin = now + min(1.0, 10 * (now - end))

    def _serve(self) -> float:
        """Take the next message, if one comes soon. Returns the time."""
        try:
            session = self._recv()
        except zmq.Again:
            return monotonic()
        sessions, now = self._sessions, monotonic()
        if name := sessions.names.get(session):  # Its key was looked up at its hello.
            role, frame = "robot", self._recv()
        else:
            role, name, frame = self._receive_with_key(session, now)
        frames = 1
        while self._get(_MORE):
            self._recv()
            frames += 1
        if role != "robot":
            if role:
                self.send([(session, self._answer(role, frame if frames == 1 else b""))])
        elif frames > 1:
            self.send(sessions.receive_parts(session, name, frames, now))
        elif outgoing := sessions.receive(session, name, frame, now):
            self.send(outgoing)
        return now

    def _receive_with_key(self, session: bytes, now: float) -> tuple[str, str, bytes]:
        """The sender's role and name, which are empty if its key is revoked, and the frame."""
        frame = self._socket.recv(copy=False)
        role, name = self._keyring.holder(str(frame.get("User-Id"))) or ("", "")
        ban = self._sessions.floods.ban_of(name, now) if role == "robot" else None
        if (not role or (ban and now >= ban.since + BAN_NOTICE)) and session not in self._cut:
            self._cut.add(session)
            with contextlib.suppress(zmq.ZMQError):
                hang_up(int(frame.get(zmq.SRCFD)))
        return role, name, frame.bytes

    def _answer(self, role: str, frame: bytes) -> bytes:
        try:
            request = read_request(frame, role)
            if request.do == "recheck":
                self.connections.drop_subscribers()
                return self._obey(None)
            return self._obey(request)
        except (ProtocolError, AtronError) as error:
            return pack(unpack(self._obey(None), LARGEST_ANSWER) | {"refused": str(error)})

    def _is_banned(self, holder: Holder) -> bool:
        return holder.role == "robot" and bool(
            self._sessions.floods.ban_of(holder.name, monotonic())
        )


# OLD: until its callers have switched.
# ruff: noqa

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
from atron.protocol.messages import refusal
from atron.protocol.sockets import Socket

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
        self._socket, self._send = socket, socket.send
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
        return self.send(session, refusal(code, reason))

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
