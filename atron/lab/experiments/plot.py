"""An experiment's plot: a panel for each measure, with the arms down its side."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from atron.lab.experiments.findings import DEFAULT, DRAWN, Columns
from atron.lab.statistics import interval

COLUMNS = 3
WIDE_RANGE = 30  # means that differ by more than this factor get a logarithmic axis

Panel = dict[str, dict[str, Sequence[float]]]  # arm → group → values


def plot_result(result: Mapping[str, Any]) -> bytes:
    """A PNG of what `experiment` returned."""
    return plot_arms(result["claim"], {DEFAULT: result["arms"], DRAWN: result["drawn_arms"]})


def plot_arms(title: str, groups: Mapping[str, Columns]) -> bytes:
    """Each group of cases has its own colour."""
    panels: dict[str, Panel] = defaultdict(lambda: defaultdict(dict))
    for group, arms in groups.items():
        for arm, measures in arms.items():
            for measure, values in measures.items():
                panels[measure][arm][group] = values
    colours = {group: f"C{number}" for number, group in enumerate(groups) if groups[group]}
    columns = max(1, min(len(panels), COLUMNS)) if len(panels) != COLUMNS + 1 else 2
    arms_down = [len(panel) for panel in panels.values()] or [0]
    heights = [
        0.9 + 0.32 * max(arms_down[n : n + columns]) for n in range(0, len(arms_down), columns)
    ]
    width = max(6.5, 4 * columns)
    figure = Figure((width, 1.1 + sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    for number, (measure, panel) in enumerate(panels.items()):
        _draw(figure.add_subplot(grid[number]), measure, panel, colours)
    how = "A dot for each run, and the mean with its 95% interval"
    heading = f"{textwrap.fill(title, int(12 * width))}\n{how}"
    figure.suptitle(heading, fontsize="medium", parse_math=False)
    keys = [Line2D([], [], marker="o", color=colour) for colour in colours.values()]
    if any(colours):
        figure.legend(keys, list(colours), loc="outside lower center", ncols=2, frameon=False)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return png.getvalue()


def _draw(axes: Axes, measure: str, panel: Panel, colours: Mapping[str, str]) -> None:
    means, lowest = [], np.inf
    for row, groups in enumerate(panel.values()):
        for place, (group, values) in enumerate(groups.items()):
            known = np.array(values, float)
            if (known := known[np.isfinite(known)]).size:
                means.append(known.mean())
                lowest = min(lowest, known.min())
                y, colour = row + 0.4 * (place - (len(groups) - 1) / 2), colours[group]
                spread = y + np.linspace(-0.13, 0.13, known.size)
                axes.plot(known, spread, ".", color=colour, alpha=0.35, markeredgewidth=0)
                axes.plot(interval(np.mean, known), [y, y], color="black", linewidth=1.6)
                axes.plot(means[-1], y, "o", color=colour, markeredgecolor="black", markersize=5)
    if means and lowest > 0 and WIDE_RANGE * min(means) < max(means):
        axes.set_xscale("log")
    axes.set_yticks(range(len(panel)), list(panel), parse_math=False)
    axes.set_xlabel(measure, parse_math=False)
    axes.set_ylim(len(panel) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
