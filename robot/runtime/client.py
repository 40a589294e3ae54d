"""A robot's socket: it carries each message to the robot's session, and the answer back."""

from contextlib import suppress
from time import monotonic
from typing import Protocol

import zmq

from atron.base.process import Signalled, pulse, say
from atron.protocol.codec import ProtocolError
from atron.protocol.keys import Invitation
from atron.protocol.messages import Refusal, to_robot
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

    def say_goodbye(self) -> None:
        """Leave the world at once. It waits a moment for the answer, so that the message is out."""
        self._send_if_able(self._session.goodbye())
        with suppress(zmq.Again, ProtocolError):
            while not isinstance(to_robot(self._recv()), Refusal):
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


# OLD: until its callers have switched.
# ruff: noqa
import signal
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from atron.base.errors import AtronError
from atron.robot.interface import AnyMind
from atron.robot.mind.settings import MindSettings
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import Life, Return
from atron.robot.snapshot import Snapshot


@dataclass(frozen=True)
class Birth:
    """All that a robot's process is told."""

    invitation: Invitation
    home: Path
    create_mind: Callable[[], AnyMind]
    kind: str | None = None
    returns: Sequence[Return] = ()
    origin: Snapshot | None = None  # a mind to come back with, in place of the home's own
    drift: float = 0.0
    newborn: bool | None = None  # whether an empty home is right; None if the world is to judge
    settings: MindSettings = MindSettings()


def live(birth: Birth, ready: Callable[[], None] = lambda: None) -> None:
    """Run until SIGTERM."""
    stop = Signalled(signal.SIGTERM, signal.SIGINT)
    home, name, origin = Home(birth.home), birth.invitation.name, birth.origin
    home.move_in()
    life = Life(home, name, birth.kind, birth.create_mind, birth.returns)
    born_now = not origin and not life.recall()
    if born_now and birth.newborn is False:
        raise AtronError(f"{birth.home} holds no mind to bring back; name a snapshot with --from.")
    if origin or birth.drift:
        life.adopt(origin or life.snapshot(), birth.drift)
    else:
        life.store()
    with closing(
        Client(birth.invitation, _Adapted(life, born_now and not birth.newborn))
    ) as client:
        ready()
        client.run(stop)
    life.close()


class _Adapted:
    def __init__(self, life, must_be_new):
        self.life, self.must_be_new = life, must_be_new
        self.answer, self.save = life.answer, life.tend

    tick = property(lambda self: self.life.tick)
    can_act = property(lambda self: self.life.can_write)
    next_save = property(lambda self: self.life.due)

    def enter(self, welcome):
        if self.must_be_new and welcome.body != "new":
            home = self.life.home
            home.snapshot.unlink()  # the newborn's, a moment old
            raise AtronError(
                f"{self.life.name} has lived in this world, but {home.folder} holds no mind. "
                "Name a snapshot with --from, or start afresh with --newborn."
            )
        self.must_be_new = False
        self.life.enter(welcome)
