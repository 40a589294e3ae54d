"""The snapshot file: a mind's saved bytes, and whose they are (docs/formats.md)."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBytes, ValidationError

from atron.base.errors import AtronError
from atron.base.storage import DamagedError, Format, write_whole
from atron.protocol.names import Name
from atron.protocol.senses import LONGEST_SLEEP, Act

SNAPSHOT = Format("snapshot")
_Ticks = Annotated[int, Field(strict=True, ge=0, lt=2**53)]


class Snapshot(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name
    kind: str | None = None
    """A user's class as `package.module:Class`, or None for the built-in mind."""
    run: str | None = None
    """The run in which it lives; None until it has joined one."""
    tick: _Ticks = 0
    """The tick of that run up to which it has lived."""
    age: _Ticks = 0
    """The ticks that it has lived, in all runs."""
    act: Act | None = None
    """Its answer to the percept of `tick`, which a recovering world asks for again."""
    saved: StrictBytes = Field(repr=False)
    """What the mind's `save` returned."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises an AtronError that names the file and what is wrong with it."""
        try:
            return cls.model_validate(SNAPSHOT.read(path))
        except ValidationError:
            raise DamagedError(f"{path} is damaged: it holds no mind.") from None

    @property
    def is_adopted(self) -> bool:
        """Whether it has lived elsewhere, and has yet to enter a run as this robot."""
        return self.run is None and self.age > 0 and not self.tick

    def saved_by(self, kind: str | None) -> bytes:
        """The saved bytes, if they are those of that kind of mind."""
        if kind != self.kind:
            held, wanted = (name or "the built-in mind" for name in (self.kind, kind))
            raise AtronError(f"the snapshot holds {held}, but this robot runs {wanted}.")
        return self.saved

    def sealed(self) -> bytes:
        return SNAPSHOT.seal(vars(self))

    def write(self, path: Path) -> None:
        write_whole(path, self.sealed())


def older(age: int, last: int, tick: int) -> int:
    """A user's mind's age after the percept of `tick`, if its previous one was at `last` (or 0)."""
    return age + (min(tick - last, LONGEST_SLEEP) if last else 1)


def saved_bytes(name: str, saved: object) -> bytes:
    """What a mind's `save` has returned, or an error that says why it cannot be stored."""
    if not isinstance(saved, bytes | bytearray | memoryview):
        raise AtronError(
            f"the `save` of {name}'s mind must return bytes, not {type(saved).__name__}."
        )
    return bytes(saved)
