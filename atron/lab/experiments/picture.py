"""An experiment's plot: a panel for each measure, with the arms down its side."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from atron.lab.statistics import interval

COLUMNS = 3
WIDE_RANGE = 30  # means that differ by more than this factor get a logarithmic axis


def picture(result: Mapping[str, Any]) -> bytes:
    """A PNG of what `experiment` returned."""
    panels: dict[str, dict[str, Sequence[float]]] = {}
    for arm, measures in result["arms"].items():
        for measure, values in measures.items():
            panels.setdefault(measure, {})[arm] = values
    columns = min(len(panels), COLUMNS) if len(panels) != COLUMNS + 1 else 2
    rows = -(-len(panels) // columns)
    height = 0.9 + 0.26 * max(map(len, panels.values()))
    figure = Figure((max(6.5, 4 * columns), 0.8 + rows * height), layout="constrained")
    for number, (measure, arms) in enumerate(panels.items(), 1):
        _panel(figure.add_subplot(rows, columns, number), measure, arms)
    how = f"Each of {len(result['seeds'])} seeds, and the mean with its 95% interval"
    figure.suptitle(f"{result['claim']}\n{how}", fontsize="medium")
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return png.getvalue()


def _panel(axes: Axes, measure: str, arms: Mapping[str, Sequence[float]]) -> None:
    means, lowest = [], np.inf
    for row, values in enumerate(arms.values()):
        known = np.array(values)[np.isfinite(values)]
        if known.size:
            means.append(known.mean())
            lowest = min(lowest, known.min())
            rows = row + np.linspace(-0.2, 0.2, known.size)
            axes.plot(known, rows, ".", color="C0", alpha=0.35, markeredgewidth=0)
            axes.plot(interval(np.mean, known), [row, row], color="black", linewidth=1.8)
            axes.plot(means[-1], row, "o", color="black", markersize=4)
    if means and lowest > 0 and WIDE_RANGE * min(means) < max(means):
        axes.set_xscale("log")
    axes.set_yticks(range(len(arms)), list(arms))
    axes.set(xlabel=measure, ylim=(len(arms) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
