"""A robot's socket: it carries each message to the robot's session, and the answer back."""

from contextlib import suppress
from time import monotonic
from typing import Protocol

import zmq

from atron.base.process import Signalled, pulse, say
from atron.protocol.codec import ProtocolError
from atron.protocol.keys import Invitation
from atron.protocol.messages import to_robot
from atron.protocol.sockets import LARGEST_FRAME, connect, new_session
from atron.robot.runtime.session import Responder, RobotSession

LONGEST_WAIT = 0.25  # seconds, for one message

_NOBLOCK = int(zmq.NOBLOCK)


class Robot(Responder, Protocol):
    @property
    def next_save(self) -> float:
        """The time of `time.monotonic` at which `save` is next to be called."""

    def save(self) -> None: ...


class Client:
    def __init__(self, invitation: Invitation, robot: Robot) -> None:
        name = invitation.name
        self._invitation, self._robot, self._routing_id = invitation, robot, new_session()
        self._session = RobotSession(
            name, robot, invitation.world, lambda text: say(f"{name}: {text}")
        )
        self._connect()

    def run(self, stop: Signalled) -> None:
        """In a crowd a robot wakes with cold caches, so a percept's way takes few calls."""
        robot, session = self._robot, self._session
        self._send_if_able(session.connected(monotonic()))
        while not stop.yes:
            try:
                frame = self._recv()
                if answer := session.receive(frame, now := monotonic()):
                    self._send(answer, _NOBLOCK)
            except zmq.Again:  # Nothing has come, or the world is gone and will ask again.
                self._after_silence(now := monotonic())
            if now >= robot.next_save:
                robot.save()
                if not session.is_cut_off(now):
                    pulse()

    def say_goodbye(self, for_good: bool = False) -> None:
        """Leave the world at once. It waits a moment for the answer, so that the message is out."""
        self._send_if_able(self._session.goodbye(for_good))
        with suppress(zmq.Again, ProtocolError):
            while getattr(to_robot(self._recv()), "code", None) != "absent":
                pass

    def close(self) -> None:
        self._socket.close()

    def _after_silence(self, now: float) -> None:
        hello = self._session.silence(now - LONGEST_WAIT, now)
        if self._session.needs_new_socket(now):
            self._socket.close()
            self._connect()
            hello = self._session.connected(now)
        self._send_if_able(hello)

    def _connect(self) -> None:
        key = self._invitation
        socket = connect(zmq.DEALER, key.world, key, LARGEST_FRAME, self._routing_id)
        socket.rcvtimeo = int(LONGEST_WAIT * 1000)
        self._socket, self._recv, self._send = socket, socket.recv, socket.send

    def _send_if_able(self, frame: bytes | None) -> None:
        if frame:
            with suppress(zmq.Again):
                self._send(frame, _NOBLOCK)
