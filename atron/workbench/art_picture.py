"""Pictures of ART: the tree of a stack, and the searches of ART-3."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from atron.workbench import figures
from atron.workbench.art3_example import WEIGHTS, Case, turns
from atron.workbench.art_report import Branch

MOST_LEAVES = 60

_COLOURS = colormaps["tab10"]


def draw_tree(path: Path, roots: Sequence[Branch], headings: Sequence[str]) -> None:
    """From left to right, with a line for each leaf and a dot's area for its rows."""
    leaves, most = 0, max(root.rows for root in roots)
    with figures.style():
        figure = Figure(layout="constrained")
        axes = figure.add_subplot()

        def draw(branch: Branch, colour: int) -> float:
            """Returns the height at which it stands."""
            nonlocal leaves
            heights = []
            for place, child in enumerate(branch.children):
                if leaves >= MOST_LEAVES:
                    more = f"… and {len(branch.children) - place:,} more"
                    axes.text(child.level, leaves, more, va="center")
                    leaves += 1
                    break
                heights.append(draw(child, colour))
            height = (heights[0] + heights[-1]) / 2 if heights else leaves
            leaves += not heights
            x, ink = branch.level, _COLOURS(colour % 10)
            for end in heights:
                axes.plot([x, x + 0.8, x + 0.8, x + 1], [height, height, end, end], color=ink, lw=1)
            axes.scatter(x, height, 12 + 170 * branch.rows / most, color=ink, zorder=3)
            offset = (9, 3 if heights else -3)
            axes.annotate(branch.caption, (x, height), offset, textcoords="offset points", size=8)
            return height

        for place, root in enumerate(roots):
            if leaves >= MOST_LEAVES:
                axes.text(0, leaves, f"… and {len(roots) - place:,} more", va="center")
                leaves += 1
                break
            draw(root, place)
        axes.set(xlim=(-0.1, len(headings)), ylim=(leaves - 0.3, -1), yticks=[])
        axes.set_xticks(range(len(headings)), headings, ha="left")
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        figure.set_size_inches(3.4 * len(headings), 0.8 + 0.24 * leaves)
        figures.save(figure, path)


def draw_searches(path: Path, cases: Sequence[Case]) -> None:
    """For each case, the winning node over time, and under it the match beside the vigilance."""
    with figures.style():
        figure = Figure(figsize=(12, 7.5), layout="constrained")
        for case, part in zip(cases, figure.subfigures(2, 2).flat, strict=True):
            above, below = part.subplots(2, sharex=True)
            run = case.run()
            for node, start, end in turns(run):
                above.barh(node, end - start, 0.7, start, color=_COLOURS(node - 1))
            nodes = range(1, len(WEIGHTS) + 1)
            above.set(yticks=nodes, ylim=(len(nodes) + 0.6, 0.4), ylabel="winning node")
            above.set_title(case.title, loc="left")
            matches = np.where(run.matches > 0, run.matches, np.nan)
            below.plot(run.times, matches, color="black", lw=1, label="match")
            below.step(run.times, case.vigilances, "--", color="grey", lw=1, label="vigilance")
            below.plot(run.times[run.resets], matches[run.resets], "r.", label="reset")
            below.set(xlim=(0, run.times[-1]), ylim=(0.86, 1.005), xlabel="time")
            below.legend(loc="lower right", ncols=3, frameon=False)
        figures.save(figure, path)
