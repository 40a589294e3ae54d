"""A robot's home: the only place in which its mind is ever stored (docs/formats.md).

snapshot.atron      the newest snapshot
earlier/N.atron     the generations before it
diary/TICK.diary    the percepts that came after TICK
kept/TICK.atron     the mind as it was at a milestone, or at a tick to which it will return
replaced/N.atron    minds that gave way to another
damaged/N.atron     snapshots that could not be read
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import DamagedError, Ledger, entries, numbered, occupy
from atron.protocol.codec import ProtocolError
from atron.protocol.messages import Sensation, to_robot
from atron.robot.snapshot import Snapshot

GENERATIONS = 3  # besides the newest


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.snapshot = folder / "snapshot.atron"

    def move_in(self) -> None:
        """Do this before all else: a home has room for one process."""
        self._lock = occupy(self.folder, f"another process lives in {self.folder}.")

    def newest(self) -> Snapshot | None:
        """The last good snapshot, or None in a new home. Damaged ones that it passes are set aside.

        If there were snapshots and none is good, that is an error, and no file is touched.
        """
        faults: dict[Path, DamagedError] = {}
        for path in self._generations():
            try:
                snapshot = Snapshot.read(path)
            except DamagedError as error:
                faults[path] = error
                continue
            for damaged, fault in faults.items():
                say(f"{fault} It is now {self._set_aside(damaged, 'damaged')}; using {path}.")
            return snapshot
        if faults:
            raise AtronError(
                f"{next(iter(faults.values()))} No good one is left in {self.folder}; "
                "copy one there, or name one with --from."
            )
        return None

    def store(self, snapshot: Snapshot) -> None:
        """Make it the newest. At no moment is the home without a whole snapshot."""
        link = self._next("earlier")
        try:
            if self.snapshot.exists():
                link.hardlink_to(self.snapshot)
            snapshot.write(self.snapshot)
        except AtronError:
            link.unlink(missing_ok=True)
            raise
        for path in [*numbered(self.folder / "earlier", ".atron").values()][:-GENERATIONS]:
            path.unlink()
        for path in [*self._diaries().values()][: -GENERATIONS - 2]:
            path.unlink()

    def make_way(self) -> None:
        """Before another mind moves in: keep the last one, and set aside what cannot be read."""
        for path in self._generations():
            try:
                last = Snapshot.read(path)
            except AtronError as fault:
                say(f"{fault} It is now {self._set_aside(path, 'damaged')}.")
                continue
            last.write(kept := self._next("replaced"))
            say(f"The mind that {last.name} had until now is kept as {kept}.")
            return

    def keep(self, snapshot: Snapshot) -> None:
        snapshot.write(self._room("kept") / f"{snapshot.tick}.atron")

    def kept(self, tick: int) -> Snapshot | None:
        """The last mind kept at or before `tick`."""
        paths = [
            path for at, path in numbered(self.folder / "kept", ".atron").items() if at <= tick
        ]
        return Snapshot.read(paths[-1]) if paths else None

    def new_diary(self, tick: int) -> Ledger:
        return Ledger(self._room("diary") / f"{tick}.diary")

    def diary(self, tick: int) -> Iterator[tuple[Sensation, bytes]]:
        """The percepts from `tick` on, and their frames, for as long as none is missing."""
        diaries = self._diaries()
        reached = max((start for start in diaries if start <= tick), default=None)
        with contextlib.suppress(ProtocolError):
            while reached in diaries:
                for frame, _ in entries(diaries.pop(reached)):
                    if isinstance(percept := to_robot(frame), Sensation):
                        reached = percept.tick
                        if reached >= tick:
                            yield percept, frame

    def burn_diaries(self) -> None:
        """They lead on only from the mind that wrote them."""
        for path in self._diaries().values():
            path.unlink()

    def _diaries(self) -> dict[int, Path]:
        return numbered(self.folder / "diary", ".diary")

    def _generations(self) -> list[Path]:
        earlier = reversed(numbered(self.folder / "earlier", ".atron").values())
        return [path for path in (self.snapshot, *earlier) if path.exists()]

    def _set_aside(self, path: Path, room: str) -> Path:
        return path.rename(self._next(room))

    def _next(self, room: str) -> Path:
        last = max(numbered(self.folder / room, ".atron"), default=0)
        return self._room(room) / f"{last + 1}.atron"

    def _room(self, name: str) -> Path:
        (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        return self.folder / name
