"""Versions of a stored format, and the steps that bring old content up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from atron.base.errors import AtronError

Step = Callable[[Any], Any]


@dataclass(frozen=True)
class Versions:
    """`steps[0]` takes content of version 1 to version 2, and so on.

    A step gives each new field the value that keeps what was stored as it was. Once a version is
    released, its step never changes.
    """

    name: str
    steps: Sequence[Step] = ()

    @property
    def current(self) -> int:
        return len(self.steps) + 1

    def upgrade(self, content: Any, version: object, source: object) -> Any:
        """`content` in the current version. `source` names it in an error."""
        if type(version) is not int or version < 1:
            raise AtronError(f"{source} has {version!r:.20} for its {self.name} format.")
        if version > self.current:
            raise AtronError(
                f"{source} is from a newer Atron: it has {self.name} format {version}, "
                f"and this version reads up to {self.current}."
            )
        for step in self.steps[version - 1 :]:
            content = step(content)
        return content
