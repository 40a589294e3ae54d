"""The snapshot file: a mind's saved bytes, and whose they are (docs/formats.md)."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from atron.errors import AtronError
from atron.protocol.messages import Tick
from atron.protocol.names import Name
from atron.storage import DamagedError, Format, write_whole

SNAPSHOT = Format("snapshot", 1)


class Snapshot(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name
    kind: str | None = None
    """A user's class as `package.module:Class`, or None for the built-in mind."""
    run: str | None = None
    """The run in which it lives; None until it has joined one."""
    tick: Tick = 0
    """The tick of that run up to which it has lived."""
    age: Tick = 0
    """The ticks that it has lived, in all runs."""
    act: tuple[tuple[float, float], int | None] | None = None
    """Its answer to the percept of `tick`, which a recovering world asks for again."""
    saved: bytes
    """What the mind's `save` returned."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises an AtronError that names the file and what is wrong with it."""
        try:
            return cls.model_validate(SNAPSHOT.read(path))
        except ValidationError:
            raise DamagedError(f"{path} is damaged: it holds no mind.") from None

    def saved_by(self, kind: str | None) -> bytes:
        """The saved bytes, if they are those of that kind of mind."""
        if kind != self.kind:
            held, wanted = (name or "the built-in mind" for name in (self.kind, kind))
            raise AtronError(f"the snapshot holds {held}, but this robot runs {wanted}.")
        return self.saved

    def write(self, path: Path) -> None:
        write_whole(path, SNAPSHOT.seal(self.model_dump()))
