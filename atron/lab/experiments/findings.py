"""From the trials of an experiment to its figures, their intervals and a verdict."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from atron.lab.experiments.design import Figure, Trial
from atron.lab.statistics import interval


def columns(trials: Sequence[Trial]) -> dict[str, dict[str, list[float]]]:
    """arm → measure → its value for each seed."""
    return {
        arm: {measure: [float(trial[arm][measure]) for trial in trials] for measure in measures}
        for arm, measures in trials[0].items()
    }


def judge(figure: Figure, arms: Mapping[str, Mapping[str, Sequence[float]]]) -> dict[str, Any]:
    """A target is judged by the value; an effect is shown only if its whole interval says so."""
    measures = [figure.measure] if isinstance(figure.measure, str) else figure.measure
    samples = [np.array(arms[arm][measure]) for measure in measures for arm in figure.arms]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        value = float(figure.statistic(*samples))
    low, high = interval(figure.statistic, *samples)
    met = shown = None
    if figure.least is not None or figure.most is not None:
        least = -math.inf if figure.least is None else figure.least
        met = least <= value <= (math.inf if figure.most is None else figure.most)
    if figure.no_effect is not None:
        shown = low > figure.no_effect if figure.toward > 0 else high < figure.no_effect
    return {
        "figure": figure.label,
        "value": value,
        "interval": [low, high],
        "at_least": figure.least,
        "at_most": figure.most,
        "target_met": met,
        "effect_shown": shown,
    }


def verdict(findings: Sequence[Mapping[str, Any]]) -> str:
    effects = [f["effect_shown"] for f in findings if f["effect_shown"] is not None]
    targets = [f["target_met"] for f in findings if f["target_met"] is not None]
    if not effects:
        return "There is no target: the figures are a report."
    support = "Supported" if all(effects) else "Partly supported" if any(effects) else "Not shown"
    met = f"; {sum(targets)} of {len(targets)} targets are met" if targets else ""
    return f"{support}: {sum(effects)} of {len(effects)} effects are clear of the control{met}."
