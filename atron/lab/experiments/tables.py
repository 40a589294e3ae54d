"""An experiment's figures as rows of text, for the terminal and for a page of results."""

import math
from collections.abc import Mapping
from typing import Any

from atron.lab.experiments.findings import DEFAULT, DRAWN, Finding

HEADINGS = "value [95% interval]", "target", "effect"


def cells(finding: Finding, result: Mapping[str, Any]) -> tuple[str, str, str]:
    """One for each of HEADINGS. A figure that not every run gave says how many did."""
    low, high = map(number, finding["interval"])
    value = number(finding["value"]) + (f" [{low}, {high}]" if low != "-" else "")
    runs = len(result["worlds" if finding["where"] == DRAWN else "seeds"])
    value += f" of {finding['pairs']} runs" if finding["pairs"] < runs else ""
    bounds = ("≥", finding["at_least"]), ("≤", finding["at_most"])
    target = "".join(f"{sign} {bound:.2g} " for sign, bound in bounds if bound is not None)
    if finding["at_least"] == finding["at_most"] is not None:
        target = f"= {finding['at_most']:.2g} "
    target += {True: "met", False: "missed", None: ""}[finding["target_met"]]
    effect = {True: "shown", False: "not shown", None: ""}[finding["effect_shown"]]
    return value, target, "opposite shown" if finding["opposite_shown"] else effect


def by_place(result: Mapping[str, Any]) -> dict[str, list[Finding]]:
    return {
        where: findings
        for where in (DEFAULT, DRAWN)
        if (findings := [f for f in result["figures"] if f["where"] == where])
    }


def size(result: Mapping[str, Any]) -> str:
    """Which runs were made, as a sentence."""
    spans = ("seeds", result["seeds"]), ("worlds", result["worlds"])
    parts = [f"{noun} {cases[0]} to {cases[-1]}" for noun, cases in spans if cases]
    parts += [f"{key}={value}" for key, value in result["settings"].items()]
    return f"Runs of {result['ticks']:,} ticks; {'; '.join(parts)}."


def number(value: float | None) -> str:
    """JSON holds null for NaN."""
    if value is None or math.isnan(value):
        return "-"
    return (
        f"{value:.3f}"
        if abs(value) < 10
        else f"{value:.1f}"
        if abs(value) < 1e3
        else f"{value:.0f}"
    )
