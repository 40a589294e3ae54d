"""Pictures of ART: the tree of a stack, and the searches of ART-3."""

from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from atron.workbench import figures
from atron.workbench.art3_example import WEIGHTS, Case, turns
from atron.workbench.art_report import Branch

MOST_LINES = 70

_COLOURS = colormaps["tab10"]


def draw_tree(path: Path, roots: Sequence[Branch], headings: Sequence[str]) -> None:
    """From left to right, with a line for each leaf and a dot's area for its rows.

    Of a large tree it shows the largest categories under each parent.
    """
    shown = next((n for n in range(MOST_LINES, 1, -1) if _lines(roots, n) <= MOST_LINES), 1)
    leaves, most = 0, max(root.rows for root in roots)
    with figures.style():
        figure = Figure(layout="constrained")
        axes = figure.add_subplot()

        def draw(siblings: Sequence[Branch], colour: int | None) -> list[float]:
            """Returns the heights at which they stand."""
            nonlocal leaves
            heights = []
            for place, branch in enumerate(_largest(siblings, shown)):
                own = place % 10 if colour is None else colour
                ends, x, ink = draw(branch.children, own), branch.level, _COLOURS(own)
                heights.append(y := (ends[0] + ends[-1]) / 2 if ends else leaves)
                leaves += not ends
                for end in ends:
                    axes.plot([x, x + 0.8, x + 0.8, x + 1], [y, y, end, end], color=ink, lw=1)
                axes.scatter(x, y, 12 + 170 * branch.rows / most, color=ink, zorder=3)
                offset = (9, 3 if ends else -3)
                axes.annotate(branch.caption, (x, y), offset, textcoords="offset points", size=8)
            if len(siblings) > shown:
                rest = f"… and {len(siblings) - shown:,} smaller"
                axes.text(siblings[0].level, leaves, rest, va="center", size=8, color="grey")
                leaves += 1
            return heights

        draw(roots, None)
        axes.set(xlim=(-0.1, len(headings)), ylim=(leaves - 0.3, -1), yticks=[])
        axes.set_xticks(range(len(headings)), headings, ha="left")
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        figure.set_size_inches(3.4 * len(headings), 0.8 + 0.24 * leaves)
        figures.save(figure, path)


def _largest(siblings: Sequence[Branch], count: int) -> list[Branch]:
    return sorted(nlargest(count, siblings, key=lambda branch: branch.rows))


def _lines(siblings: Sequence[Branch], shown: int) -> int:
    lines = sum(_lines(branch.children, shown) or 1 for branch in _largest(siblings, shown))
    return lines + (len(siblings) > shown)


def draw_searches(path: Path, cases: Sequence[Case]) -> None:
    """For each case, the winning node over time, and under it the match beside the vigilance."""
    with figures.style():
        figure = Figure(figsize=(12, 7.5), layout="constrained")
        for case, part in zip(cases, np.ravel(np.asarray(figure.subfigures(2, 2))), strict=True):
            above, below = part.subplots(2, sharex=True)
            run = case.run()
            for node, start, end in turns(run):
                above.barh(node, end - start, 0.7, start, color=_COLOURS(node - 1))
            nodes = range(1, len(WEIGHTS) + 1)
            above.set(yticks=nodes, ylim=(len(nodes) + 0.6, 0.4), ylabel="winning node")
            above.set_title(case.title, loc="left")
            matches = np.where(run.matches > 0, run.matches, np.nan)
            below.plot(run.times, matches, color="black", lw=1, label="match")
            below.plot(run.times, case.vigilances, "--", color="grey", lw=1, label="vigilance")
            below.plot(run.times[run.resets], matches[run.resets], "r.", label="reset")
            below.set(xlim=(0, run.times[-1]), ylim=(0.86, 1.005), xlabel="time")
            below.legend(loc="lower right", ncols=3, frameon=False)
        figures.save(figure, path)
