"""Checkpoints: the state after a tick, in a sealed file that is named by that tick."""

import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from atron.base.milestones import milestone_from
from atron.base.process import say
from atron.base.storage import DamagedError, Format, numbered, write_whole
from atron.core_world.world import World

CHECKPOINT_TICKS = 1000


class Checkpoint(BaseModel):
    state: dict[str, Any]
    """What `World.save` returned; in a run that is --in-process, what `Society.save` did."""
    answered: dict[str, int] | None = None
    """For each robot, the tick of the last percept that it answered."""
    woken: dict[str, int] | None = None
    """For each robot, the tick of its last percept, answered or not."""
    line_crc: int | None = None
    """The CRC-32 of this tick's line in the log."""

    def fits(self, line: bytes) -> bool:
        return self.line_crc in (None, zlib.crc32(line))


def _1_to_2(state: Any) -> dict[str, Any]:
    return {"state": state}


class Checkpoints:
    """Those in a folder. Their `kind` is "checkpoint" for a world, and "society" with its minds."""

    def __init__(self, folder: Path, kind: str = "checkpoint") -> None:
        self.folder, self._suffix = folder, f".{kind}"
        self.format = Format(kind, [_1_to_2])

    def ticks(self) -> list[int]:
        return [*numbered(self.folder, self._suffix)]

    def path(self, tick: int) -> Path:
        return self.folder / f"{tick}{self._suffix}"

    def read(self, tick: int) -> Checkpoint:
        return self.read_file(self.path(tick))

    def read_file(self, path: Path) -> Checkpoint:
        try:
            return Checkpoint.model_validate(self.format.read(path))
        except ValidationError:
            raise DamagedError(f"{path} is damaged: it holds no {self.format.name}.") from None

    def read_world(self, tick: int) -> tuple[World, Checkpoint]:
        state = (checkpoint := self.read(tick)).state
        try:
            return World.load(state.get("world", state)), checkpoint
        except (KeyError, TypeError, ValueError):
            raise DamagedError(f"{self.path(tick)} is damaged: it holds no world.") from None

    def write(self, tick: int, checkpoint: Checkpoint) -> None:
        write_whole(self.path(tick), self.format.seal(vars(checkpoint)))

    def set_aside(self, tick: int, fault: DamagedError) -> None:
        """So that `prune` does not count on it."""
        self.path(tick).replace(f"{self.path(tick)}.damaged")
        say(f"{fault} It is set aside, and an earlier checkpoint is used.")

    def prune(self, needed: int) -> int:
        """Keep the milestones, and from the last but one up to `needed`, whose tick it returns.

        The last might turn out to be damaged.
        """
        ticks = self.ticks()
        oldest = min([tick for tick in ticks if tick <= needed][-2:], default=0)
        for tick in ticks:
            if tick < oldest and tick != milestone_from(tick):
                self.path(tick).unlink()
        return oldest

    def drop_after(self, tick: int) -> None:
        for later in reversed(self.ticks()):
            if later > tick:
                self.path(later).unlink()
        for draft in self.folder.glob(f".*{self._suffix}.new"):
            draft.unlink()
