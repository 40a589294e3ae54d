"""From the trials of an experiment to its figures, their intervals and a verdict."""

from collections.abc import Mapping, Sequence
from typing import Any

from atron.lab.experiments.design import Arms, Figure
from atron.lab.statistics import estimate

Columns = Mapping[str, Mapping[str, Sequence[float]]]  # arm → measure → its value in each case
Finding = dict[str, Any]

DEFAULT, DRAWN = "default world", "drawn worlds"
FEWEST_PAIRS = 6  # Five pairs all fall on one side by chance in 1 of 16 experiments.


def columns(trials: Sequence[Arms]) -> Columns:
    """A case whose trial gave no arms is one to which the claim does not apply."""
    first = next(filter(None, trials), {})
    return {
        arm: {
            measure: [float(trial[arm][measure]) if trial else float("nan") for trial in trials]
            for measure in measures
        }
        for arm, measures in first.items()
    }


def judge(figure: Figure, arms: Columns, where: str = DEFAULT) -> Finding:
    """A target is judged by the value; an effect is shown only if its whole interval says so."""
    measures = [figure.measure] if isinstance(figure.measure, str) else figure.measure
    samples = [arms[arm][measure] for measure in measures for arm in figure.arms]
    value, low, high, pairs = estimate(figure.statistic, *samples)
    target = figure.drawn if where == DRAWN else figure.target
    shown = opposite = None
    if figure.toward:
        above = pairs >= FEWEST_PAIRS and low > figure.no_effect
        below = pairs >= FEWEST_PAIRS and high < figure.no_effect
        shown, opposite = (above, below) if figure.toward > 0 else (below, above)
    return {
        "figure": figure.label,
        "where": where,
        "value": value,
        "interval": [low, high],
        "pairs": pairs,
        "at_least": target and target.least,
        "at_most": target and target.most,
        "target_met": target and target.met_by(value),
        "effect_shown": shown,
        "opposite_shown": opposite,
    }


def outcomes(findings: Sequence[Finding], test: str) -> list[bool]:
    """Of the findings that have this test, `effect_shown` or `target_met`."""
    return [finding[test] for finding in findings if finding[test] is not None]


def verdict(findings: Sequence[Finding]) -> str:
    effects, targets = outcomes(findings, "effect_shown"), outcomes(findings, "target_met")
    if not effects and not targets:
        return "There is no target: the figures are a report."
    if any(f["opposite_shown"] for f in findings):
        word = "Contradicted in part" if any(effects) else "Contradicted"
    elif all(effects + targets):
        word = "Supported"
    else:
        word = "Partly supported" if any(effects or targets) else "Not shown"
    counts = (effects, "effects are clear of the control"), (targets, "targets are met")
    parts = [f"{sum(tests)} of {len(tests)} {text}" for tests, text in counts if tests]
    return f"{word}: {'; '.join(parts)}."
