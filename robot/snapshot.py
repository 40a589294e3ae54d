"""The snapshot file: a mind's saved bytes, and whose they are (docs/formats.md)."""

from pathlib import Path
from typing import Self

import msgspec

from atron.base.errors import AtronError
from atron.base.storage import DamagedError, Format, write_whole
from atron.protocol.names import check_name
from atron.protocol.senses import Act, Tick

SNAPSHOT = Format("snapshot", 1)


class Snapshot(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    kind: str | None = None
    """A user's class as `package.module:Class`, or None for the built-in mind."""
    run: str | None = None
    """The run in which it lives; None until it has joined one."""
    tick: Tick = 0
    """The tick of that run up to which it has lived."""
    age: Tick = 0
    """The ticks that it has lived, in all runs."""
    act: Act | None = None
    """Its answer to the percept of `tick`, which a recovering world asks for again."""
    saved: bytes
    """What the mind's `save` returned."""

    def __post_init__(self) -> None:
        check_name(self.name)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises an AtronError that names the file and what is wrong with it."""
        try:
            return msgspec.convert(SNAPSHOT.read(path), cls, builtin_types=[bytes])
        except msgspec.ValidationError:
            raise DamagedError(f"{path} is damaged: it holds no mind.") from None

    def saved_by(self, kind: str | None) -> bytes:
        """The saved bytes, if they are those of that kind of mind."""
        if kind != self.kind:
            held, wanted = (name or "the built-in mind" for name in (self.kind, kind))
            raise AtronError(f"the snapshot holds {held}, but this robot runs {wanted}.")
        return self.saved

    def write(self, path: Path) -> None:
        write_whole(path, SNAPSHOT.seal(self))
