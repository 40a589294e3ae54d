"""What an experiment is: one trial for each seed, and the figures drawn from all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

# What one seed gave: arm (the treatment, or a control) → measure → value, NaN if there is none.
Trial = Mapping[str, Mapping[str, float]]
Statistic = Callable[..., float]


def mean(values: np.ndarray) -> float:
    return float(np.nanmean(values))


def median(values: np.ndarray) -> float:
    return float(np.nanmedian(values))


def difference(treatment: np.ndarray, control: np.ndarray) -> float:
    return mean(treatment - control)


def ratio(treatment: np.ndarray, control: np.ndarray) -> float:
    """The ratio of the means, over the seeds that gave both."""
    both = ~np.isnan(treatment + control)
    return float(np.divide(treatment[both].sum(), control[both].sum()))


@dataclass(frozen=True)
class Figure:
    """A statistic of one measure in some arms. With no bound it is only reported."""

    label: str
    statistic: Statistic
    measure: str | Sequence[str]  # of several, the statistic gets each in every arm, in that order
    arms: Sequence[str]
    least: float | None = None
    most: float | None = None
    no_effect: float | None = None
    """Its value if the treatment did nothing. The interval must then lie `toward` of this."""
    toward: int = 1


def compare(
    label: str,
    measure: str,
    treatment: str,
    control: str,
    *,
    toward: int,
    by: Statistic = ratio,
    least: float | None = None,
    most: float | None = None,
) -> Figure:
    """An effect: the treatment should raise (`toward` +1) or lower (-1) the measure."""
    no_effect = 1.0 if by is ratio else 0.0
    return Figure(label, by, measure, (treatment, control), least, most, no_effect, toward)


@dataclass(frozen=True)
class Experiment:
    claim: str
    trial: Callable[[int, int], Trial]  # of the seed and the ticks
    figures: Sequence[Figure]
