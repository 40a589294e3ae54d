"""A copy of a robot's mind that keeps up with it, by reading its home and writing nothing.

A mind is deterministic, so its snapshot and the percepts in its diary give the copy the very state
that the robot has. Each new snapshot replaces the copy, so no error outlasts it.
"""

import contextlib
import math
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.schedule import Restoration, Schedule
from atron.base.storage import entries, numbered
from atron.protocol.codec import ProtocolError
from atron.protocol.messages import to_robot
from atron.protocol.senses import Act, Percept
from atron.robot.interface import AnyMind, plain, restore
from atron.robot.mind.mind import Mind
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot, older

MOMENTS = 96  # wakings that are kept for the chart of settling
BEFORE_RETURN, AFTER_RETURN = 8, 32  # those that are kept around the last return
HEARINGS = 4

Revive = Callable[[Snapshot], AnyMind | None]  # None if that mind is not to be run


class Follower:
    def __init__(self, home: Home, revive: Revive, schedule: Schedule) -> None:
        self.home, self._revive, self._schedule = home, revive, schedule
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
        self._bookmark: tuple[int, int] | None = None  # a diary's first tick, and an offset in it

    @property
    def has_diary(self) -> bool:
        """In an in-process run a robot has none, and is seen from snapshot to snapshot."""
        return (self.home.folder / "diary").is_dir()

    def catch_up(self, beyond_snapshot: bool = True) -> None:
        """Raises an AtronError if the home has never shown a snapshot that can be read."""
        for snapshot in self._new_snapshots():
            # It has been brought back into a world that has moved on, and has not acted since.
            restored = snapshot.act is None and snapshot.age > 0 and self.has_diary
            if not restored:
                self._replay(snapshot.tick)
            self.take(snapshot, restored)
        if beyond_snapshot:
            self._replay(math.inf)
        while self.moments and self.moments[-1]["tick"] > self.tick:  # The run has gone back.
            self.moments.pop()
            self.hearings.clear()
        self._noted = min(self._noted, self.tick)

    def take(self, snapshot: Snapshot, restored: bool = False) -> None:
        self.snapshot, self.mind, self.fault = snapshot, None, None
        self.snapshots_taken += 1
        self._bookmark = None
        self.tick, self.age, self.act = snapshot.tick, snapshot.age, snapshot.act
        self.attempt(lambda: setattr(self, "mind", self._revive(snapshot)))
        if restored:
            self._note_return()
        elif self.tick > self._noted:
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
        if (stamp := _stamp(self.home.snapshot)) == self._stamp and self.snapshot:
            return []
        found, fault = [], None
        for path in [*reversed(self.home.generations())] or [self.home.snapshot]:
            try:
                snapshot = Snapshot.read(path)
            except AtronError as error:  # The robot may have removed it a moment ago.
                fault = error
                continue
            key = snapshot.tick, zlib.crc32(snapshot.saved)
            if key not in self._taken or (path == self.home.snapshot and key != self._taken[-1]):
                self._taken.append(key)
                found.append(snapshot)
        if fault and not (found or self.snapshot):
            raise fault
        self._stamp = stamp
        return found

    def _replay(self, until: float) -> None:
        if not self.snapshot:
            return
        percepts: list[Percept] = []
        with contextlib.suppress(OSError, ProtocolError):
            percepts += self._unread(until)
        returns = self._schedule.restorations_of(self.snapshot.name)
        for index, percept in enumerate(percepts):
            if percept.tick > self.tick or not self.act:
                for back in returns:
                    if self.tick < back.tick <= percept.tick:
                        self._return(back)
                near_return = any(0 < back.tick - percept.tick <= MOMENTS for back in returns)
                self._live(percept, len(percepts) - index <= MOMENTS or near_return)
            self.percept = percept

    def _unread(self, until: float) -> Iterator[Percept]:
        """The diaries' percepts from the present tick on, for as long as none is missing."""
        diaries = numbered(self.home.folder / "diary", ".diary")
        first = max((start for start in diaries if start <= self.tick), default=-1)
        start, offset = self._bookmark or (first, 0)
        reached = self.tick if offset else start
        while start in diaries:
            for frame, end in entries(diaries.pop(start), offset):
                if isinstance(percept := to_robot(frame), Percept):
                    if percept.tick > until:
                        return
                    reached, self._bookmark = percept.tick, (start, end)
                    if reached >= self.tick:
                        yield percept
            start, offset = reached, 0

    def _return(self, back: Restoration) -> None:
        """As the robot does. It takes its next snapshot too late for the jolt to be seen."""
        assert self.snapshot
        origin, kept = self.snapshot, self.home.kept(back.from_tick or -1)
        with contextlib.suppress(AtronError):
            origin = Snapshot.read(kept[-1]) if kept else origin
        if mind := self.mind:
            self.attempt(lambda: restore(mind, origin.saved if kept else mind.save(), back.drift))
        self.tick, self.age = back.tick - 1, origin.age if kept else self.age
        self._note_return()

    def _live(self, percept: Percept, is_shown: bool) -> None:
        self.age = older(self.age, self.tick, percept.tick)
        self.tick, self.act = percept.tick, Act(percept.position)
        if mind := self.mind:
            self.act = self.attempt(lambda: plain(mind.step(percept))) or self.act
        if (is_shown or self._still_to_keep) and self.tick > self._noted:
            self._note(heard=bool(percept.voices))

    def _note_return(self) -> None:
        while self.moments and self.moments[-1]["restored"]:  # It is stored again as it joins.
            self.moments.pop()
        self.last_return = [*self.moments][-BEFORE_RETURN:]
        self.percept, self._still_to_keep = None, AFTER_RETURN
        self.hearings.clear()
        self._note(restored=True)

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


def _stamp(path: Path) -> object:
    with contextlib.suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_mtime_ns
    return None
