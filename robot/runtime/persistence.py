"""A mind that outlives its process.

Each percept goes into a diary before its act leaves, and now and then a snapshot is taken. A mind
is deterministic, so snapshot and diary bring it back as it was when it last acted. If a robot
cannot write to its disk, it stops answering and is logged as absent.
"""

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.process import say
from atron.base.schedule import Restoration
from atron.base.storage import Ledger, sync
from atron.protocol.messages import PerceptMessage, Welcome
from atron.protocol.senses import Act
from atron.robot.interface import AnyMind, plain, restore
from atron.robot.mind import Mind
from atron.robot.runtime.home import Home, Past
from atron.robot.snapshot import Snapshot, older, saved_bytes

SNAPSHOT_SECONDS = 1.7  # with a robot's longest wait for a message, under two
RARE_SNAPSHOT_SECONDS = 20.0  # at full speed
DIARY_BYTES = 2**18  # after which a snapshot begins a new diary
MOST_DIARY_BYTES = 2**21  # after which a snapshot is due, however soon
_EVER = 2**53  # a tick at which the settings of every fork hold


def snapshot_seconds(rate: float | None) -> float:
    return SNAPSHOT_SECONDS if rate else RARE_SNAPSHOT_SECONDS


@dataclass(frozen=True)
class Identity:
    """Who a robot is, and what its run will do to its mind."""

    name: str
    kind: str | None  # a user's class, or None for the built-in mind
    newborn: Callable[[int], AnyMind]  # with the settings that hold at that tick
    restorations: Sequence[Restoration] = ()
    new_settings: Sequence[int] = ()  # the ticks from which a fork gives it other settings


class PersistentMind:
    def __init__(self, home: Home, who: Identity, interval: float = SNAPSHOT_SECONDS) -> None:
        """`interval` is the seconds between two snapshots, while percepts keep coming."""
        self.home, self.who, self._interval = home, who, interval
        self.mind, self._is_users = who.newborn(0), who.kind is not None
        self.run: str | None = None
        self.tick = self._age = 0
        self.act: Act | None = None
        self.must_be_new = False  # Its home was empty, which is right only for a new body.
        self.next_save = 0.0
        self._interrupted = False  # It was read from disk, and has not been in the world since.
        self._quiet_until = 0  # Up to this tick there is nothing to keep, restore or change.
        self._diary: Ledger | None = None
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._stored_tick = self._seen_tick = 0  # at the last snapshot, and at the last `save`
        self._stored_time = 0.0
        self._troubled = False

    @property
    def can_act(self) -> bool:
        return self._diary is not None

    def recall(self) -> bool:
        """Become the mind that the home holds. Returns False if it holds none."""
        snapshot = self.home.newest()
        if snapshot is None:
            return False
        self.mind = self.who.newborn(snapshot.tick)
        self.mind.load(snapshot.saved_by(self.who.kind))
        self.run, self.tick, self._age = snapshot.run, snapshot.tick, snapshot.age
        self.act, self._interrupted, self._quiet_until = snapshot.act, True, 0
        for percept, frame in self.home.diary(self.tick):
            self.answer(percept, frame)
            self.run = self.run or percept.run  # A newborn's snapshot names none.
        return True

    def adopt(self, snapshot: Snapshot, drift: float) -> None:
        """Become another mind, or the same from another time. The one that gives way is kept."""
        # A trial first, since an unfit snapshot must change nothing.
        restore(self.who.newborn(_EVER), snapshot.saved_by(self.who.kind), drift)
        with contextlib.suppress(AtronError):
            if self.recall():
                self.store()
                self.home.keep(self.snapshot())
        self.home.make_way()
        self._restore(snapshot, drift, _EVER)
        self._interrupted = False
        self._begin_anew(None, 0)

    def enter(self, welcome: Welcome) -> bool:
        """A mind that was switched off while the world moved on never comes back quite the same.

        Returns False if its files have lost percepts that it had answered.
        """
        name = self.who.name
        if self.must_be_new and welcome.body != "new":
            self.home.snapshot.unlink()  # the newborn's, a moment old
            raise AtronError(
                f"{name} has lived in this world, but {self.home.folder} holds no mind. "
                "Name a snapshot with --from, or start afresh with --newborn."
            )
        if self.run == welcome.run and self.tick > self._latest(welcome):
            self._go_back(welcome)
        if self.run not in (None, welcome.run) or self.tick > self._latest(welcome):
            say(f"{name}: its mind is from another run or time, and goes on from there.")
            self._restore(self.snapshot(), 0.0, welcome.tick)
            self._begin_anew(welcome.run, welcome.tick)
        elif self.run is None and self._age and not self.tick:  # It has just been adopted.
            self._begin_anew(welcome.run, welcome.tick)
        elif self.tick < welcome.answered and self._interrupted:
            say(f"{name}: its files end at tick {self.tick}, so it asks the world for the rest.")
            return False
        elif self.run is None and welcome.answered and not self.tick:  # born into an old body
            self._begin_anew(welcome.run, welcome.answered)
        elif self._interrupted and welcome.body == "returned":
            self._keep_if_wanted(welcome.tick + 1)
            self._restore(self.snapshot(), 0.0, welcome.tick)
            self.run, self.tick, self.act, self._quiet_until = welcome.run, welcome.tick, None, 0
            self.store()
        self.run, self._interrupted, self.must_be_new = welcome.run, False, False
        return True

    def answer(self, percept: PerceptMessage, frame: bytes) -> Act | None:
        """A percept that comes twice is lived once; one from the past gets no answer."""
        tick, last, diary = percept.tick, self.tick, self._diary
        if tick > last or (tick == last and not self.act):
            if tick > self._quiet_until:
                self._follow_schedule(tick)
            act = self.mind.step(percept)
            if self._is_users:
                act, self._age = plain(act), older(self._age, last, tick)
            self.tick, self.act = tick, act
            if diary is None:
                return None
            try:
                diary.append(frame)
            except AtronError as error:
                self._close_diary()
                self._complain(error)
                return None
            return act
        return self.act if tick == last and diary else None

    def save(self) -> None:
        """Take a snapshot if one is due, or if the percepts have paused. It waits for no disk."""
        now, paused = time.monotonic(), self.tick == self._seen_tick
        self.next_save, self._seen_tick = now + SNAPSHOT_SECONDS, self.tick
        if (diary := self._diary) is None:
            snapshot = self.snapshot()
            with contextlib.suppress(AtronError, OSError):
                self.store(snapshot)
        elif self.tick != self._stored_tick and (
            paused or now >= self._stored_time + self._interval or diary.length > MOST_DIARY_BYTES
        ):
            self._in_background(partial(sync, diary.path))
            self._in_background(partial(self.home.store, self.snapshot()))
            self._stored_tick, self._stored_time = self.tick, now
            if diary.length > DIARY_BYTES:
                self._start_diary()

    def store(self, snapshot: Snapshot | None = None) -> None:
        """Take a snapshot, and wait until it is safe."""
        self._finish_writing()
        self.home.store(snapshot or self.snapshot())
        self._stored_time, self._troubled = time.monotonic(), False
        self.next_save = self._stored_time + SNAPSHOT_SECONDS
        self._start_diary()

    def close(self) -> None:
        if self.tick != self._stored_tick:
            self._in_background(partial(self.home.store, self.snapshot()))
            self._start_diary()  # An empty one, so that the next start has none to read.
        self._close_diary()
        self._writer.shutdown()

    def snapshot(self) -> Snapshot:
        who, mind = self.who, self.mind
        return Snapshot(
            name=who.name,
            kind=who.kind,
            run=self.run,
            tick=self.tick,
            age=int(mind.state["age"]) if isinstance(mind, Mind) else self._age,
            act=self.act,
            saved=saved_bytes(who.name, mind.save()),
        )

    def _follow_schedule(self, tick: int) -> None:
        """Do what is due before the percept of `tick`."""
        self._keep_if_wanted(tick)
        due: list[tuple[int, Restoration | None]] = [(at, None) for at in self.who.new_settings]
        due += [(back.tick, back) for back in self.who.restorations]
        for at, back in sorted(due, key=lambda item: item[0]):
            if not self.tick < at <= tick:
                continue
            if back:
                self._finish_writing()  # The kept snapshot may still be on its way.
                kept = self.home.kept(back.from_tick) if back.from_tick else []
                self._restore(Snapshot.read(kept[-1]) if kept else self.snapshot(), back.drift, at)
                self.next_save, self._stored_time = 0.0, -math.inf
            else:
                former, self.mind = self.snapshot(), self.who.newborn(at)
                if former.age:
                    self.mind.load(former.saved)
        self._quiet_until = min([self._wanted_from(tick), *(at - 1 for at, _ in due if at > tick)])

    def _keep_if_wanted(self, tick: int) -> None:
        if self.tick and self._wanted_from(self.tick) < tick:
            self._in_background(partial(self.home.keep, self.snapshot()))

    def _wanted_from(self, tick: int) -> int:
        """The first tick from `tick` on, after which the mind is to be kept."""
        origins = (back.from_tick or 0 for back in self.who.restorations)
        return min([milestone_from(tick), *(origin for origin in origins if origin >= tick > 0)])

    def _latest(self, welcome: Welcome) -> int:
        """The last tick that the mind can have lived in this world."""
        return (welcome.woken if self.act else 0) or welcome.tick

    def _go_back(self, welcome: Welcome) -> None:
        """The world has lost its last ticks, and the mind forgets them too, if it can."""
        self._finish_writing()
        past, tick = Past(self.home, welcome.run), welcome.woken or welcome.tick
        if origin := past.origin(tick, welcome.answered) or past.origin(tick, 0):
            say(f"{self.who.name}: the world has gone back to tick {tick}, and so has it.")
            self._close_diary()
            self.home.rewind(origin, tick)
            self.recall()
            self.store()

    def _restore(self, snapshot: Snapshot, drift: float, tick: int) -> None:
        self.mind, self._age = self.who.newborn(tick), snapshot.age
        restore(self.mind, snapshot.saved, drift)

    def _begin_anew(self, run: str | None, tick: int) -> None:
        self.run, self.tick, self.act, self._quiet_until = run, tick, None, 0
        self._finish_writing()
        self.home.clear_diaries()
        self.store()

    def _start_diary(self) -> None:
        self._close_diary()
        self._stored_tick = self.tick
        try:
            self._diary = self.home.new_diary(self.tick)
        except (AtronError, OSError) as error:
            self._complain(error)

    def _close_diary(self) -> None:
        if self._diary:
            self._diary.close()
        self._diary = None

    def _in_background(self, write: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                write()
                self._troubled = False
            except (AtronError, OSError) as error:
                self._complain(error)

        self._writing = self._writer.submit(attempt)

    def _finish_writing(self) -> None:
        if self._writing:
            self._writing.result()

    def _complain(self, error: Exception) -> None:
        if not self._troubled:
            say(f"{self.who.name}: {error} Its earlier files are unharmed, and it keeps trying.")
        self._troubled = True
