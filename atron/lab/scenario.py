"""A whole scenario: the world, who lives in it, and what happens when."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from atron.core_world.changes import Call, Drop, Set
from atron.core_world.scenario import Ticks, WorldScenario
from atron.errors import AtronError
from atron.lab.scenarios.limits import Budget
from atron.lab.scenarios.tiling import MOST_TILES, tiled
from atron.protocol.names import Name, founders
from atron.robot.settings import MOST_DRIFT, MindSettings
from atron.settings import Settings, assign

MOST_ROBOTS = 2000
LONGEST_FILE = 5_000_000
FORMAT = 1

# tomllib takes quadratic time over the parts of one dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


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


class Scenario(WorldScenario):
    format: Literal[1] = 1
    """The version of the scenario format."""
    robots: int = Field(8, ge=0, le=MOST_ROBOTS)
    """The number of founders, named r1, r2, ..."""
    mind: MindSettings = MindSettings()
    """The built-in mind."""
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
                if len(born) == MOST_ROBOTS:
                    raise ValueError(f"{where}: at most {MOST_ROBOTS:,} robots are ever born")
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
        for name in self.minds.keys() - born:
            raise ValueError(f"minds.{name}: no founder and no birth of the schedule has that name")
        return self


class Preamble(Settings):
    """Keys that are used up as a scenario is read."""

    base: str | None = None
    """A built-in scenario that this file amends. Kinds and villages are then added to its own."""
    tiles: int = Field(1, ge=1, le=MOST_TILES, strict=True)
    """The whole field is repeated this many times each way, for a larger society."""


def load_scenario(
    source: "str | Path | Scenario | None" = None, settings: Mapping[str, Any] | None = None
) -> Scenario:
    """A built-in scenario by name or a TOML file, with `settings` put at their dotted keys."""
    settings = dict(settings or {})
    try:
        table = source.model_dump(mode="json") if isinstance(source, Scenario) else _read(source)
        tiles = Preamble.check({"tiles": settings.pop("tiles", table.pop("tiles", 1))}).tiles
        if "base" in settings:
            raise AtronError("base is a key of files only; name the built-in scenario itself")
        return Scenario.check(tiled(assign(_filled(table), settings), tiles))
    except FileNotFoundError:
        names = ", ".join(built_in())
        raise AtronError(f"{source} is no file and no built-in scenario ({names})") from None
    except (AtronError, RecursionError) as error:
        cause = error if isinstance(error, AtronError) else "its values are nested too deeply"
        is_file = isinstance(source, str | Path) and str(source) not in built_in()
        raise AtronError(f"{source if is_file else 'scenario'}: {cause}") from None


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as settings. A value is read as TOML, or else taken as a bare word."""
    settings = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not key:
            raise AtronError(f"a setting is written KEY=VALUE, not {pair!r}")
        try:
            (settings[key],) = _parse(f"value = {text}").values()
        except (ValueError, RecursionError):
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
            table = _parse(file.read(LONGEST_FILE + 1))
    except FileNotFoundError:
        raise
    except UnicodeDecodeError:
        raise AtronError("a scenario must be saved as UTF-8") from None
    except (OSError, ValueError) as error:
        raise AtronError(getattr(error, "strerror", None) or str(error)) from None
    if isinstance(table.get("format"), int) and table["format"] > FORMAT:
        raise AtronError(f"it is from a newer Atron; this version reads up to format {FORMAT}")
    for entry in _tables(table.get("schedule")):
        if isinstance(entry.get("values"), dict):
            entry["values"] = dict(_dotted(entry["values"]))
    if "base" not in table:
        _require_whole(table)
        return table
    base = table.pop("base")
    if not isinstance(base, str) or base not in built_in():
        raise AtronError(f"base must be one of {', '.join(built_in())}, not {base!r:.60}")
    return _merged(_filled(_read(base)), table)


def _parse(text: str) -> dict[str, Any]:
    if len(text) > LONGEST_FILE:
        raise ValueError(f"a scenario holds at most {LONGEST_FILE:,} characters")
    if _DEEP_KEY.search(text):
        raise ValueError("a key has at most 32 parts")
    if not text.strip():
        raise ValueError("the file is empty")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text[-40:]
        raise ValueError(f"{error}: {line[:80]!r}") from None


def _tables(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `sky.day = 9` as a table `sky`. It means one key, and must leave the others."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _require_whole(table: dict[str, Any]) -> None:
    """Whoever lists a part of a default kind or village most likely meant to amend it."""
    for group, needed in ("things", "attributes"), ("villages", "at"):
        listed = table.get(group)
        for name in getattr(Scenario(), group) if isinstance(listed, dict) else ():
            if isinstance(own := table[group].get(name), dict) and needed not in own:
                raise AtronError(
                    f"{group}.{name} has no `{needed}`. The {group} that a file lists are the only "
                    'ones; to amend the default ones, begin the file with base = "default"'
                )


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """`table` over the defaults. Its own kinds and villages, if it lists any, are the only ones."""
    defaults = Scenario().model_dump(mode="json")
    return _merged(defaults, table) | {k: table[k] for k in ("things", "villages") if k in table}


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = (k for k in over if isinstance(over[k], dict) and isinstance(under.get(k), dict))
    return under | over | {key: _merged(under[key], over[key]) for key in both}
