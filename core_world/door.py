"""The world's ROUTER socket: who sent each message, and what becomes of those who pester it."""

import time
from collections import Counter

import zmq

from atron.protocol.codec import VERSION, encode
from atron.protocol.keys import Holder, Keyring
from atron.protocol.sockets import Socket

LONGEST_WAIT = 0.05  # seconds, for one message
MOST_UNASKED = 100  # messages a second from one robot, other than the acts that it was asked for
FLOOD_BAN = 5.0  # seconds

# Plain numbers, because pyzmq's enums cost more to combine than a message does to send.
_FIRST_FRAME, _MORE = int(zmq.SNDMORE | zmq.NOBLOCK), int(zmq.RCVMORE)


class Door:
    def __init__(self, socket: Socket, keyring: Keyring) -> None:
        socket.router_mandatory = socket.router_handover = True
        socket.rcvhwm = socket.sndhwm = 128
        socket.rcvtimeo = int(LONGEST_WAIT * 1000)
        self.known: dict[bytes, Holder] = {}  # the sessions whose key need not be looked up again
        self._socket = socket
        self._keyring = keyring
        self._unasked: Counter[str] = Counter()
        self._second = 0
        self._banned: dict[str, float] = {}

    def knocks(self, seconds: float) -> bool:
        """Wait a little for a message, without taking it."""
        return bool(self._socket.poll(round(min(seconds, LONGEST_WAIT) * 1000)))

    def receive(self) -> tuple[bytes, Holder, bytes] | None:
        """The next message, with its session and sender; None if none comes soon."""
        socket = self._socket
        try:
            session = socket.recv()
        except zmq.Again:
            return None
        if sender := self.known.get(session):
            frame = socket.recv()
        else:
            marked = socket.recv(copy=False)
            sender, frame = self._keyring.holder(str(marked.get("User-Id"))), marked.bytes
        while socket.get(_MORE):
            socket.recv()
            frame = b""  # A message is one frame, so this one is malformed.
        return (session, sender, frame) if sender else None

    def send(self, session: bytes, frame: bytes) -> bool:
        """Never waits. Returns False if the peer has hung up."""
        try:
            self._socket.send(session, _FIRST_FRAME)
        except zmq.ZMQError as error:
            return error.errno == zmq.EAGAIN  # It is there, but does not read.
        self._socket.send(frame)
        return True

    def refuse(self, session: bytes, code: str, reason: str) -> bool:
        return self.send(
            session, encode({"v": VERSION, "kind": "refusal", "code": code, "reason": reason})
        )

    def floods(self, name: str, session: bytes) -> bool:
        """Count a message that nobody asked for. True if its sender is to be ignored for now."""
        now = time.monotonic()
        if now < self._banned.get(name, 0):
            return True
        if int(now) != self._second:
            self._second = int(now)
            self._unasked.clear()
        self._unasked[name] += 1
        if self._unasked[name] <= MOST_UNASKED:
            return False
        self._banned[name] = now + FLOOD_BAN
        reason = f"over {MOST_UNASKED} needless messages in a second; ignored for {FLOOD_BAN:g} s"
        self.refuse(session, "flood", reason)
        return True
