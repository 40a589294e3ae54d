"""What an experiment is: a trial for each case, and the figures drawn from all the trials."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from atron.base.errors import AtronError
from atron.lab.experiments.case import Case
from atron.lab.statistics import NO_EFFECT, Statistic

# What one trial gave: arm (the treatment, or a control) → measure → value, NaN if there is none.
Arms = Mapping[str, Mapping[str, float]]
HIGHER, LOWER = 1, -1


class Target(NamedTuple):
    least: float | None = None
    most: float | None = None

    def met_by(self, value: float) -> bool:
        least = -math.inf if self.least is None else self.least
        return least <= value <= (math.inf if self.most is None else self.most)


def at_least(bound: float) -> Target:
    return Target(least=bound)


def at_most(bound: float) -> Target:
    return Target(most=bound)


@dataclass(frozen=True)
class Figure:
    """A statistic of a measure in some arms. It is reported wherever the trials gave those arms."""

    label: str
    statistic: Statistic
    measure: str | Sequence[str]
    """Of several measures, the statistic gets each in every arm, in that order."""
    arms: Sequence[str]
    toward: int = 0
    """HIGHER or LOWER if the claim needs this figure to lie on that side of no effect."""
    target: Target | None = None
    """The target in the default world."""
    drawn: Target | None = None
    """The target in drawn worlds."""
    neutral: float | None = None
    """Its value if the treatment did nothing, for a statistic that is no difference or ratio."""

    def __post_init__(self) -> None:
        if self.toward and self.neutral is None and self.statistic not in NO_EFFECT:
            raise AtronError(f"the figure {self.label!r} has a direction, so it needs `neutral`.")

    @property
    def no_effect(self) -> float:
        return NO_EFFECT[self.statistic] if self.neutral is None else self.neutral


@dataclass(frozen=True)
class Experiment:
    claim: str
    trial: Callable[[Case], Arms]
    figures: Sequence[Figure]
    in_drawn_worlds: bool = True
    """False if the claim needs a field of its own."""
