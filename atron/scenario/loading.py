"""Reading a scenario from a file or by name, and settings from the command line."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from atron.base.errors import AtronError
from atron.base.settings import Settings, assign, plain
from atron.scenario.drawn import PREFIX, drawn_world
from atron.scenario.migrations import VERSIONS
from atron.scenario.model import Scenario
from atron.scenario.tiling import MOST_TILES, tiled

LONGEST_FILE = 5_000_000

# tomllib takes quadratic time over the parts of one dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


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
    try:
        settings = plain(settings or {})
        table = source.model_dump(mode="json") if isinstance(source, Scenario) else _read(source)
        tiles = Preamble.check({"tiles": settings.pop("tiles", table.pop("tiles", 1))}).tiles
        if "base" in settings:
            raise AtronError("base is a key of files only; name the built-in scenario itself")
        return Scenario.check(tiled(assign(_filled(table), settings), tiles))
    except FileNotFoundError:
        raise AtronError(f"{source} is no file and no built-in scenario ({_names()})") from None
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
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def _names() -> str:
    return ", ".join([*built_in(), f"{PREFIX}N"])


def _read(source: str | Path | None) -> dict[str, Any]:
    if str(source).startswith(PREFIX):
        return drawn_world(str(source))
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
    for entry in _tables(table.get("schedule")):
        if isinstance(entry.get("values"), dict):
            entry["values"] = dict(_dotted(entry["values"]))
    table = dict(VERSIONS.upgrade(table, table.get("format", VERSIONS.current), "it"))
    if "base" not in table:
        _require_whole(table)
        return table
    base = table.pop("base")
    if not isinstance(base, str) or not (base in built_in() or base.startswith(PREFIX)):
        raise AtronError(f"base must be one of {_names()}, not {base!r:.60}")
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
