"""The world's past on disk: after each checkpoint, a journal of the calls that changed the world.

A tick is in the journal before anyone hears of it. The world is deterministic, so a checkpoint and
the journals after it lead back to the very tick at which it died (docs/formats.md).
"""

import contextlib
import os
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from atron.base.errors import AtronError
from atron.base.storage import DamagedError, Ledger, entries, numbered, sync
from atron.core_world.server.checkpoints import Checkpoint, Checkpoints
from atron.protocol.senses import LONGEST_SLEEP

_STEP = ("step",)
_END = ("end",)  # closes a journal, so that a reader can tell whether all of it is there
_METHODS = {"act", "join", "leave", "remove", "change"}


class Position(NamedTuple):
    """A place between two entries: the tick at which a journal starts, and an offset in it."""

    start: int
    offset: int


class Replay:
    """A world from a checkpoint, which the journals lead on."""

    position: Position

    def __init__(self, folder: Path, start: int) -> None:
        self.folder, self.checkpoints = folder, Checkpoints(folder)
        self._load(start)

    def __iter__(self) -> Iterator[bool]:
        """Apply the entries up to the first that is lost. Yields whether each has made a tick."""
        while True:
            start, last = self.position.start, None
            for entry, offset in entries(_path(self.folder, start)):
                for last, *arguments in msgpack.unpackb(entry):
                    if last == "step":
                        self._step()
                    elif last != "end":
                        self._call(last, *arguments)
                self.position = Position(start, offset)
                yield last == "step"
            tick = self.world.tick
            if tick == start:
                return
            if last == "end":
                self.position = Position(tick, 0)
                continue
            try:  # The journal's last acts may be lost.
                self._load(tick)
            except DamagedError:
                return
            yield False

    def ticks(self) -> Iterator[int]:
        return (self.world.tick for stepped in self if stepped)

    def _load(self, start: int) -> None:
        self.world, checkpoint = self.checkpoints.read_world(start)
        self.position = Position(start, 0)
        self.unanswered: dict[str, int] = {}  # for each robot, the tick of its percept in flight
        at_least = dict.fromkeys(self.world.present, max(0, start - 2 * LONGEST_SLEEP))
        self.answered = at_least if checkpoint.answered is None else checkpoint.answered
        self.woken = checkpoint.woken or dict.fromkeys(self.world.names, start)  # or at most

    def _call(self, method: str, *arguments: Any) -> None:
        if method not in _METHODS:
            raise DamagedError(f"a journal in {self.folder} is damaged: it holds {method!r:.20}.")
        getattr(self.world, method)(*arguments)
        tick = method != "change" and self.unanswered.pop(arguments[0], 0)
        if tick and method == "act":
            self.answered[arguments[0]] = tick

    def _step(self) -> dict[str, tuple[str, ...]]:
        woke = self.world.step()
        self.unanswered |= (ticks := dict.fromkeys(woke, self.world.tick))
        self.woken |= ticks
        return woke


class Journal(Replay):
    """The world as it last was, and the only way in which the server changes it."""

    def __init__(self, folder: Path) -> None:
        for start in reversed(Checkpoints(folder).ticks()):
            try:
                super().__init__(folder, start)
                break
            except DamagedError as error:
                Checkpoints(folder).set_aside(start, error)
        else:
            raise AtronError(f"{folder} holds no checkpoint of the world that can be read.")
        for _ in self:
            pass
        cut_journals(folder, self.position)
        self._start = self.position.start
        self._ledger = Ledger(_path(folder, self._start), keep=self.position.offset)
        self._calls: list[tuple[Any, ...]] = []
        self._pack = msgpack.Packer().pack
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def do(self, *call: Any) -> None:
        """Call a method of the world, other than `step`, given by its name and arguments."""
        if call[0] == "act":  # nearly every call
            _, name, position, word = call
            self.world.act(name, position, word)
            self.answered[name] = self.unanswered.pop(name)
        else:
            self._call(*call)
        self._calls.append(call)

    def step(self) -> dict[str, tuple[str, ...]]:
        self._commit(_STEP)
        return self._step()

    def checkpoint(self, line: bytes | None, needed: int) -> None:
        """Call when all robots have acted. `line` is the log's for this tick, if it is at hand.

        What only leads up to tick `needed` is deleted.
        """
        tick = self.world.tick
        self._finish_writing()
        ended = self._ledger.path
        if tick != self._start:
            self._commit(_END)
            self._ledger.close()
            self._start, self._ledger = tick, Ledger(_path(self.folder, tick))
        elif self._calls or self._ledger.length or self.checkpoints.path(tick).exists():
            self._commit()
            return
        crc = zlib.crc32(line) if line else None
        checkpoint = Checkpoint(
            state=self.world.save(), answered=self.answered, woken=self.woken, line_crc=crc
        )
        self._writing = self._writer.submit(self._write, tick, checkpoint, ended, needed)

    def flush(self) -> None:
        """Write the calls since the last step, so that a replay finds them."""
        self._commit()

    def sync(self) -> None:
        """Begin to put the journal beyond the reach of a power cut."""
        if not self._writing or self._writing.done():
            self._finish_writing()
            self._writing = self._writer.submit(sync, self._ledger.path)

    def close(self) -> None:
        self._ledger.close()
        self._finish_writing()

    def _commit(self, *last: tuple[str]) -> None:
        self._calls += last
        if self._calls:
            self._ledger.append(self._pack(self._calls))
            self._calls.clear()

    def _finish_writing(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, tick: int, checkpoint: Checkpoint, ended: Path, needed: int) -> None:
        sync(ended)
        self.checkpoints.write(tick, checkpoint)
        oldest = self.checkpoints.prune(needed)
        for start, path in numbered(self.folder, ".journal").items():
            if start < oldest:
                path.unlink()


def cut_journals(folder: Path, position: Position) -> None:
    """Delete all that the world has written after `position`."""
    Checkpoints(folder).drop_after(position.start)
    for start, path in reversed(numbered(folder, ".journal").items()):
        if start > position.start:
            path.unlink()
        elif start == position.start:
            os.truncate(path, position.offset)


def replay_from(folder: Path, tick: int) -> Iterator[Replay]:
    """A replay after each of its steps: from before `tick` on, or else from as early as it can."""
    starts = [*numbered(folder, ".journal")]
    earlier = [start for start in starts if start < tick]
    for choices in earlier[::-1], *([start] for start in starts[len(earlier) :]):
        for start in choices:
            with contextlib.suppress(DamagedError):
                replay = Replay(folder, start)
                yield from (replay for _ in replay.ticks())
                if replay.world.tick >= tick:
                    return
                break


def _path(folder: Path, start: int) -> Path:
    return folder / f"{start}.journal"
