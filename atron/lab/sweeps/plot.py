"""A sweep's picture: a panel for each measure, the first key across, a colour for all others."""

import io
import warnings
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from atron.lab.sweeps.runs import shown

MOST_NAMED = 12  # lines in the legend
MOST_TICKS = 12
LONGEST_LABEL = 40


def plot(
    table: pl.DataFrame, summary: pl.DataFrame, keys: Sequence[str], measures: Sequence[str]
) -> bytes:
    """A PNG: each run is a faint dot, and each mean a solid one with its interval."""
    with (
        mpl.rc_context({"text.parse_math": False, "axes.spines.top": False}),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # of missing glyphs
    ):
        columns = min(len(measures), 3)
        rows = -(-len(measures) // columns)
        figure = Figure((max(6.5, 4.8 * columns), 0.6 + 3.6 * rows), layout="constrained")
        for number, name in enumerate(measures, 1):
            _panel(figure.add_subplot(rows, columns, number), table, summary, keys, name)
        lines, labels = figure.axes[0].get_legend_handles_labels()
        if 1 < len(lines) <= MOST_NAMED:
            title = ", ".join(keys[1:])
            figure.legend(lines, labels, title=title, loc="outside right center", frameon=False)
        seeds = table["seed"].n_unique()
        figure.suptitle(f"Mean of {seeds} seeds, with 95% bootstrap interval", fontsize="medium")
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=130)
    return picture.getvalue()


def _panel(
    axes: Axes, table: pl.DataFrame, summary: pl.DataFrame, keys: Sequence[str], name: str
) -> None:
    across, *others = keys or ["ticks"]
    levels = table[across].unique(maintain_order=True).to_list()
    numeric = table[across].dtype.is_numeric() and len(levels) > 1
    places = {level: level if numeric else index for index, level in enumerate(levels)}
    spots = np.sort(list(places.values()))
    gap = np.diff(spots).min() if len(levels) > 1 else 1
    groups = [frame.partition_by(others) if others else [frame] for frame in (table, summary)]
    for index, (runs, means) in enumerate(zip(*groups, strict=True)):
        # Side by side, so that intervals do not hide each other.
        shift = 0.25 * gap * ((index + 0.5) / len(groups[0]) - 0.5)
        colour = f"C{index}"
        xs = np.array([places[level] for level in runs[across]]) + shift
        axes.plot(xs, runs[name].to_numpy(), ".", color=colour, alpha=0.25, markeredgewidth=0)
        means = means.sort(across) if numeric else means
        xs = np.array([places[level] for level in (means[across] if keys else levels)]) + shift
        low, high = means[f"{name}_low"].to_numpy(), means[f"{name}_high"].to_numpy()
        axes.vlines(xs, low, high, color=colour, linewidth=1.8)
        label = " " + ", ".join(_label(means[key][0]) for key in others)  # "_" would hide it
        axes.plot(xs, means[name].to_numpy(), "o-" if numeric else "o", color=colour, label=label)
    if not numeric:
        labels = [_label(level) for level in levels]
        slant = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > LONGEST_LABEL else {}
        axes.set_xticks(spots, labels, **slant)  # type: ignore[arg-type]
        axes.set_xlim(-0.5, len(levels) - 0.5)
    elif len(levels) <= MOST_TICKS and gap >= np.ptp(spots) / 16:
        axes.set_xticks(spots)
    axes.set(xlabel=across, ylabel=name)
    axes.spines["right"].set_visible(False)
    axes.grid(axis="y", alpha=0.3)


def _label(value: object) -> str:
    text = shown(value)
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"
