"""A scenario's schedule, as every way of running carries it out.

Before each tick the world's part is done with `carry_out`, and each mind that returns at that tick
is restored. After each tick, the minds that a later return will want are kept.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from atron.base.errors import AtronError
from atron.base.process import say

Entry = Mapping[str, Any]  # as a scenario file has it
_OF_ROBOTS = "birth", "removal", "return"


class Restoration(NamedTuple):
    """Before `tick`, a mind gives way to itself as it was after `from_tick`, or as it last was."""

    tick: int
    robot: str
    from_tick: int | None
    drift: float


class Schedule:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.at: dict[int, list[Entry]] = {}
        self.restorations: dict[int, list[Restoration]] = {}  # by their tick
        self.kept_after: dict[int, list[str]] = {}  # the robots whose minds are kept after a tick
        self.born: list[str] = []
        self._of: dict[str, list[Entry]] = {}
        for entry in sorted(entries, key=lambda entry: entry["tick"]):
            self.at.setdefault(entry["tick"], []).append(entry)
            if entry["change"] in _OF_ROBOTS:
                self._of.setdefault(entry["robot"], []).append(entry)
            if entry["change"] == "birth":
                self.born.append(entry["robot"])
            elif entry["change"] == "return":
                back = _restoration(entry)
                self.restorations.setdefault(back.tick, []).append(back)
                if back.from_tick:
                    self.kept_after.setdefault(back.from_tick, []).append(back.robot)
        self._stops = sorted({*self.kept_after, *(tick - 1 for tick in self.at)})

    def carry_out(
        self,
        tick: int,
        join: Callable[[str], None],
        remove: Callable[[str], None],
        change: Callable[[Entry], None],
    ) -> None:
        """Do the world's part, just before the step that makes `tick`."""
        for entry in self.at.get(tick, ()):
            if entry["change"] in _OF_ROBOTS:
                (remove if entry["change"] == "removal" else join)(entry["robot"])
                continue
            try:
                change({key: value for key, value in entry.items() if key != "tick"})
            except AtronError as error:  # An intervention or a fork has come between.
                say(f"The change scheduled for tick {tick} no longer fits: {error}")

    def quiet_until(self, tick: int) -> float:
        """The last tick to which a society at `tick` can run on before there is more to do."""
        place = bisect_right(self._stops, tick)
        return self._stops[place] if place < len(self._stops) else math.inf

    def arrivals(self, tick: int) -> list[str]:
        entries = self.at.get(tick, ())
        return [entry["robot"] for entry in entries if entry["change"] in ("birth", "return")]

    def restorations_of(self, name: str) -> list[Restoration]:
        entries = self._of.get(name, ())
        return [_restoration(entry) for entry in entries if entry["change"] == "return"]

    def bars(self, name: str, tick: int) -> bool:
        """Whether `name` is not yet born at `tick`, or is removed."""
        entries = self._of.get(name, [])
        if past := [entry for entry in entries if entry["tick"] <= tick]:
            return bool(past[-1]["change"] == "removal")
        return bool(entries) and entries[0]["change"] == "birth"


def _restoration(entry: Entry) -> Restoration:
    return Restoration(entry["tick"], entry["robot"], entry["from_tick"], entry["drift"])
