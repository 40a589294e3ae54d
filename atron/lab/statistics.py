"""Intervals for figures that are measured over seeds."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000


def interval(statistic: Callable[..., ArrayLike], *samples: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of `statistic(*samples)`; NaN for a single seed.

    Each sample holds one value per seed. Seeds are drawn whole, so paired samples stay paired.
    """
    arrays = [np.asarray(sample, float) for sample in samples]
    seeds = len(arrays[0])
    if seeds < 2:
        return np.nan, np.nan
    draws = np.random.default_rng(0).integers(seeds, size=(RESAMPLES, seeds))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        values = np.array([statistic(*(array[draw] for array in arrays)) for draw in draws])
        low, high = np.nanquantile(values.astype(float), [0.025, 0.975], method="nearest")
    return float(low), float(high)
