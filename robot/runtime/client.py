"""A robot as a process: percepts in from the world, acts out, and nothing else."""

import signal
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import zmq

from atron.base.errors import AtronError
from atron.base.process import Signalled, pulse, say
from atron.protocol.codec import VERSION, ProtocolError, encode
from atron.protocol.keys import Invitation
from atron.protocol.messages import FromRobot, Refusal, Sensation, Welcome, to_robot
from atron.protocol.sockets import LARGEST_FRAME, connect, new_session, sender
from atron.robot.interface import AnyMind
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import Life, Return
from atron.robot.snapshot import Snapshot

LONGEST_WAIT = 0.25  # seconds, for one message
HELLO_AFTER = 0.75  # seconds of silence
RECONNECT_AFTER = 4.0  # seconds of silence; ZeroMQ itself gives up on some faults for ever
TAKEN_FOR = 4.0  # seconds for which another process may hold the name, in case it is dying

_NOBLOCK = int(zmq.NOBLOCK)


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
    with closing(Client(birth.invitation, life, born_now and not birth.newborn)) as client:
        ready()
        client.run(stop)
    life.close()


class Client:
    def __init__(self, invitation: Invitation, life: Life, must_be_new: bool) -> None:
        self._invitation, self._life, self._must_be_new = invitation, life, must_be_new
        self._session = new_session()
        self._run = ""
        self._heard = self._greeted = monotonic()
        self._taken_since: float | None = None
        self._said: set[str] = set()
        self._connect()

    def run(self, stop: Signalled) -> None:
        """In a crowd a robot wakes with cold caches, so a percept's way takes few calls."""
        life, name = self._life, self._life.name
        self._hello()
        while not stop.yes:
            try:
                frame = self._recv()
                message = to_robot(frame)
                if type(message) is not Sensation:
                    self._heed(message)
                elif message.run == self._run and (act := life.answer(message, frame)):
                    reply = FromRobot(VERSION, message.run, message.tick, name, *act)
                    self._send(encode(reply), _NOBLOCK)
                now = self._heard = monotonic()
            except zmq.Again:  # Nothing has come, or the world is gone and will ask again.
                self._bear_silence(now := monotonic())
            except ProtocolError as error:
                self._say_once("malformed", f"ignoring a bad message from the world: {error}")
                now = monotonic()
            if now >= life.due:
                life.tend()
                if now < self._heard + RECONNECT_AFTER:
                    pulse()

    def close(self) -> None:
        self._socket.close()

    def _heed(self, message: Sensation | Welcome | Refusal) -> None:
        if isinstance(message, Welcome):
            self._enter(message)
        elif isinstance(message, Refusal):
            self._take(message)

    def _enter(self, welcome: Welcome) -> None:
        if self._must_be_new and welcome.body != "new":
            home = self._life.home
            home.snapshot.unlink()  # the newborn's, a moment old
            raise AtronError(
                f"{self._life.name} has lived in this world, but {home.folder} holds no mind. "
                "Name a snapshot with --from, or start afresh with --newborn."
            )
        self._must_be_new, self._taken_since = False, None
        self._run = welcome.run
        self._life.enter(welcome)
        self._said.discard("silence")

    def _take(self, refusal: Refusal) -> None:
        if refusal.code == "taken":
            self._taken_since = self._taken_since or monotonic()
            if monotonic() > self._taken_since + TAKEN_FOR:
                raise AtronError(f"the name is taken: {refusal.reason}.")
        elif refusal.code == "absent":
            self._hello()
        elif refusal.code == "version":
            raise AtronError(f"the world refuses this robot: {refusal.reason}.")
        elif refusal.code not in ("wait", "stale"):
            self._say_once(refusal.code, f"the world says: {refusal.reason!r}")

    def _bear_silence(self, now: float) -> None:
        if now > max(self._heard, self._connected) + RECONNECT_AFTER:
            where = self._invitation.world
            self._say_once("silence", f"waiting for {where}: it is down, or does not know my key")
            self._socket.close()
            self._connect()
            self._hello()
        elif now > max(self._heard, self._greeted) + HELLO_AFTER - LONGEST_WAIT / 2:
            self._hello()

    def _connect(self) -> None:
        invitation = self._invitation
        socket = connect(zmq.DEALER, invitation.world, invitation, LARGEST_FRAME, self._session)
        socket.rcvtimeo = int(LONGEST_WAIT * 1000)
        self._socket, self._recv, self._send = socket, socket.recv, sender(socket)
        self._connected = monotonic()

    def _hello(self) -> None:
        self._greeted = monotonic()
        if self._life.can_write:
            life = self._life
            hello = {"v": VERSION, "run": self._run, "tick": life.tick, "name": life.name}
            with suppress(zmq.Again):
                self._send(encode(hello), _NOBLOCK)

    def _say_once(self, topic: str, text: str) -> None:
        if topic not in self._said and len(self._said) < 100:
            self._said.add(topic)
            say(f"{self._life.name}: {text}")
