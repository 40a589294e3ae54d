"""A robot's home: the only place in which its mind is ever stored (docs/formats.md).

snapshot.atron      the newest snapshot
earlier/N.atron     the generations before it
diary/TICK.diary    the percepts that came after TICK
kept/TICK.atron     the mind as it was at a milestone, or at a tick to which it will return
replaced/N.atron    minds that gave way to another
damaged/N.atron     snapshots that could not be read

Files are copied from one of these folders to another, since Landlock 1 allows no such rename.
"""

import contextlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import DamagedError, Ledger, entries, numbered, occupy, write_whole
from atron.protocol.codec import ProtocolError
from atron.protocol.messages import PerceptMessage, to_robot
from atron.robot.snapshot import Snapshot

GENERATIONS = 3  # besides the newest


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.snapshot = folder / "snapshot.atron"

    def lock(self) -> None:
        """Do this before all else: a home has room for one process."""
        self._lock = occupy(self.folder, f"another process lives in {self.folder}.")

    def newest(self) -> Snapshot | None:
        """The last good snapshot, or None in a new home. Damaged ones that it passes are set aside.

        If there were snapshots and none is good, that is an error, and no file is touched.
        """
        faults: dict[Path, DamagedError] = {}
        for path in self.generations():
            try:
                snapshot = Snapshot.read(path)
            except DamagedError as error:
                faults[path] = error
                continue
            for damaged, fault in faults.items():
                say(f"{fault} It is now {self._move(damaged, 'damaged')}; using {path}.")
            return snapshot
        if faults:
            raise AtronError(
                f"{next(iter(faults.values()))} No good one is left in {self.folder}; "
                "copy one there, or name one with `atron respawn --from`."
            )
        return None

    def store(self, snapshot: Snapshot) -> None:
        """Make it the newest. At no moment is the home without a whole snapshot."""
        if not self.snapshot.exists():
            snapshot.write(self.snapshot)
            return
        copy = self._copy(self.snapshot, "earlier")
        try:
            snapshot.write(self.snapshot)
        except AtronError:
            copy.unlink()
            raise
        for path in [*numbered(self.folder / "earlier", ".atron").values()][:-GENERATIONS]:
            path.unlink()
        for path in [*self._diaries().values()][: -GENERATIONS - 2]:
            path.unlink()

    def make_way(self) -> None:
        """Before another mind moves in: keep the last one, and set aside what cannot be read."""
        for path in self.generations():
            if last := self._read_or_set_aside(path):
                kept = self._copy(path, "replaced")
                say(f"The mind that {last.name} had until now is kept as {kept}.")
                return

    def keep(self, snapshot: Snapshot) -> None:
        snapshot.write(self._room("kept") / f"{snapshot.tick}.atron")

    def kept(self, tick: float = float("inf")) -> list[Path]:
        """The snapshots that were kept at or before `tick`, oldest first."""
        return [path for at, path in numbered(self.folder / "kept", ".atron").items() if at <= tick]

    def generations(self) -> list[Path]:
        """Newest first."""
        earlier = reversed(numbered(self.folder / "earlier", ".atron").values())
        return [path for path in (self.snapshot, *earlier) if path.exists()]

    def new_diary(self, tick: int) -> Ledger:
        return Ledger(self._room("diary") / f"{tick}.diary")

    def diary(self, tick: int) -> Iterator[tuple[PerceptMessage, bytes]]:
        """The percepts from `tick` on, and their frames, for as long as none is missing."""
        diaries = self._diaries()
        reached = max((start for start in diaries if start <= tick), default=None)
        while reached in diaries:
            for percept, frame, _ in _percepts(diaries.pop(reached)):
                reached = percept.tick
                if reached >= tick:
                    yield percept, frame

    def clear_diaries(self) -> None:
        """They lead on only from the mind that wrote them."""
        for path in self._diaries().values():
            path.unlink()

    def rewind(self, origin: Snapshot | None, tick: int) -> None:
        """Forget what came after `tick`, to go on from `origin`, or else as a newborn.

        The newest snapshot is kept in `replaced/`. If this is interrupted, it can be done again.
        """
        for path in [*reversed(self.kept()), *self.generations()]:
            found = self._read_or_set_aside(path)
            if found and (not origin or found.tick > origin.tick or found.is_adopted):
                if path == self.snapshot:
                    self._copy(path, "replaced")
                if not origin or found.tick > tick or path.parent.name != "kept":
                    path.unlink()
        if origin:
            origin.write(self.snapshot)
        for start, path in reversed(self._diaries().items()):
            if start > tick or not origin:
                path.unlink()
            else:
                ends = (end for percept, _, end in _percepts(path) if percept.tick <= tick)
                os.truncate(path, max(ends, default=0))
                break

    def copy_to(self, other: "Home", origin: Snapshot, tick: int) -> None:
        """Give a new home this mind as it was after `tick`; the diary leads there from `origin`."""
        other.folder.mkdir(mode=0o700, parents=True)
        for path in self.kept(tick):
            write_whole(other._room("kept") / path.name, path.read_bytes())
        other.store(origin)
        with contextlib.closing(other.new_diary(origin.tick)) as diary:
            for percept, frame in self.diary(origin.tick):
                if percept.tick > tick:
                    break
                diary.append(frame)

    def _read_or_set_aside(self, path: Path) -> Snapshot | None:
        try:
            return Snapshot.read(path)
        except DamagedError as fault:
            say(f"{fault} It is now {self._move(path, 'damaged')}.")
            return None

    def _diaries(self) -> dict[int, Path]:
        return numbered(self.folder / "diary", ".diary")

    def _move(self, path: Path, room: str) -> Path:
        copy = self._copy(path, room)
        path.unlink()
        return copy

    def _copy(self, path: Path, room: str) -> Path:
        number = max(numbered(self.folder / room, ".atron"), default=0) + 1
        write_whole(copy := self._room(room) / f"{number}.atron", path.read_bytes())
        return copy

    def _room(self, name: str) -> Path:
        (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        return self.folder / name


class Past:
    """To which ticks of a run a home can bring its mind back. It only reads, and each file once."""

    def __init__(self, home: Home, run: str) -> None:
        self.home, self._run = home, run
        self._generations = home.generations()
        self._paths = [*self._generations, *reversed(home.kept())]
        self.read, self.reach = cache(self._read), cache(self._reach)

    @property
    def is_lost(self) -> bool:
        return not any(map(self.read, self._paths))

    @property
    def holds_stranger(self) -> bool:
        """Whether it was given a mind of another run or time, which has yet to enter this one."""
        newest = self.read(self.home.snapshot)
        return newest is not None and not self._is_own(newest)

    def origin(self, tick: int, answered: int) -> Snapshot | None:
        """A snapshot of `tick` or before, from which the diary leads on to `answered` or beyond."""
        for path in self._by_preference():
            found = self.read(path)
            if (
                found
                and found.tick <= tick
                and (self._is_own(found) or path not in self._generations)
                and (found.tick >= answered or self.reach(found.tick) >= answered)
            ):
                return found
        return None

    def _by_preference(self) -> Iterator[Path]:
        """The newest, and then the latest: the less there is to live again, the better."""
        yield self.home.snapshot
        ticks = {path: found.tick for path in self._paths if (found := self.read(path))}
        yield from sorted(ticks, key=ticks.__getitem__, reverse=True)

    def _is_own(self, snapshot: Snapshot) -> bool:
        return snapshot.run in (None, self._run) and not snapshot.is_adopted

    def _read(self, path: Path) -> Snapshot | None:
        with contextlib.suppress(DamagedError):
            return Snapshot.read(path)
        return None

    def _reach(self, tick: int) -> int:
        return max((percept.tick for percept, _ in self.home.diary(tick)), default=tick)


def _percepts(path: Path) -> Iterator[tuple[PerceptMessage, bytes, int]]:
    """Each with its frame, and the offset of its end."""
    with contextlib.suppress(ProtocolError):
        for frame, end in entries(path):
            if isinstance(percept := to_robot(frame), PerceptMessage):
                yield percept, frame, end
