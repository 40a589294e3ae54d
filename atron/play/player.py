"""A person as a robot. Every percept is answered at once, from what the person last asked for."""

import math
import threading
from collections import deque
from contextlib import closing
from time import monotonic
from typing import Any

from msgspec.structs import asdict

from atron.base.errors import AtronError
from atron.base.process import Signalled
from atron.play.notebook import Notebook
from atron.protocol.keys import Invitation
from atron.protocol.messages import Welcome
from atron.protocol.senses import Act, Percept
from atron.robot.runtime.client import Client

# A body wakes when it arrives. One that names a place a short step away therefore senses at every
# tick, and follows a key at once. To stand, it steps to and fro by a hair.
WALK, RUN, HAIR = 0.5, 3.0, 1e-6
STAND_AFTER = 2.0  # seconds without a request from the page, after which the body stops walking
LEAVE_AFTER = 20.0  # and after which it leaves the world
HELD = 100  # percepts, for a page that is behind


class Player:
    """One visit to the world. The page's thread and the socket's thread both call it."""

    can_act = True

    def __init__(self) -> None:
        self.tick = 0
        self.next_save = 0.0
        self.stop = Signalled()
        self.fault: str | None = None  # why the world will not have it
        self._notebook = Notebook()
        self._lock = threading.Lock()
        self._goal: tuple[float, float] | None = None
        self._stride = WALK
        self._words: deque[int] = deque(maxlen=4)
        self._act: Act | None = None
        self._moments: deque[dict[str, Any]] = deque(maxlen=HELD)
        self._count = 0
        self._asked = monotonic()

    def visit(self, invitation: Invitation) -> None:
        """Be in the world until `stop`."""
        with closing(Client(invitation, self)) as client:
            try:
                client.run(self.stop)
                client.say_goodbye(for_good=True)  # An absent body would count in the measures.
            except AtronError as error:
                self.fault, self.stop.yes = str(error), True

    def walk(self, goal: tuple[float, float] | None, run: bool) -> None:
        with self._lock:
            self._goal, self._stride = goal, RUN if run else WALK

    def say(self, word: int) -> None:
        self._words.append(word)

    def news(self, after: int) -> dict[str, Any]:
        """The percepts whose `number` is above `after`, and the notes so far."""
        with self._lock:
            self._asked, book = monotonic(), self._notebook
            moments = [moment for moment in self._moments if moment["number"] > after]
            return {"moments": moments, "looks": book.met(), "words": book.evidence()}

    def result(self) -> dict[str, Any]:
        with self._lock:
            return self._notebook.result()

    def enter(self, welcome: Welcome) -> None:
        """Whatever the run and the body, the person is the same."""

    def answer(self, percept: Percept, frame: bytes = b"") -> Act | None:
        if percept.tick != self.tick:
            with self._lock:
                word = self._words.popleft() if self._words else None
                self.tick, self._act = percept.tick, Act(self._next_place(percept), word)
                self._count += 1
                self._notebook.add(percept, word)
                own = {"number": self._count, "said": word, "goal": self._goal}
                self._moments.append(own | {"percept": asdict(percept)})
        return self._act

    def save(self) -> None:
        """There is nothing to store, but it is the moment to notice that the page is gone."""
        now = monotonic()
        self.next_save = now + STAND_AFTER / 4
        if now > self._asked + STAND_AFTER:
            self.walk(None, False)
        if now > self._asked + LEAVE_AFTER:
            self.stop.yes = True

    def _next_place(self, percept: Percept) -> tuple[float, float]:
        (x, y), goal = percept.position, self._goal
        if goal is None or percept.blocked or (way := math.dist((x, y), goal)) < 10 * HAIR:
            self._goal = None
            return x + (HAIR if self._count % 2 else -HAIR), y
        share = min(1.0, self._stride / way)
        return x + share * (goal[0] - x), y + share * (goal[1] - y)
