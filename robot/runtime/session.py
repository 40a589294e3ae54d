"""A robot's end of the protocol, as a state machine.

It does no I/O and reads no clock. Each method takes what has happened and the time, and returns
the frame to send, if any.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from atron.base.errors import AtronError
from atron.protocol.codec import VERSION, ProtocolError, encode, pack
from atron.protocol.messages import FromRobot, PerceptMessage, Refusal, Resent, Welcome, to_robot
from atron.protocol.senses import Act

HELLO_AFTER = 0.7  # seconds of silence
RECONNECT_AFTER = 4.0  # seconds of silence; ZeroMQ itself gives up on some faults for ever
TAKEN_FOR = 4.0  # seconds for which another process may hold the name, in case it is dying
MOST_WARNINGS = 100


class Responder(Protocol):
    """Whatever answers a robot's percepts: a mind with its home, or a person."""

    @property
    def tick(self) -> int:
        """The last that it has lived."""

    @property
    def can_act(self) -> bool:
        """While it cannot, it does not ask to enter the world."""

    def enter(self, welcome: Welcome, /) -> bool | None:
        """False if it must first live the percepts up to `welcome.answered` again."""

    def answer(self, percept: PerceptMessage, frame: bytes, /) -> Act | None: ...


class RobotSession:
    def __init__(
        self, name: str, robot: Responder, address: str, warn: Callable[[str], None]
    ) -> None:
        self._name, self._robot, self._address, self._warn = name, robot, address, warn
        self._run: str | None = None  # of the last welcome
        self._postponed: Welcome | None = None  # while the robot lives lost percepts again
        self._goes_without = False  # The world no longer has those.
        self._silent_since: float | None = None
        self._greeted = self._connected = 0.0
        self._taken_since: float | None = None
        self._warned: set[str] = set()

    def connected(self, now: float) -> bytes | None:
        """The robot has a new socket."""
        self._connected = now
        return self._hello(now)

    def receive(self, frame: bytes, now: float) -> bytes | None:
        """A message has come. Raises AtronError if the world will never take this robot."""
        self._silent_since = None
        try:
            message = to_robot(frame)
        except ProtocolError as error:
            self._warn_once("malformed", f"ignoring a bad message from the world: {error}")
            return None
        if type(message) is PerceptMessage:
            if message.run == self._run and (act := self._robot.answer(message, frame)):
                return encode(FromRobot(VERSION, message.run, message.tick, self._name, *act))
        elif isinstance(message, Welcome):
            if not self._postponed and not self._enter(message):
                return self._hello(now)
        elif isinstance(message, Resent):
            if self._postponed and message.after == self._robot.tick:
                return self._catch_up(self._postponed, message, now)
        elif isinstance(message, Refusal):
            return self._refused(message, now)
        return None

    def silence(self, since: float, now: float) -> bytes | None:
        """No message has come between these two times."""
        if self._silent_since is None:
            self._silent_since = since
        waited = now - max(self._silent_since, self._greeted)
        return self._hello(now) if waited >= HELLO_AFTER else None

    def goodbye(self, for_good: bool = False) -> bytes:
        """So that the world does not wait for it. With `for_good`, its body is removed too."""
        return self._envelope(goodbye=True, **({"for_good": True} if for_good else {}))

    def is_cut_off(self, now: float) -> bool:
        return self._silent_since is not None and now > self._silent_since + RECONNECT_AFTER

    def needs_new_socket(self, now: float) -> bool:
        if needs := self.is_cut_off(now) and now > self._connected + RECONNECT_AFTER:
            text = f"waiting for {self._address}: it is down, or does not know my key"
            self._warn_once("silence", text)
        return needs

    def _enter(self, welcome: Welcome) -> bool:
        if self._goes_without:
            welcome = welcome.model_copy(update={"answered": 0})
        if self._robot.enter(welcome) is False:
            self._run, self._postponed = None, welcome
            return False
        self._run, self._taken_since, self._goes_without = welcome.run, None, False
        self._warned.discard("silence")
        return True

    def _catch_up(self, welcome: Welcome, resent: Resent, now: float) -> bytes | None:
        """Where the world cannot make up for the loss, the log is to show a break."""
        robot = self._robot
        if resent.run != welcome.run:
            self._postponed = None
            return self._hello(now)
        with suppress(ProtocolError):
            for frame in resent.percepts:
                if type(percept := to_robot(frame)) is PerceptMessage:
                    robot.answer(percept, frame)
        if robot.tick >= welcome.answered:
            self._postponed = None
            self._enter(welcome)
        elif robot.tick == resent.after:
            lost = f"ticks {robot.tick + 1} to {welcome.answered}"
            self._warn(f"its files have lost {lost}, and the world no longer has them.")
            self._postponed, self._goes_without = None, True
            return self.goodbye()
        return self._hello(now)

    def _refused(self, refusal: Refusal, now: float) -> bytes | None:
        if refusal.code == "absent":
            return self._hello(now)
        if refusal.code == "taken":
            if self._taken_since is None:
                self._taken_since = now
            if now > self._taken_since + TAKEN_FOR:
                raise AtronError(f"the name is taken: {refusal.reason}.")
        elif refusal.code == "version":
            raise AtronError(f"the world refuses this robot: {refusal.reason}.")
        elif refusal.code not in ("wait", "stale"):
            self._warn_once(refusal.code, f"the world says: {refusal.reason!r}")
        return None

    def _hello(self, now: float) -> bytes | None:
        self._greeted = now
        more = {"resend": True} if self._postponed else {}
        return self._envelope(**more) if self._robot.can_act else None

    def _envelope(self, **more: bool) -> bytes:
        run, tick = self._run or "", self._robot.tick
        return pack({"v": VERSION, "run": run, "tick": tick, "name": self._name, **more})

    def _warn_once(self, topic: str, text: str) -> None:
        if topic not in self._warned and len(self._warned) < MOST_WARNINGS:
            self._warned.add(topic)
            self._warn(text)
