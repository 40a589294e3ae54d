"""A mind that outlives its process.

Each percept goes into a diary before its act leaves, and every two seconds a snapshot is taken. A
mind is deterministic, so snapshot and diary bring it back as it was when it last acted. While it
cannot write, it does not act.
"""

import contextlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.process import say
from atron.base.storage import Ledger
from atron.protocol.messages import Sensation, Welcome
from atron.protocol.senses import LONGEST_SLEEP, Act
from atron.robot.interface import AnyMind, plain, restore
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot

SNAPSHOT_SECONDS = 1.7  # with a robot's longest wait for a message, under two
DIARY_BYTES = 2**18  # after which a snapshot begins a new one


class Return(NamedTuple):
    """At `tick` the mind gives way to itself as it was after `origin`, or else as it last was."""

    tick: int
    origin: int | None
    drift: float


class Life:
    def __init__(
        self,
        home: Home,
        name: str,
        kind: str | None,
        create_mind: Callable[[], AnyMind],
        returns: Sequence[Return] = (),
    ) -> None:
        self.home, self.name, self.kind = home, name, kind
        self.mind, self._create_mind, self._returns = create_mind(), create_mind, returns
        self.run: str | None = None
        self.tick = self.age = 0
        self.act: Act | None = None
        self._interrupted = False  # It was read from disk, and has not been in the world since.
        self._calm_until = 0  # Up to this tick there is no milestone and no return to look for.
        self._diary: Ledger | None = None
        self._scribe = ThreadPoolExecutor(1)
        self._stored = 0  # the tick of the last snapshot
        self.due = 0.0  # the time of the next
        self._troubled = False

    @property
    def can_write(self) -> bool:
        return self._diary is not None

    def recall(self) -> bool:
        """Become the mind that the home holds. Returns False if it holds none."""
        snapshot = self.home.newest()
        if snapshot is None:
            return False
        self.mind.load(snapshot.saved_by(self.kind))
        self.run, self.tick, self.age = snapshot.run, snapshot.tick, snapshot.age
        self.act, self._interrupted = snapshot.act, True
        for percept, frame in self.home.diary(self.tick):
            self.answer(percept, frame)
        return True

    def adopt(self, snapshot: Snapshot, drift: float) -> None:
        """Become another mind, or the same from another time. The one that gives way is kept."""
        # A trial first, since an unfit snapshot must change nothing.
        restore(self._create_mind(), snapshot.saved_by(self.kind), drift)
        with contextlib.suppress(AtronError):
            if self.recall():
                self.store()
                self.home.keep(self.snapshot())
        self.home.make_way()
        self._restore(snapshot, drift)
        self._interrupted = False
        self._begin_anew(None, 0)

    def enter(self, welcome: Welcome) -> None:
        """A mind that was switched off while the world moved on never comes back quite the same."""
        foreign = self.run not in (None, welcome.run) or self.tick > welcome.tick
        if foreign or (self._interrupted and welcome.body == "returned"):
            self._keep_if_marked(welcome.tick + 1)
            self._restore(self.snapshot(), 0.0)
            self._begin_anew(welcome.run, welcome.tick)
        elif self.run is None and self.age and not self.tick:  # It has just been adopted.
            self._begin_anew(welcome.run, welcome.tick)
        self.run, self._interrupted = welcome.run, False

    def answer(self, percept: Sensation, frame: bytes) -> Act | None:
        """A percept that comes twice is lived once; one from the past gets no answer."""
        tick, last = percept.tick, self.tick
        if tick > last or (tick == last and not self.act):
            if tick > self._calm_until:
                self._pass_marks(tick)
            act = self.mind.step(percept)
            self.tick, self.act = tick, plain(act) if self.kind else act
            self.age += min(tick - last, LONGEST_SLEEP) if last else 1
            try:
                if self._diary is not None:
                    self._diary.append(frame)
            except AtronError as error:
                self._close_diary()
                self._complain(error)
        return self.act if tick == self.tick and self._diary is not None else None

    def tend(self) -> None:
        """Take the snapshot that is `due`; the disk is not waited for."""
        self.due = time.monotonic() + SNAPSHOT_SECONDS
        if self._diary is None:
            with contextlib.suppress(AtronError, OSError):
                self.store()
        elif self.tick != self._stored:
            self._in_background(self.home.store, self.snapshot())
            self._stored = self.tick
            if self._diary.length > DIARY_BYTES:
                self._turn_page()

    def store(self) -> None:
        """Take a snapshot, and wait until it is safe."""
        self._scribe.submit(self.home.store, self.snapshot()).result()
        self.due, self._troubled = time.monotonic() + SNAPSHOT_SECONDS, False
        self._turn_page()

    def close(self) -> None:
        if self.tick != self._stored:
            self._in_background(self.home.store, self.snapshot())
        self._close_diary()
        self._scribe.shutdown()

    def snapshot(self) -> Snapshot:
        return Snapshot(
            name=self.name,
            kind=self.kind,
            run=self.run,
            tick=self.tick,
            age=getattr(self.mind, "age", self.age),
            act=self.act,
            saved=self.mind.save(),
        )

    def _pass_marks(self, tick: int) -> None:
        self._keep_if_marked(tick)
        for back in self._returns:
            if self.tick < back.tick <= tick:
                kept = back.origin and self._scribe.submit(self.home.kept, back.origin).result()
                self._restore(kept or self.snapshot(), back.drift)
        coming = [back.tick - 1 for back in self._returns if back.tick > tick]
        self._calm_until = min([self._mark_from(tick), *coming])

    def _keep_if_marked(self, tick: int) -> None:
        if self.tick and self._mark_from(self.tick) < tick:
            self._in_background(self.home.keep, self.snapshot())

    def _mark_from(self, tick: int) -> int:
        origins = [back.origin for back in self._returns if back.origin and back.origin >= tick]
        return min([milestone_from(tick), *origins])

    def _restore(self, snapshot: Snapshot, drift: float) -> None:
        self.mind, self.age = self._create_mind(), snapshot.age
        restore(self.mind, snapshot.saved, drift)

    def _begin_anew(self, run: str | None, tick: int) -> None:
        self.run, self.tick, self.act, self._calm_until = run, tick, None, 0
        self._scribe.submit(self.home.burn_diaries).result()
        self.store()

    def _turn_page(self) -> None:
        self._close_diary()
        self._stored = self.tick
        try:
            self._diary = self.home.new_diary(self.tick)
        except (AtronError, OSError) as error:
            self._complain(error)

    def _close_diary(self) -> None:
        if self._diary:
            self._diary.close()
        self._diary = None

    def _in_background(self, write: Callable[[Snapshot], None], snapshot: Snapshot) -> None:
        def attempt() -> None:
            try:
                write(snapshot)
                self._troubled = False
            except (AtronError, OSError) as error:
                self._complain(error)

        self._scribe.submit(attempt)

    def _complain(self, error: Exception) -> None:
        if not self._troubled:
            say(f"{self.name}: {error} Its earlier files are unharmed, and it keeps trying.")
        self._troubled = True
