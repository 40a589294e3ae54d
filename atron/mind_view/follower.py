"""A copy of a robot's mind that keeps up with it, by reading its home and writing nothing.

A mind is deterministic, so its snapshot and the percepts in its diary give the copy the very state
that the robot has. Each new snapshot replaces the copy, so an error cannot outlast two seconds.
"""

import contextlib
import math
import zlib
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.storage import numbered
from atron.protocol.senses import Act, Percept
from atron.robot.interface import AnyMind, plain
from atron.robot.mind.mind import Mind
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot, older

MOMENTS = 96  # wakings that are kept for the chart of settling
BEFORE_RETURN, AFTER_RETURN = 8, 32  # those that are kept around the last return
HEARINGS = 4

Revive = Callable[[Snapshot], AnyMind | None]  # None if that mind is not to be run


class Follower:
    def __init__(self, home: Home, revive: Revive) -> None:
        self.home, self._revive = home, revive
        self.snapshot: Snapshot | None = None
        self.mind: AnyMind | None = None
        self.fault: str | None = None  # why the mind cannot be run
        self.tick = self.age = self.snapshots_taken = 0
        self.percept: Percept | None = None
        self.act: Act | None = None
        self.moments: deque[dict[str, Any]] = deque(maxlen=MOMENTS)
        self.last_return: list[dict[str, Any]] = []
        self.hearings: deque[dict[str, Any]] = deque(maxlen=HEARINGS)
        self._noted = -1  # the tick up to which moments have been noted
        self._still_to_keep = 0  # of the moments after a return
        self._taken: deque[tuple[int, int]] = deque(maxlen=16)
        self._stamp: object = None

    def catch_up(self, beyond_snapshot: bool = True) -> None:
        """Raises an AtronError if the home has never shown a snapshot that can be read."""
        for snapshot in self._new_snapshots():
            # It has been brought back into a world that has moved on, and has not acted since.
            restored = snapshot.act is None and snapshot.age > 0
            if not restored:
                self._replay(snapshot.tick)
            self.take(snapshot, restored)
        if beyond_snapshot:
            self._replay(math.inf)

    def take(self, snapshot: Snapshot, restored: bool = False) -> None:
        self.snapshot, self.mind, self.fault = snapshot, None, None
        self.snapshots_taken += 1
        self.tick, self.age, self.act = snapshot.tick, snapshot.age, snapshot.act
        self.attempt(lambda: setattr(self, "mind", self._revive(snapshot)))
        if restored:
            while self.moments and self.moments[-1]["restored"]:  # It is stored again as it joins.
                self.moments.pop()
            self.last_return = [*self.moments][-BEFORE_RETURN:] if self.mind else []
            self.percept, self._still_to_keep = None, AFTER_RETURN
            self._note(restored=True)
        elif not self.moments:
            self._note()

    def attempt(self, call: Callable[[], Any]) -> Any:
        """A user's code may fail in any way. The view then goes on without it, and says why."""
        try:
            return call()
        except Exception as error:
            named = "" if isinstance(error, AtronError) else f"{type(error).__name__}: "
            self.mind, self.fault = None, f"{named}{error}"[:600]
            return None

    def _new_snapshots(self) -> list[Snapshot]:
        """Oldest first. The earlier generations hold a return that has only just happened."""
        paths = [*numbered(self.home.folder / "earlier", ".atron").values(), self.home.snapshot]
        if (stamp := _stamp(self.home.snapshot)) == self._stamp and self.snapshot:
            return []
        found, fault = [], None
        for path in paths:
            try:
                snapshot = Snapshot.read(path)
            except AtronError as error:  # The robot may have removed it a moment ago.
                fault = error
                continue
            if (key := (snapshot.tick, zlib.crc32(snapshot.saved))) not in self._taken:
                self._taken.append(key)
                found.append(snapshot)
        if fault and not (found or self.snapshot):
            raise fault
        self._stamp = stamp
        return found

    def _replay(self, until: float) -> None:
        if not self.snapshot:
            return
        with contextlib.suppress(OSError):
            for percept, _ in self.home.diary(self.tick):
                if percept.tick > until:
                    break
                if percept.tick > self.tick or not self.act:
                    self._live(percept)
                self.percept = percept

    def _live(self, percept: Percept) -> None:
        self.age = older(self.age, self.tick, percept.tick)
        self.tick, self.act = percept.tick, Act(percept.position)
        if mind := self.mind:
            self.act = self.attempt(lambda: plain(mind.step(percept))) or self.act
        if self.tick > self._noted or (self.moments and self.moments[-1]["restored"]):
            self._note(heard=bool(percept.voices))

    def _note(self, restored: bool = False, heard: bool = False) -> None:
        self._noted = self.tick
        if not isinstance(self.mind, Mind):
            return
        state = self.mind.state
        moment = {
            "tick": self.tick,
            "restored": restored,
            "activation": state["activation"].copy(),
            "weights": state["weights"].copy(),
            "recalled": int(state["recalled"]),
        }
        self.moments.append(moment)
        if self._still_to_keep:
            self._still_to_keep -= 1
            self.last_return.append(moment)
        if heard and state["last_word"] >= 0:
            word, meaning = int(state["last_word"]), int(state["last_meaning"])
            self.hearings.appendleft({"tick": self.tick, "word": word, "meaning": meaning})
        if restored:
            self.hearings.clear()


def _stamp(path: Path) -> object:
    with contextlib.suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_mtime_ns
    return None
