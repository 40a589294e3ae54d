"""A case is one scenario with one seed. All arms of a trial run in the same case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar, cast

from atron.base.errors import AtronError
from atron.lab.experiments.observation import Observation, observe
from atron.runner.society import Society
from atron.scenario import Scenario, load_scenario

Changes = Mapping[str, Any]  # values for dotted keys of a scenario
UNCHANGED: Changes = MappingProxyType({})
Kept = TypeVar("Kept")
Source = str | Path | Scenario | None
MOST_CASES = 10_000
MOST_FIRST_SEED = 10**9 - MOST_CASES  # A drawn world takes its seed for its number.


class Life:
    """One run in two halves. Each half is run once, when it is first asked for."""

    def __init__(self, society: Society, ticks: int) -> None:
        self._newborn, self._ticks = society, ticks
        self._kept: dict[object, Any] = {}

    def keep(self, key: object, work_out: Callable[[], Kept]) -> Kept:
        """What several experiments work out from this run is worked out once."""
        if key not in self._kept:
            self._kept[key] = work_out()
        return cast(Kept, self._kept[key])

    def middle(self, settings: Changes = UNCHANGED) -> Society:
        """A copy of the society at half time, which goes on with these settings."""
        return self._first[0].copy(settings)

    def end(self, settings: Changes = UNCHANGED) -> Society:
        """A copy of the society at the end, which goes on with these settings."""
        return self._second[0].copy(settings)

    @property
    def early(self) -> Observation:
        return self._first[1]

    @property
    def late(self) -> Observation:
        return self._second[1]

    @cached_property
    def _first(self) -> tuple[Society, Observation]:
        return self._newborn, observe(self._newborn, self._ticks // 2)

    @cached_property
    def _second(self) -> tuple[Society, Observation]:
        society = self.middle()
        return society, observe(society, self._ticks - self._ticks // 2)


@dataclass(frozen=True, eq=False)
class Case:
    scenario: Source
    seed: int
    ticks: int
    settings: Changes = field(default_factory=dict)
    """They hold in every arm, unless the arm sets the same key."""
    drawn: bool = False
    _lives: dict[str, Life] = field(default_factory=dict, init=False, repr=False)

    def world(self, settings: Changes = UNCHANGED) -> Scenario:
        return load_scenario(self.scenario, {**self.settings, **settings})

    def elsewhere(self, scenario: Source, settings: Changes = UNCHANGED) -> "Case":
        """The same seed in another scenario, or with further settings."""
        case = replace(self, scenario=scenario, settings={**self.settings, **settings})
        object.__setattr__(case, "_lives", self._lives)
        return case

    def society(self, settings: Changes = UNCHANGED) -> Society:
        """A society of newborns."""
        return Society(self.world(settings), self.seed)

    def life(self, settings: Changes = UNCHANGED) -> Life:
        """The whole run with these settings. Arms and experiments that ask alike share it."""
        world = self.world(settings)
        if (key := world.model_dump_json()) not in self._lives:
            self._lives[key] = Life(Society(world, self.seed), self.ticks)
        return self._lives[key]


def cases(
    seeds: int,
    worlds: int,
    first_seed: int,
    ticks: int,
    settings: Changes,
) -> list[Case]:
    """`seeds` cases in the default world, then `worlds` in which `drawn:N` runs with seed N."""
    for name, count in ("seeds", seeds), ("worlds", worlds):
        if type(count) is not int or not 0 <= count <= MOST_CASES:
            raise AtronError(f"{name} must be a number from 0 to {MOST_CASES:,}, not {count!r}.")
    if not seeds + worlds:
        raise AtronError("at least one seed or one drawn world is needed.")
    most = MOST_FIRST_SEED if worlds else 2**48
    if type(first_seed) is not int or not 0 <= first_seed <= most:
        raise AtronError(f"the first seed must be a number from 0 to {most:,}, not {first_seed!r}.")
    return [
        *(Case(None, first_seed + n, ticks, settings) for n in range(seeds)),
        *(
            Case(f"drawn:{first_seed + n}", first_seed + n, ticks, settings, drawn=True)
            for n in range(worlds)
        ),
    ]
