"""What docs/protocol.md asks of a robot, as checks that any program can be put through."""

import contextlib
import signal
import subprocess
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict

from atron.checks.mock_world import FaultError, MockWorld
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.flooding import MOST_UNASKED
from atron.core_world.world import World
from atron.protocol import senses
from atron.protocol.messages import SESSION_BYTES, FromRobot

PERCEPTS = 200
QUIET_SECONDS = 0.3  # in which a message that should not come would have come
HELLO_SECONDS = 1.0  # of silence, after which a robot says hello again
STOP_SECONDS = 2.0


class Finding(NamedTuple):
    rule: str
    passed: bool | None  # None if an earlier fault keeps it from being tried
    fault: str = ""
    output: str = ""  # the end of what the program printed


class Checks:
    """Each check begins and ends with a robot that is welcomed, and has no percept to answer."""

    def __init__(self, mock: MockWorld, deadline: float, patience: float) -> None:
        self.mock, self.deadline, self.patience = mock, deadline, patience
        self._begin_world()

    def says_hello(self) -> None:
        """It connects with its key and says hello."""
        if self.mock.first_message(self.patience).position is not None:
            raise FaultError("its first message has a position; a hello has none")
        if len(self.mock.session) < SESSION_BYTES:
            raise FaultError(
                f"its socket needs a routing id of {SESSION_BYTES} or more random bytes"
            )
        self._welcome("new")

    def answers_percepts(self) -> None:
        """It answers each percept in time with an act for that run and tick."""
        for _ in range(PERCEPTS):
            self._answer_one()

    def speaks_when_asked(self) -> None:
        """It sends no act unasked, and does not flood."""
        self._answer_one()
        self._expect_no_act("after it had answered the last percept")

    def answers_any_percept(self) -> None:
        """It answers the fullest and the emptiest percept."""
        percept = self._next_percept()
        x, y = percept["position"]
        crowd = [(63 - 4 * index, x + index / 2, y) for index in range(senses.MOST_SEEN)]
        voices = [(31 - 4 * index, x, y + index) for index in range(senses.MOST_HEARD)]
        body = dict.fromkeys(("pain", "food", "load", "fatigue"), 1.0)
        sky = {"weather": "thunder", "night": True, "blocked": True, "ground": [*range(8), 7]}
        self._exchange(percept | body | sky | {"things": crowd, "robots": crowd, "voices": voices})
        nothing: dict[str, Any] = {"things": [], "robots": [], "voices": [], "position": (0.0, 0.0)}
        self._exchange(self._next_percept() | nothing | dict.fromkeys(body, 0.0))

    def repeats_its_act(self) -> None:
        """It answers a percept that comes twice with the same act."""
        for _ in range(20):
            percept = self._next_percept()
            first = self._exchange(percept)
            self.mock.send("welcome", tick=self.world.tick, body="present")
            if (second := self._exchange(percept)) != first:
                acts = (f"{act.position}, word {act.word}" for act in (first, second))
                raise FaultError("it answered with {}, and then with {}".format(*acts))

    def ignores_nonsense(self) -> None:
        """It lives on after messages that it cannot read, and refusals that it does not know."""
        for frame in b"", b"\xc1", b"\x93\x01\x02\x03", b"\x80":
            self.mock.send_frame(frame)
        self.mock.send("news")
        self.mock.send("refusal", code="unheard-of", reason="a later version may add codes")
        self._exchange(self._next_percept() | {"unheard_of": 1})

    def returns_from_absence(self) -> None:
        """It says hello again when it is told that it is absent."""
        self._expect_no_act("with no percept to answer")
        self.mock.send("refusal", code="absent", reason="no act within the deadline")
        self._expect_hello("after the refusal `absent`", self.deadline, in_silence=False)
        self._welcome("returned")
        self._answer_one()

    def finds_a_new_world(self) -> None:
        """It says hello again in silence, and joins a world that has started anew."""
        self.mock.restart()
        self._begin_world()
        self._expect_hello("after the world had started anew", self.patience)
        self._expect_hello("when its hello got no answer", HELLO_SECONDS + self.deadline)
        self._welcome("new")
        self._answer_one()

    def stops(self) -> None:
        """It ends within two seconds of SIGTERM."""
        self.mock.signal(signal.SIGTERM)
        try:
            self.mock.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            raise FaultError("it was still running") from None

    def _begin_world(self) -> None:
        self.world = World(WorldScenario(), 0)
        for name in self.mock.name, "companion":
            self.world.join(name)

    def _welcome(self, body: str) -> None:
        self.mock.send("refusal", code="wait", reason="you will be welcomed when your tick comes")
        self.mock.send("welcome", tick=self.world.tick, body=body)

    def _next_percept(self) -> dict[str, Any]:
        world = self.world
        while self.mock.name not in world.step():
            if world.tick % 20 == 0:
                world.act("companion", (30.0, 30.0 + world.tick % 21), world.tick % senses.WORDS)
        return asdict(world.senses[self.mock.name].read())

    def _answer_one(self) -> None:
        self._exchange(self._next_percept())

    def _exchange(self, percept: dict[str, Any]) -> FromRobot:
        tick, run = percept["tick"], self.mock.run
        self.mock.send("percept", **percept)
        for act in self._messages(self.deadline):
            if act.position is None:
                continue
            if act.tick != tick:
                raise FaultError(f"it answered the percept of tick {tick} with tick {act.tick}")
            if act.run != run:
                raise FaultError(f"it answered a percept of the run {run!r} with run {act.run!r}")
            self.world.act(self.mock.name, act.position, act.word)
            return act
        raise FaultError(f"no act came for the percept of tick {tick} within {self.deadline:g} s")

    def _expect_no_act(self, when: str) -> None:
        if any(message.position for message in self._messages(QUIET_SECONDS)):
            raise FaultError(f"it sent an act {when}")

    def _expect_hello(self, when: str, seconds: float, in_silence: bool = True) -> None:
        limit = time.monotonic() + seconds
        while not any(message.position is None for message in self._messages(QUIET_SECONDS)):
            if time.monotonic() > limit:
                raise FaultError(f"no hello came within {seconds:g} s {when}")
            if not in_silence:
                self.mock.send("refusal", code="stale", reason="no act of yours is awaited")

    def _messages(self, seconds: float) -> Iterator[FromRobot]:
        start, count = time.monotonic(), 0
        while (spent := time.monotonic() - start) < seconds:
            if message := self.mock.receive(seconds - spent):
                count += 1
                if count > MOST_UNASKED * (1 + spent):
                    raise FaultError(f"it sent over {MOST_UNASKED} needless messages in a second")
                yield message


ESSENTIAL = Checks.says_hello, Checks.answers_percepts
CHECKS: tuple[Callable[[Checks], None], ...] = (
    *ESSENTIAL,
    Checks.speaks_when_asked,
    Checks.answers_any_percept,
    Checks.repeats_its_act,
    Checks.ignores_nonsense,
    Checks.returns_from_absence,
    Checks.finds_a_new_world,
    Checks.stops,
)


def run_checks(
    command: Sequence[str], deadline: float, patience: float, over_tcp: bool = True
) -> Generator[Finding, None, None]:
    """A finding for each check. After a fault the program starts anew, to keep faults apart."""
    World(WorldScenario(), 0).step()  # The kernels load now, and not on the robot's time.
    left = list(CHECKS)
    while left:
        with contextlib.closing(MockWorld(command, over_tcp)) as mock:
            checks, check = Checks(mock, deadline, patience), left[0]
            try:
                if check not in ESSENTIAL:
                    checks.says_hello()
                while left:
                    check = left[0]
                    check(checks)
                    yield Finding(_rule(left.pop(0)), True)
            except FaultError as fault:
                yield Finding(_rule(left.pop(0)), False, str(fault), mock.output())
                if check in ESSENTIAL:
                    yield from (Finding(_rule(other), None) for other in left)
                    return


def _rule(check: Callable[[Checks], None]) -> str:
    return check.__doc__ or check.__name__
