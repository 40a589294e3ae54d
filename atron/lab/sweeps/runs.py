"""The runs of a sweep: which there are, and what is measured in each."""

import contextlib
import hashlib
import itertools
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

import atron
from atron import core_world, protocol, robot
from atron.base.errors import AtronError
from atron.lab.sweeps.mind_sources import Sources, importable, sources_of
from atron.monitor.measures.catalog import MEASURES
from atron.monitor.measures.summary import Measures
from atron.robot.interface import find_minds
from atron.runner.society import Society
from atron.scenario import Scenario, load_scenario

MOST_RUNS = 1_000_000
MOST_CONDITIONS = 10_000
DECIDING = (
    "base/rng.py",
    "runner/society.py",
    "monitor/measures/lexicon.py",
    "monitor/measures/summary.py",
)

Figures = dict[str, float | None]


@dataclass(frozen=True)
class Condition:
    """One combination of the varied values."""

    settings: dict[str, Any]
    scenario: Scenario
    ticks: int
    sources: Sources
    release: str

    @cached_property
    def fingerprint(self) -> str:
        """Of all that a run depends on, except its seed."""
        whole = self.scenario.model_dump_json(), self.ticks, self.sources, self.release
        return hashlib.sha256(repr(whole).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Trial:
    condition: Condition
    seed: int

    @property
    def key(self) -> str:
        return f"{self.condition.fingerprint} {self.seed}"

    def __str__(self) -> str:
        values = (f"{key}={shown(value)}" for key, value in self.condition.settings.items())
        return " ".join([*values, f"seed={self.seed}"])


def plan(
    source: str | Path | Scenario | None,
    vary: Mapping[str, Sequence[Any]],
    settings: Mapping[str, Any],
    seeds: int | Iterable[int],
    ticks: int,
) -> list[Trial]:
    """Every combination with every seed. Whatever is wrong is found before anything runs."""
    for key, values in vary.items():
        if key == "seed":
            raise AtronError("seeds are not varied by key: give their number as --seeds.")
        if key in settings:
            raise AtronError(f"{key} is both set and varied.")
        if not values:
            raise AtronError(f"{key} is varied over no values.")
    combinations = math.prod(map(len, vary.values()))
    if combinations > MOST_CONDITIONS:
        raise AtronError(f"a sweep has at most {MOST_CONDITIONS:,} combinations: {combinations:,}.")
    for key, values in vary.items():
        for index, value in enumerate(values):
            if value in values[:index]:
                raise AtronError(f"{key} has the value {shown(value)} twice.")
    chosen = _seeds(seeds, MOST_RUNS // combinations)
    sources = cache(sources_of)
    trials = []
    for values in itertools.product(*vary.values()):
        own = dict(settings) | dict(zip(vary, values, strict=True))
        length = own.get("ticks", ticks)
        if type(length) is not int or not 1 <= length <= 10**9:
            raise AtronError(f"ticks must be a whole number from 1 to 10^9, not {length!r}.")
        scenario = load_scenario(source, {key: own[key] for key in own if key != "ticks"})
        kinds = frozenset(scenario.minds.values())
        find_minds(*kinds)
        condition = Condition(own, scenario, length, sources(kinds), _release())
        trials += [Trial(condition, seed) for seed in chosen]
    return trials


def measure(trial: Trial) -> Figures:
    """Run one trial to its end."""
    condition = trial.condition
    if condition.release != _release():
        raise AtronError(f"the worker has Atron {_release()}, and the sweep {condition.release}")
    at_home = all(k.partition(":")[0] in sys.modules for k in condition.scenario.minds.values())
    with contextlib.nullcontext() if at_home else importable(condition.sources):
        society = Society(condition.scenario, trial.seed)
        measures = Measures(society.header())
        for record in society.run(condition.ticks):
            measures.add(record)
    return measures.figures()


@cache
def measure_names() -> list[str]:
    return list(MEASURES)


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _seeds(seeds: int | Iterable[int], most: int) -> list[int]:
    given = seeds if isinstance(seeds, Iterable) else range(seeds)
    chosen = list(itertools.islice(given, most + 1))
    if len(chosen) > most:
        raise AtronError(f"a sweep has at most {MOST_RUNS:,} runs.")
    if not chosen:
        raise AtronError("a sweep needs one seed or more.")
    if not all(hasattr(seed, "__index__") and -(2**63) <= seed < 2**63 for seed in chosen):
        raise AtronError("a seed is a whole number that fits into 64 bits.")
    if len(set(chosen)) < len(chosen):
        raise AtronError("a seed is given twice.")
    return [int(seed) for seed in chosen]


@cache
def _release() -> str:
    """The version, and a digest of the code that decides a row: users do edit their copy."""
    package = Path(atron.__file__).parent
    paths = [path for part in (core_world, protocol, robot) for path in _modules(part)]
    paths += [package / name for name in DECIDING]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
    return f"{metadata.version('atron')}+{digest[:8]}"


def _modules(package: ModuleType) -> list[Path]:
    return sorted(Path(package.__path__[0]).rglob("*.py"))
