"""A claim of your own, against its control: `atron.compare`.

effect = atron.compare({"mind.speech": "matrix"}, {"mind.speech": "contrast"}, "structure")
effect.value, effect.low, effect.high
"""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import write_whole
from atron.lab.experiments.findings import FEWEST_PAIRS
from atron.lab.experiments.running import SEEDS, TICKS
from atron.lab.experiments.tables import number
from atron.lab.statistics import NO_EFFECT, difference, estimate, geometric, ratio
from atron.lab.sweeps.sweep import sweep
from atron.lab.sweeps.user_code import UsersMeasure
from atron.scenario import Scenario

STATISTICS = {"difference": difference, "ratio": ratio, "geometric": geometric}
ARMS = "treatment", "control"


@dataclass(frozen=True)
class Effect:
    """The treatment's effect on a measure, with its 95% bootstrap interval over the pairs."""

    measure: str
    by: str
    value: float
    low: float
    high: float
    pairs: int
    """Those that count: a pair in which either run has no value is left out."""
    treatment: list[float] = field(repr=False)
    """The value of each pair, NaN where there is none; with `worlds`, each world's mean."""
    control: list[float] = field(repr=False)

    @property
    def shown(self) -> bool:
        """Whether there are enough pairs, and the whole interval lies on one side of no effect."""
        none = NO_EFFECT[STATISTICS[self.by]]
        return self.pairs >= FEWEST_PAIRS and (self.low > none or self.high < none)

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG of every run, and of each arm's mean."""
        write_whole(Path(path), self._repr_png_())

    def __str__(self) -> str:
        how = "less" if self.by == "difference" else "over"
        value, low, high = map(number, (self.value, self.low, self.high))
        found = "An effect is shown." if self.shown else "No effect is shown."
        if self.pairs < FEWEST_PAIRS:
            found = f"It takes {FEWEST_PAIRS} pairs to show an effect."
        return (
            f"{self.measure}, treatment {how} control: {value} [{low}, {high}] "
            f"in {self.pairs} of {len(self.treatment)} pairs. {found}"
        )

    def _repr_png_(self) -> bytes:
        from atron.lab.experiments.plot import plot_arms

        arms = {arm: {self.measure: getattr(self, arm)} for arm in ARMS}
        return plot_arms(str(self), {"": arms})


def compare(
    treatment: Mapping[str, Any],
    control: Mapping[str, Any],
    measure: str | UsersMeasure = "agreement",
    *,
    seeds: int | Iterable[int] | None = None,
    worlds: int | Iterable[int | str] | None = None,
    ticks: int = TICKS,
    scenario: str | Path | Scenario | None = None,
    settings: Mapping[str, Any] | None = None,
    by: str = "difference",
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Effect:
    """Run two tables of settings on the same seeds, or in the same drawn worlds.

    `measure` is a stock measure's name, or a function of a run's records, which may be named as
    `package.module:function`. There are 20 `seeds`, or one for each of the `worlds`.
    `by` is difference, ratio (of the means) or geometric (the mean of the ratios).
    The other arguments are those of `sweep`.
    """
    if by not in STATISTICS:
        raise AtronError(f"an effect is taken by {', '.join(STATISTICS)}, not by {by!r}.")
    if not (isinstance(treatment, Mapping) and isinstance(control, Mapping)):
        raise AtronError("treatment and control are each a dict of settings, which may be empty.")
    name = _name_of(measure)
    table = sweep(
        scenario,
        arms=dict(zip(ARMS, (treatment, control), strict=True)),
        seeds=(SEEDS if worlds is None else 1) if seeds is None else seeds,
        worlds=worlds,
        ticks=ticks,
        settings=settings,
        measures=None if name == measure else {name: measure},
        plot=[name],
        jobs=jobs,
        scheduler=scheduler,
        out=out,
    )
    if errors := table["error"].drop_nulls().to_list():
        raise AtronError(f"{len(errors)} of {len(table)} runs failed. The first: {errors[0]}")
    treated, untreated = _pairs(table.to_dicts(), name, "seed" if worlds is None else "world")
    if by == "geometric" and any(value <= 0 for value in treated + untreated):
        raise AtronError(f"{name} is not always above 0, so it has no geometric mean; use ratio.")
    effect = Effect(name, by, *estimate(STATISTICS[by], treated, untreated), treated, untreated)
    if effect.pairs < len(treated):
        gaps = [sum(map(math.isnan, values)) for values in (treated, untreated)]
        say(f"{name} has no value in {gaps[0]} pairs' treatment and {gaps[1]} pairs' control.")
    return effect


def _name_of(measure: object) -> str:
    if isinstance(measure, str):
        return measure.rpartition(":")[2]
    name = getattr(measure, "__name__", "")
    return name if name.isidentifier() else "measure"


def _pairs(rows: list[dict[str, Any]], name: str, unit: str) -> list[list[float]]:
    """Runs in one world are not independent, so its seeds make one pair."""
    arms: dict[str, dict[Any, list[float]]] = {arm: {} for arm in ARMS}
    for row in rows:
        value = math.nan if row[name] is None else row[name]
        arms[row["arm"]].setdefault(row[unit], []).append(value)
    units = arms[ARMS[0]]
    return [[sum(own[unit]) / len(own[unit]) for unit in units] for own in arms.values()]
