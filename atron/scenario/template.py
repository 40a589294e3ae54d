"""A scenario as a commented file, and as a JSON Schema. Both take their words from the models."""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, TypeAdapter

from atron.base.settings import Settings
from atron.robot.mind.settings import MindSettings
from atron.scenario.loading import Preamble
from atron.scenario.migrations import VERSIONS
from atron.scenario.model import Entry, Scenario

WIDTH = 100
EXAMPLES: list[dict[str, Any]] = [
    {"tick": 2000, "change": "birth", "robot": "ada"},
    {"tick": 4000, "change": "removal", "robot": "ada"},
    {"tick": 6000, "change": "return", "robot": "ada", "from_tick": 3000, "drift": 0.1},
    {"tick": 7000, "change": "drop", "thing": "lion", "at": [40, 30]},
    {"tick": 8000, "change": "weather", "weather": "thunder", "ticks": 300},
    {"tick": 9000, "change": "set", "values": {"body.hearing": 10}},
]


def template(scenario: Scenario) -> str:
    """TOML that gives every key its value, so that it means the same when defaults change."""
    lines = ["# An Atron scenario. A key that is left out has its default."]
    lines += ["", *_comment(Preamble.model_fields["tiles"].description), "tiles = 1"]
    lines += _table(scenario, ())
    lines += ["", *_comment(Scenario.model_fields["schedule"].description)]
    for entry in scenario.schedule:
        lines += ["", "[[schedule]]", *_keys(entry, False)]
    for entry in TypeAdapter(list[Entry]).validate_python(EXAMPLES):
        example = ["[[schedule]]", *_keys(entry, False)]
        lines += ["", *_comment(f"Example: {entry.__doc__}"), *(f"# {line}" for line in example)]
    return "\n".join(lines) + "\n"


def schema(scenario: Scenario | None = None) -> dict[str, Any]:
    """Of a file, with the settings of the user's rules that `scenario` names.

    A file with a `base` may give a part of any table, so none has a required key.
    """
    whole = Scenario.model_json_schema()
    whole["properties"] |= Preamble.model_json_schema()["properties"]
    whole["properties"]["format"] |= {"enum": list(range(1, VERSIONS.current + 1))}
    del whole["properties"]["format"]["const"]
    for name in "Kind", "Village", "Cover":
        del whole["$defs"][name]["required"]
    if scenario and (own := _rules_settings(scenario.mind)):
        whole["$defs"]["MindSettings"]["properties"] |= own.model_json_schema()["properties"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole}


def _rules_settings(table: BaseModel) -> Settings | None:
    """The keys that the user's rules add to a `mind` table, with their values."""
    if not (isinstance(table, MindSettings) and table.user_rules):
        return None
    from atron.robot import interface
    from atron.robot.mind.records import own_settings, users_rules  # These load numba.

    interface.search_working_directory()
    return own_settings(users_rules(table)).check(table.model_extra)


def _table(table: BaseModel, path: tuple[str, ...], explained: bool = True) -> Iterator[str]:
    yield from _keys(table, explained)
    if own := _rules_settings(table):
        yield from _keys(own, explained)
    for key, field in type(table).model_fields.items():
        value, place = getattr(table, key), (*path, key)
        if isinstance(value, BaseModel):
            own_doc = vars(type(value)).get("__doc__")
            yield from ("", *_comment(field.description or own_doc), _heading(place))
            yield from _table(value, place)
        elif isinstance(value, dict):
            yield from ("", *_comment(field.description), _heading(place))
            for number, (name, item) in enumerate(value.items()):
                if isinstance(item, BaseModel):
                    yield from ("", *_comment(item.__doc__ if number == 0 else None))
                    yield _heading((*place, name))
                    yield from _table(item, (*place, name), explained=number == 0)
                else:
                    yield f"{_key(name)} = {_value(item)}"


def _keys(table: BaseModel, explained: bool) -> Iterator[str]:
    """The lines of a table's own values. TOML has no null, so one that is unset is a comment."""
    plain = table.model_dump(mode="json")
    fields = type(table).model_fields
    for key in sorted(fields, key=lambda key: key not in ("format", "robots", "tick")):
        is_table = isinstance(getattr(table, key), BaseModel | dict) and key != "values"
        if is_table or key == "schedule":
            continue
        if explained:
            yield from _comment(fields[key].description)
        if plain[key] is None:
            yield from [f"# {key} = ..."] * explained
        elif isinstance(plain[key], list) and len(f"{key} = {_value(plain[key])}") > WIDTH:
            yield from (f"{key} = [", *(f"    {_value(item)}," for item in plain[key]), "]")
        else:
            yield f"{key} = {_value(plain[key])}"


def _comment(text: str | None) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(inspect.cleandoc(text or ""), WIDTH - 2)]


def _heading(path: tuple[str, ...]) -> str:
    return f"[{'.'.join(map(_key, path))}]"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    """On one line. Apart from tables and one control character, that is JSON."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(k)} = {_value(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
