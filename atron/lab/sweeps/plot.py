"""A sweep's picture: a panel for each measure, over time or over the first varied key."""

import io
import re
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from atron.base.plain_text import masked
from atron.lab.sweeps.plan import shown
from atron.lab.sweeps.tables import per_sample
from atron.monitor.measures.catalog import MEASURES

COLOURS, DASHES, MARKERS = 10, ("-", "--", ":", "-."), "os^D"
MOST_NAMED = COLOURS * len(DASHES)  # lines that can be told apart
LEGEND_ROWS = 12
MOST_TICKS = 12
LABEL_WIDTH, LABEL_LINES = 28, 3


def plot(
    table: pl.DataFrame, summary: pl.DataFrame, keys: Sequence[str], measures: Sequence[str]
) -> bytes:
    """A PNG of each mean with its interval. Without `tick`, each sample is a faint dot."""
    over_time = "tick" in table.columns
    across, *others = ["tick", *keys] if over_time else keys or ["ticks"]
    summary = summary if across in summary else summary.with_columns(table[across].head(1))
    samples = per_sample(table, measures, by=[across, *others])
    lines = [part.partition_by(others) if others else [part] for part in (samples, summary)]
    names = {key: labels(table[key].unique(maintain_order=True).to_list()) for key in keys}
    legend = [", ".join(names[key][line[key][0]] for key in others) for line in lines[1]]
    with (
        mpl.rc_context({"text.parse_math": False, "axes.spines.top": False}),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # of missing glyphs
    ):
        columns = 2 if len(measures) == 4 else min(len(measures), 3)
        rows = -(-len(measures) // columns)
        figure = Figure((max(6.5, 4.8 * columns), 0.6 + 3.6 * rows), layout="constrained")
        for number, name in enumerate(measures, 1):
            axes = figure.add_subplot(rows, columns, number)
            if over_time:
                _curves(axes, lines[1], name)
            else:
                _points(axes, lines[0], lines[1], across, names.get(across), name)
            _finish(axes, across, name)
        title = f"Mean of {_samples(table)}, with 95% bootstrap interval"
        if len(legend) > MOST_NAMED:
            title += f"; summary.csv names the {len(legend)} lines"
        elif len(legend) > 1:
            _add_legend(figure, legend, ",\n".join(map(_wrapped, others)))
        figure.suptitle(title, fontsize="medium")
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=130)
    return picture.getvalue()


def labels(values: Sequence[Any]) -> dict[Any, str]:
    """Short texts that differ from each other. Long ones lose the start and end that all share."""
    texts = [masked(shown(value)) for value in values]
    if len(texts) > 1 and max(map(len, texts)) > LABEL_WIDTH:
        words = [re.findall(r'\w+|[^"]', text) for text in texts]
        start = _shared(words)
        words = [each[start:] for each in words]
        end = _shared([each[::-1] for each in words])
        texts = ["…" * (start > 0) + "".join(w[: len(w) - end]) + "…" * (end > 0) for w in words]
    if len({*map(_wrapped, texts)}) < len(texts):
        texts = [f"{number}: {text}" for number, text in enumerate(texts, 1)]
    return dict(zip(values, map(_wrapped, texts), strict=True))


def _shared(texts: list[list[str]]) -> int:
    """The number of words that all begin with; each keeps one at least."""
    alike = [len(set(words)) == 1 for words in zip(*texts, strict=False)]
    return [*alike[:-1], False].index(False)


def _wrapped(text: str) -> str:
    return textwrap.fill(masked(text), LABEL_WIDTH, max_lines=LABEL_LINES, placeholder="…")


def _samples(table: pl.DataFrame) -> str:
    seeds = table["seed"].n_unique()
    text = f"{seeds} seed{'s' * (seeds > 1)}"
    return f"{table['world'].n_unique()} worlds, {text} in each" if "world" in table else text


def _style(index: int) -> dict[str, Any]:
    return {"color": f"C{index % COLOURS}", "linestyle": DASHES[index // COLOURS % len(DASHES)]}


def _curves(axes: Axes, lines: list[pl.DataFrame], name: str) -> None:
    for index, line in enumerate(lines):
        ticks, mean, low, high = line["tick", name, f"{name}_low", f"{name}_high"].to_numpy().T
        axes.plot(ticks, mean, marker="." if len(ticks) <= 2 * MOST_TICKS else "", **_style(index))
        axes.fill_between(ticks, low, high, color=_style(index)["color"], alpha=0.18, linewidth=0)
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", nbins=5)


def _points(
    axes: Axes,
    samples: list[pl.DataFrame],
    lines: list[pl.DataFrame],
    across: str,
    names: dict[Any, str] | None,
    name: str,
) -> None:
    names = names or labels(lines[0][across].to_list())
    numeric = lines[0][across].dtype.is_numeric() and len(names) > 1 and None not in names
    spots = _spots(np.array(list(names), float)) if numeric else np.arange(len(names))
    places = dict(zip(names, spots, strict=True))
    gap = np.diff(np.sort(spots)).min() if len(names) > 1 else 1
    for index, (dots, line) in enumerate(zip(samples, lines, strict=True)):
        # Side by side, so that intervals do not hide each other.
        shift = 0.25 * gap * ((index + 0.5) / len(lines) - 0.5)
        style: dict[str, Any] = _style(index) | ({} if numeric else {"linestyle": ""})
        xs = np.array([places[level] for level in dots[across]]) + shift
        axes.scatter(xs, dots[name].to_numpy(), 12, style["color"], alpha=0.25, linewidths=0)
        line = line.sort(across) if numeric else line
        xs = np.array([places[level] for level in line[across]]) + shift
        mean, low, high = line[name, f"{name}_low", f"{name}_high"].to_numpy().T
        axes.vlines(xs, low, high, color=style["color"], linewidth=1.8)
        axes.plot(xs, mean, marker=MARKERS[index // COLOURS % len(MARKERS)], **style)
    if not numeric or _are_even(spots):
        step = -(-len(names) // (2 * MOST_TICKS))
        texts = list(names.values())[::step]
        crowded = len(texts) * max(map(_width, texts)) > 44
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(spots[::step], texts, **slant if crowded else {})
    if not numeric:
        axes.set_xlim(-0.5, len(names) - 0.5)


def _spots(levels: np.ndarray) -> np.ndarray:
    """Values such as 4, 8, 16 and 128 are spaced by their logarithms."""
    spread = levels.min() > 0 and not _are_even(levels) and _are_even(np.log(levels))
    return np.log(levels) if spread else levels


def _are_even(spots: np.ndarray) -> bool:
    """Whether each has room for a label of its own."""
    return len(spots) <= MOST_TICKS and bool(np.diff(np.sort(spots)).min() >= np.ptp(spots) / 12)


def _finish(axes: Axes, across: str, name: str) -> None:
    axes.set(xlabel=_wrapped(across), ylabel=_wrapped(name))
    if name in MEASURES and (scale := MEASURES[name].scale):
        axes.set_ylim(scale[0] - 0.03, scale[1] + 0.03)
    axes.spines["right"].set_visible(False)
    axes.grid(axis="y", alpha=0.3)


def _add_legend(figure: Figure, texts: list[str], title: str) -> None:
    """The figure grows by the legend's size, so that the panels keep theirs."""
    columns = -(-len(texts) // LEGEND_ROWS)
    lines = list(figure.axes[0].lines)
    legend = figure.legend(
        lines, texts, title=title, loc="outside right center", frameon=False, ncols=columns
    )
    box = legend.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
    width, height = figure.get_size_inches()
    figure.set_size_inches(width + box.width, max(height, box.height + 0.8))


def _width(text: str) -> int:
    return max(map(len, text.split("\n")))
