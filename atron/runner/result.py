"""What a run returns or raises, and the types that it is called with."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atron.base.errors import AtronError
from atron.base.process import say

if TYPE_CHECKING:
    from atron.monitor.log import Log

Values = Mapping[str, Any] | Sequence[str]  # by dotted keys, or as KEY=VALUE
# It is entered with the run's folder and last tick, and gives what is told of each new tick.
Progress = Callable[[Path, int | None], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True)
class Result:
    folder: Path
    summary: dict[str, Any]
    """The measures of the whole run so far, as `atron run --json` prints them."""
    absent: list[str]
    """The robots that were ever absent. With any, the seed alone no longer fixes the run."""

    def warn(self) -> None:
        if self.absent:
            names = ", ".join(self.absent[:8]) + (" and more" if self.absent[8:] else "")
            say(f"Absent for some ticks: {names}. The seed alone will not repeat this run.")

    @property
    def log(self) -> "Log":
        from atron.monitor.log import Log

        return Log(self.folder)


class Stopped(KeyboardInterrupt):
    """Ctrl-C or SIGTERM has come before the last tick. It must also end a loop over many runs."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


class RobotsLostError(AtronError):
    """The run has reached its last tick, but without robots that a fault took from it."""

    result: Result
