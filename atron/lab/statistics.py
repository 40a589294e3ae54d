"""Statistics of paired runs, and their intervals.

Each statistic reduces the last axis, so that all resamples are computed in one call.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000
MOST_AT_ONCE = 2_000_000  # resampled values; it bounds the memory, whatever the number of seeds

Statistic = Callable[..., Any]  # of arrays and `axis`, like numpy.mean


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    pairs: int  # the runs that gave every sample


def difference(treatment: np.ndarray, control: np.ndarray, axis: int = -1) -> Any:
    return (treatment - control).mean(axis)


def ratio(treatment: np.ndarray, control: np.ndarray, axis: int = -1) -> Any:
    """The ratio of the means."""
    return treatment.mean(axis) / control.mean(axis)


def geometric(treatment: np.ndarray, control: np.ndarray, axis: int = -1) -> Any:
    """The geometric mean of the pairs' ratios, in which a harsh world counts as a mild one does."""
    return np.exp(np.log(treatment / control).mean(axis))


NO_EFFECT: dict[Statistic, float] = {difference: 0.0, ratio: 1.0, geometric: 1.0}


def share_higher(treatment: np.ndarray, control: np.ndarray, axis: int = -1) -> Any:
    return (treatment > control).mean(axis)


def estimate(statistic: Statistic, *samples: ArrayLike) -> Estimate:
    """The statistic and its interval, over the runs in which no sample is NaN."""
    table = np.array(samples, float)
    table = table[:, ~np.isnan(table).any(axis=0)]
    if not table.size:
        return Estimate(np.nan, np.nan, np.nan, 0)
    with np.errstate(all="ignore"):
        value = float(statistic(*table, axis=-1))
    return Estimate(value, *interval(statistic, *table), table.shape[1])


def interval(statistic: Statistic, *samples: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the statistic; NaN for a single seed.

    Each sample holds one value per seed. Seeds are drawn whole, so paired samples stay paired.
    """
    table = np.array(samples, float)
    seeds = table.shape[1]
    if seeds < 2:
        return np.nan, np.nan
    random, batch = np.random.default_rng(0), max(1, MOST_AT_ONCE // seeds)
    batches = []
    for done in range(0, RESAMPLES, batch):
        draws = random.integers(seeds, size=(min(batch, RESAMPLES - done), seeds))
        with np.errstate(all="ignore"):
            batches.append(statistic(*table[:, draws], axis=-1))
    values = np.concatenate(batches)
    values = values[~np.isnan(values)]
    if not values.size:
        return np.nan, np.nan
    low, high = np.quantile(values, [0.025, 0.975], method="nearest")
    return float(low), float(high)
