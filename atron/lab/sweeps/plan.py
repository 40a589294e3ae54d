"""Which runs a sweep has. Whatever is wrong with them is found here, before anything runs."""

import hashlib
import itertools
import json
import math
import pkgutil
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.provenance import Provenance, provenance
from atron.base.settings import check_seed, plain, whole_number
from atron.lab.sweeps.user_code import UserCode, UsersMeasure
from atron.monitor.measures.catalog import MEASURES
from atron.robot.interface import check_user_code, search_working_directory
from atron.scenario import Scenario, load_scenario
from atron.scenario.drawn import PREFIX

MOST_RUNS = 1_000_000
MOST_ROWS = 5_000_000
MOST_CONDITIONS = 10_000  # combinations, times worlds
MOST_TICKS = 10**9
OTHER_COLUMNS = "arm", "world", "ticks", "seed", "tick", "runs", *Provenance._fields, "error"

Source = str | Path | Scenario | None


@dataclass(frozen=True)
class Condition:
    """One combination of the varied values, in one world."""

    labels: dict[str, Any]  # the columns that say what was run
    scenario: Scenario
    ticks: int
    every: int | None
    code: UserCode
    made_by: Provenance

    @property
    def row_ticks(self) -> list[int]:
        every = self.every or self.ticks
        return [*range(every, self.ticks, every), self.ticks]

    @cached_property
    def fingerprint(self) -> str:
        """Of what was asked for. The code that answers is compared apart, to name what changed."""
        whole = self.scenario.model_dump_json(), self.ticks, self.every, sorted(self.code.measures)
        return hashlib.sha256(repr(whole).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class PlannedRun:
    condition: Condition
    seed: int

    @property
    def key(self) -> str:
        return f"{self.condition.fingerprint} {self.seed}"

    def __str__(self) -> str:
        values = (f"{key}={shown(value)}" for key, value in self.condition.labels.items())
        return " ".join([*values, f"seed={self.seed}"])


def plan(
    source: Source = None,
    *,
    vary: Mapping[str, Iterable[Any]],
    arms: Mapping[str, Mapping[str, Any]],
    settings: Mapping[str, Any],
    worlds: int | Iterable[int | str | Path] | None,
    seeds: int | Iterable[int],
    ticks: int,
    every: int | None,
    measures: Mapping[str, UsersMeasure | str],
) -> list[PlannedRun]:
    """Every arm with every combination of values, in every world, with every seed."""
    varied = {key: _values(key, values) for key, values in vary.items()}
    _check_keys(varied, arms, settings)
    if worlds is not None and source is not None:
        raise AtronError("a sweep takes a scenario or worlds, and not both.")
    sources = [source] if worlds is None else _worlds(worlds)
    count = math.prod(map(len, varied.values())) * max(len(arms), 1) * len(sources)
    if count > MOST_CONDITIONS:
        raise AtronError(
            f"a sweep has at most {MOST_CONDITIONS:,} combinations, each world counted: {count:,}."
        )
    chosen = _distinct("seed", map(check_seed, _numbers("seed", seeds, MOST_RUNS // count)))
    every = None if every is None else whole_number("every", every, 1, MOST_TICKS)
    own = _measures(measures, taken=[*settings, *varied])
    code_of = cache(lambda *names: UserCode(names, own))
    conditions = []
    for (arm, of_arm), values, world in itertools.product(
        arms.items() or [(None, {})], itertools.product(*varied.values()), sources
    ):
        combination = dict(zip(varied, values, strict=True))
        given = {**settings, **of_arm, **combination}
        length = whole_number("ticks", given.pop("ticks", ticks), 1, MOST_TICKS)
        scenario = load_scenario(world, given)
        check_user_code(scenario.mind, *scenario.minds.values())
        labels = {key: plain(given[key]) for key in settings if key != "ticks"}
        labels |= ({"arm": arm} if arms else {}) | combination
        labels |= {} if worlds is None else {"world": str(world)}
        code = code_of(*scenario.user_code)
        conditions.append(Condition(labels, scenario, length, every, code, provenance()))
    _check_whole(conditions, len(chosen))
    return [PlannedRun(condition, seed) for condition in conditions for seed in chosen]


def shown(value: Any) -> str:
    """As `--set` would take it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _check_keys(
    varied: Mapping[str, Any], arms: Mapping[str, Mapping[str, Any]], settings: Mapping[str, Any]
) -> None:
    for arm, of_arm in arms.items():
        if not isinstance(arm, str) or not isinstance(of_arm, Mapping):
            raise AtronError(f"an arm is a name with a dict of settings, not {arm!r}: {of_arm!r}.")
    fixed = {*settings, *itertools.chain(*arms.values())}
    if "seed" in fixed | varied.keys():
        raise AtronError("seeds are not varied by key: give their number as --seeds.")
    for key in fixed & varied.keys():
        raise AtronError(f"{key} is both set and varied.")


def _check_whole(conditions: Sequence[Condition], seeds: int) -> None:
    rows = seeds * sum(math.ceil(each.ticks / (each.every or each.ticks)) for each in conditions)
    if rows > MOST_ROWS:
        raise AtronError(f"a sweep has at most {MOST_ROWS:,} rows, and this one {rows:,}.")
    scenarios = [condition.scenario for condition in conditions]
    if not any(scenario.minds for scenario in scenarios):
        for key in (key for scenario in scenarios for key in scenario.mind.own):
            raise AtronError(f"mind.own.{key} is for a mind of your own, and `minds` names none.")


def _values(key: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise AtronError(f"{key} is varied over a list of values, not over {values!r}.")
    found = [*map(plain, itertools.islice(values, MOST_CONDITIONS + 1))]
    if not found:
        raise AtronError(f"{key} is varied over no values.")
    for index, value in enumerate(found):
        if found.index(value) < index:
            raise AtronError(f"{key} has the value {shown(value)} twice.")
    return found


def _worlds(worlds: int | Iterable[int | str | Path]) -> list[Source]:
    """A number is a drawn world, and all else a scenario's name or file."""
    return _distinct(
        "world",
        (
            str(world)
            if isinstance(world, str | Path)
            else f"{PREFIX}{whole_number('a drawn world', world, 0, 10**9 - 1)}"
            for world in _numbers("world", worlds, MOST_CONDITIONS)
        ),
    )


def _numbers(what: str, given: int | Iterable[Any], most: int) -> list[Any]:
    """A count stands for the numbers from 0."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = range(whole_number(f"the number of {what}s", given, 0, 2**62))
    chosen = list(itertools.islice(given, most + 1))
    if len(chosen) > most:
        raise AtronError(f"this sweep can have at most {most:,} {what}s.")
    if not chosen:
        raise AtronError(f"a sweep needs one {what} or more.")
    return chosen


def _distinct(what: str, given: Iterable[Any]) -> list[Any]:
    chosen = list(given)
    if len(set(chosen)) < len(chosen):
        raise AtronError(f"a {what} is given twice.")
    return chosen


def _measures(
    given: Mapping[str, UsersMeasure | str], taken: Iterable[str]
) -> dict[str, UsersMeasure]:
    if not isinstance(given, Mapping):
        raise AtronError(f"measures are a dict of names and functions, not {given!r:.60}.")
    summaries = [f"{name}_{end}" for name in (*MEASURES, *given) for end in ("low", "high", "runs")]
    columns = {*taken, *MEASURES, *OTHER_COLUMNS, *summaries}
    measures = {}
    for name, function in given.items():
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w .%/()-]{0,63}", name):
            raise AtronError(f"a measure's name is up to 64 letters, digits and _, not {name!r}.")
        if name in columns:
            raise AtronError(f"the tables have a column {name} already; rename your measure.")
        measures[name] = _find(function) if isinstance(function, str) else function
        if not callable(measures[name]):
            raise AtronError(f"the measure {name} must be a function, not {function!r:.60}.")
    return measures


def _find(name: str) -> Any:
    search_working_directory()
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AtronError(f"cannot load the measure {name!r}: {error}") from None
