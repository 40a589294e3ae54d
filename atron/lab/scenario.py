"""A whole scenario: the world, who lives in it, and what happens when."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from atron.core_world.changes import Call, Drop, Set
from atron.core_world.scenario import Ticks, WorldScenario
from atron.errors import AtronError
from atron.lab.tiling import tiled
from atron.protocol.names import Name, founders
from atron.robot.minds import MOST_DRIFT
from atron.robot.settings import MindSettings
from atron.settings import Settings, assign

MOST_ROBOTS = 2000
LONGEST_FILE = 10_000_000


class Timed(Settings):
    tick: Ticks
    """The tick whose record first shows it."""


class Birth(Timed):
    """A newborn joins."""

    change: Literal["birth"]
    robot: Name


class Removal(Timed):
    """A robot and its body leave the world."""

    change: Literal["removal"]
    robot: Name


class Return(Timed):
    """A robot comes back with the mind that it had before; a present one is replaced."""

    change: Literal["return"]
    robot: Name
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


class Scenario(WorldScenario):
    format: Literal[1] = 1
    """The version of the scenario format."""
    robots: int = Field(8, ge=0, le=MOST_ROBOTS)
    """The number of founders, named r1, r2, ..."""
    mind: MindSettings = MindSettings()
    minds: dict[Name, str] = Field({}, max_length=MOST_ROBOTS)
    """Robots with a mind of your own: name = "package.module:Class"."""
    schedule: list[Entry] = Field([], max_length=100_000)
    """What happens at given ticks. Entries of one tick apply in the order written."""

    @property
    def founders(self) -> list[str]:
        return founders(self.robots)

    @property
    def timetable(self) -> Sequence[Entry]:
        return sorted(self.schedule, key=lambda entry: entry.tick)

    @model_validator(mode="after")
    def _schedule_can_happen(self) -> Self:
        born = dict.fromkeys(self.founders, 1)
        living = set(born)
        world = self.world()
        for entry in self.timetable:
            where = f"schedule, tick {entry.tick}"
            if isinstance(entry, Set | Drop):
                try:
                    world = entry.applied_to(world)
                except AtronError as error:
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
        return self


def load_scenario(
    source: "str | Path | Scenario | None" = None, settings: Mapping[str, Any] | None = None
) -> Scenario:
    """A built-in scenario by name or a TOML file, with `settings` put at their dotted keys.

    Two keys are read here and are gone from the result. `base` names a built-in scenario that a
    file amends. `tiles = n` repeats the whole field n times each way, for a larger society.
    """
    table = source.model_dump(mode="json") if isinstance(source, Scenario) else _read(source)
    settings = dict(settings or {})
    tiles = settings.pop("tiles", table.pop("tiles", 1))
    try:
        return Scenario.check(tiled(assign(_filled(table), settings), tiles))
    except AtronError as error:
        is_file = isinstance(source, str | Path) and str(source) not in built_in()
        raise AtronError(f"{source if is_file else 'scenario'}: {error}") from None


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as settings. A value is read as TOML, or else taken as a bare word."""
    settings = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not key:
            raise AtronError(f"a setting is written KEY=VALUE, not {pair!r}")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            settings[key] = text
    return settings


def built_in() -> dict[str, Path]:
    return {
        path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.toml"))
    }


def _read(source: str | Path | None) -> dict[str, Any]:
    path = built_in().get(str(source or "default")) or Path(source or "")
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LONGEST_FILE + 1)
        if len(text) > LONGEST_FILE:
            raise AtronError(f"{path}: a scenario holds at most {LONGEST_FILE:,} characters")
        table = tomllib.loads(text)
    except FileNotFoundError:
        names = ", ".join(built_in())
        raise AtronError(f"{source} is no file and no built-in scenario ({names})") from None
    except UnicodeDecodeError:
        raise AtronError(f"{path}: a scenario must be saved as UTF-8") from None
    except RecursionError:
        raise AtronError(f"{path}: its values are nested too deeply") from None
    except (OSError, ValueError) as error:
        raise AtronError(f"{path}: {error}") from None
    if "base" not in table:
        return table
    base = table.pop("base")
    if not isinstance(base, str) or base not in built_in():
        raise AtronError(f"{path}: base must be one of {', '.join(built_in())}, not {base!r}")
    return _merged(_filled(_read(base)), table)


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """`table` over the defaults. Its own kinds and villages, if it lists any, are the only ones."""
    defaults = Scenario().model_dump(mode="json")
    return _merged(defaults, table) | {k: table[k] for k in ("things", "villages") if k in table}


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = (k for k in over if isinstance(over[k], dict) and isinstance(under.get(k), dict))
    return under | over | {key: _merged(under[key], over[key]) for key in both}
