"""The world's past on disk: checkpoints, and between them a journal of all that was done to it.

A tick is in the journal before anyone hears of it. The world is deterministic, so a checkpoint and
the journal after it lead back to the very tick at which it died (docs/formats.md).
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.process import say
from atron.base.storage import DamagedError, Format, Ledger, entries, numbered, write_whole
from atron.core_world.world import World
from atron.protocol.codec import encode

CHECKPOINT = Format("checkpoint")  # its version is also that of the journal which follows it
CHECKPOINT_TICKS = 1000

_STEP = ("step",)
_DEEDS: dict[str, Callable[..., Any]] = {
    "act": World.act,
    "join": World.join,
    "leave": World.leave,
    "remove": World.remove,
    "change": World.change,
    "step": World.step,
}


def write_checkpoint(folder: Path, tick: int, saved: Mapping[str, Any]) -> None:
    write_whole(folder / f"{tick}.checkpoint", CHECKPOINT.seal(saved))


def read_checkpoint(folder: Path, tick: int) -> World:
    path = folder / f"{tick}.checkpoint"
    if not path.exists():
        raise DamagedError(f"{path} is missing.")
    try:
        return World.load(CHECKPOINT.read(path))
    except (KeyError, TypeError, ValueError):
        raise DamagedError(f"{path} is damaged: it holds no world.") from None


class Journal:
    """A world, and the only way in which the server changes it."""

    world: World

    def __init__(self, folder: Path, tell: Callable[[dict[str, Any]], None], since: int) -> None:
        """Recover the world, and `tell` again at least the records after tick `since`."""
        self.folder = folder
        self.unanswered: list[str] = []  # the robots that the last tick woke
        self._deeds: list[tuple[Any, ...]] = []
        self._scribe = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        for draft in folder.glob(".*.checkpoint.new"):
            draft.unlink()
        self._start, length = self._recover(tell, since)
        self._ledger = Ledger(folder / f"{self._start}.journal", keep=length)

    def do(self, deed: str, *arguments: Any) -> None:
        """Call a method of the world, other than `step`."""
        _DEEDS[deed](self.world, *arguments)
        self._deeds.append((deed, *arguments))

    def step(self) -> dict[str, tuple[str, ...]]:
        self._deeds.append(_STEP)
        self._commit()
        return self.world.step()

    def checkpoint(self, needed_from: int) -> None:
        """Call when all robots have acted. What only leads up to tick `needed_from` is dropped."""
        self._commit()
        if self.world.tick == self._start:
            return
        self._finish_writing()
        self._ledger.close()
        self._start = self.world.tick
        self._ledger = Ledger(self.folder / f"{self._start}.journal")
        self._writing = self._scribe.submit(self._file, self._start, self.world.save(), needed_from)

    def close(self) -> None:
        self._ledger.close()
        self._finish_writing()

    def _commit(self) -> None:
        if self._deeds:
            self._ledger.append(encode(self._deeds))
            self._deeds.clear()

    def _finish_writing(self) -> None:
        if self._writing:
            self._writing.result()

    def _file(self, tick: int, saved: Mapping[str, Any], needed_from: int) -> None:
        write_checkpoint(self.folder, tick, saved)
        journals = numbered(self.folder, ".journal")
        oldest = self._first_needed([*journals], needed_from - 1)
        for start in [start for start in journals if start < oldest]:
            journals[start].unlink()
            if start != milestone_from(start):
                journals[start].with_suffix(".checkpoint").unlink(missing_ok=True)

    def _first_needed(self, starts: list[int], tick: int) -> int:
        """The last checkpoint but one up to `tick`: the last might turn out to be damaged."""
        written = [at for at in numbered(self.folder, ".checkpoint") if at in starts and at <= tick]
        return min(written[-2:] or starts)

    def _recover(self, tell: Callable[[dict[str, Any]], None], since: int) -> tuple[int, int]:
        """Returns the tick at which the last journal starts, and the length of its whole part."""
        checkpoints = [*numbered(self.folder, ".checkpoint")]
        starts = [*numbered(self.folder, ".journal")] or checkpoints[-1:]
        if not starts:
            raise AtronError(f"{self.folder} holds no checkpoint of the world.")
        reached = None
        for start in starts[starts.index(self._first_needed(starts, since)) :]:
            if reached != start:
                try:
                    self.world, self.unanswered = read_checkpoint(self.folder, start), []
                except DamagedError as error:
                    if start == starts[-1]:
                        raise
                    say(f"world: {error} Going on from the next checkpoint.")
                    continue
            length = self._replay(self.folder / f"{start}.journal", tell)
            reached = self.world.tick
        return starts[-1], length

    def _replay(self, path: Path, tell: Callable[[dict[str, Any]], None]) -> int:
        length = 0
        for entry, length in entries(path):  # noqa: B007
            for deed, *arguments in msgspec.msgpack.decode(entry):
                woke = _DEEDS[deed](self.world, *arguments)
                self.unanswered = list(woke or ())
                if deed == "step":
                    tell(self.world.record())
        return length
