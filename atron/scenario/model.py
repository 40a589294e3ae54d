"""A whole scenario: the world, who lives in it, and what happens when."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from atron.base.errors import AtronError
from atron.base.settings import Settings
from atron.core_world.interventions import Call, Drop, Set
from atron.core_world.scenario import Ticks, WorldScenario
from atron.protocol.names import Name, founders
from atron.robot.mind.settings import MOST_DRIFT, MindSettings
from atron.scenario.limits import Budget
from atron.scenario.migrations import VERSIONS

MOST_ROBOTS = 10_000  # founders
MOST_BORN = 20_000  # in a whole run, founders included


class Timed(Settings):
    tick: Ticks
    """The tick whose record first shows it."""


class Birth(Timed):
    """A newborn joins."""

    change: Literal["birth"]
    robot: Name
    """Its name."""


class Removal(Timed):
    """A robot and its body leave the world."""

    change: Literal["removal"]
    robot: Name
    """Its name."""


class Return(Timed):
    """A robot comes back with the mind that it had before; a present one is replaced."""

    change: Literal["return"]
    robot: Name
    """Its name."""
    from_tick: Ticks | None = None
    """The tick after which that mind was kept; by default, the last that it lived."""
    drift: float = Field(0.0, ge=0, le=MOST_DRIFT)
    """Noise on its weights, as a multiple of their spread."""


class TimedDrop(Drop, Timed):
    """Put one more thing of a kind at a place."""


class TimedCall(Call, Timed):
    """Hold the weather for some ticks."""


class TimedSet(Set, Timed):
    """Give new values to keys of the world."""


Entry = Annotated[
    Birth | Removal | Return | TimedDrop | TimedCall | TimedSet, Field(discriminator="change")
]


class Generations(Settings):
    """Turnover: at even intervals the oldest robot is removed, and a newborn joins in its place."""

    lifetime: int = Field(0, ge=0, le=10**9)
    """The ticks that a newborn lives; 0 for no turnover."""
    start: int = Field(0, ge=0, le=10**9)
    """The founders are replaced in the lifetime that follows this tick."""
    until: int = Field(0, ge=0, le=10**9)
    """The last tick at which a robot can be replaced. A lifetime needs it."""

    def entries(self, robots: int) -> Iterator[Birth | Removal]:
        """The newborns take the names that follow the founders': r9 replaces r1 of 8."""
        for turn in range(1, self.births(robots) + 1):
            tick = self.start + 1 - (-turn * self.lifetime // robots)
            yield Removal(tick=tick, change="removal", robot=f"r{turn}")
            yield Birth(tick=tick, change="birth", robot=f"r{robots + turn}")

    def births(self, robots: int) -> int:
        return self.lifetime and (self.until - self.start - 1) * robots // self.lifetime

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.lifetime and self.until <= self.start:
            raise ValueError(
                f"a lifetime needs `until`, the tick at which turnover ends, above {self.start}"
            )
        return self


class Scenario(WorldScenario):
    format: Literal[2] = 2
    """The version of the scenario format."""
    robots: int = Field(8, ge=0, le=MOST_ROBOTS)
    """The number of founders, named r1, r2, ..."""
    mind: MindSettings = MindSettings()
    """The built-in mind."""
    minds: dict[Name | Literal["*"], str] = Field({}, max_length=MOST_ROBOTS)
    """Robots with a mind of your own: name = "package.module:Class"; "*" is all others."""
    generations: Generations = Generations()
    schedule: list[Entry] = Field([], max_length=100_000)
    """What happens at given ticks. Entries of one tick apply in the order written."""

    @property
    def founders(self) -> list[str]:
        return founders(self.robots)

    def mind_of(self, name: str) -> str | None:
        """The user's class that this robot runs, or None for the built-in mind."""
        return self.minds.get(name) or self.minds.get("*")

    @property
    def user_code(self) -> list[str]:
        """Every `package.module:name` of a user's that a run loads: minds, then rules."""
        return [*dict.fromkeys(self.minds.values()), *self.mind.user_rules]

    @classmethod
    def stored(cls, table: Any, source: object) -> Self:
        """The scenario of a run's files, whichever release wrote them."""
        if not isinstance(table, dict):
            raise AtronError(f"{source} is damaged: it holds no scenario.")
        current = VERSIONS.upgrade(table, table.get("format", 1), source)
        try:
            return cls.check(current)
        except AtronError as error:
            raise AtronError(f"the scenario in {source} is damaged: {error}") from None

    @property
    def timetable(self) -> Sequence[Entry]:
        """All that is to happen, in order: the turnover of generations, and the schedule."""
        return sorted(
            [*self.generations.entries(self.robots), *self.schedule], key=lambda entry: entry.tick
        )

    @model_validator(mode="after")
    def _schedule_can_happen(self) -> Self:
        births = sum(isinstance(entry, Birth) for entry in self.schedule)
        if (ever := self.robots + births + self.generations.births(self.robots)) > MOST_BORN:
            raise ValueError(f"at most {MOST_BORN:,} robots are ever born, and here {ever:,} are")
        born = dict.fromkeys(self.founders, 1)
        living = set(born)
        world = self.world()
        budget = Budget(world, sum(isinstance(entry, Set | Drop) for entry in self.schedule))
        for entry in self.timetable:
            where = f"schedule, tick {entry.tick}"
            if isinstance(entry, Set | Drop):
                try:
                    world = entry.applied_to(world)
                    budget.spend(world, entry.tick)
                except (AtronError, ValueError) as error:
                    raise ValueError(f"{where}: {error}") from None
            elif isinstance(entry, Birth):
                if entry.robot in born:
                    raise ValueError(f"{where}: {entry.robot} has been born already")
                born[entry.robot] = entry.tick
                living.add(entry.robot)
            elif isinstance(entry, Removal):
                if entry.robot not in living or born[entry.robot] == entry.tick:
                    raise ValueError(f"{where}: {entry.robot} is not there to be removed")
                living.remove(entry.robot)
            elif isinstance(entry, Return):
                kept = entry.from_tick or entry.tick - 1
                if not born.get(entry.robot, entry.tick) <= kept < entry.tick:
                    raise ValueError(f"{where}: {entry.robot} has no mind of tick {kept} yet")
                living.add(entry.robot)
        for name in self.minds.keys() - born - {"*"}:
            raise ValueError(f"minds.{name}: no founder and no birth of the schedule has that name")
        return self
