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
from atron.core_world.server.flooding import Ban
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
        self._in_doubt = self.connections.in_doubt
        self._cut: set[tuple[bytes, Ban | None]] = set()  # whom it has hung up on, and why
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
        """Serve messages until no act is due, or for `LONGEST_WAIT`. True if a due one came."""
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
        if (name := sessions.names.get(session)) and not self._in_doubt:
            role, frame = "robot", self._recv()  # Its key was looked up at its hello.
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
        descriptor = -1
        with contextlib.suppress(zmq.ZMQError):
            self._in_doubt.discard(descriptor := int(frame.get(zmq.SRCFD)))
        if name := self._sessions.names.get(session, ""):
            return "robot", name, frame.bytes
        role, name = self._keyring.holder(str(frame.get("User-Id"))) or ("", "")
        ban = self._sessions.floods.ban_of(name, now) if role == "robot" else None
        unwanted = not role or (ban and now >= ban.since + BAN_NOTICE)
        if unwanted and (session, ban) not in self._cut:  # Later the descriptor may be another's.
            self._cut.add((session, ban))
            hang_up(descriptor)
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
