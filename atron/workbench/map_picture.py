"""Pictures of self-organising maps."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from atron.base.errors import AtronError
from atron.base.plain_text import printable
from atron.robot.memory import SOM
from atron.robot.memory.grid import Floats, Grid
from atron.workbench import figures
from atron.workbench.csv_table import Table

MOST_PLANES = 12

_MOST_LABELLED_CELLS = 400


def draw_colours(path: Path, grid: Grid, frames: Mapping[int, Floats]) -> None:
    """The colour map after each number of steps, side by side."""
    with figures.style():
        figure, panels = _panels(grid, len(frames), across=3)
        for axes, (step, colours) in zip(panels, frames.items(), strict=True):
            _paint(axes, grid, colours.reshape(-1, 3).clip(0, 1), f"step {step:,}")
        figures.save(figure, path)


def film_colours(path: Path, grid: Grid, frames: Mapping[int, Floats]) -> None:
    """The same as a moving GIF. A hexagonal map is laid like bricks."""
    side = 2 * max(240 // max(grid.rows, grid.cols), 1)
    pictures = []
    for colours in frames.values():
        cells = (colours.clip(0, 1) * 255).round().astype(np.uint8).repeat(side, axis=1)
        if grid.hexagonal:
            cells = np.pad(cells, ((0, 0), (0, side // 2), (0, 0)), constant_values=255)
            cells[1::2] = np.roll(cells[1::2], side // 2, axis=1)
        pictures.append(Image.fromarray(cells.repeat(side, axis=0)))
    pauses = [90] * (len(pictures) - 1) + [2000]
    try:
        pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=pauses, loop=0)
    except OSError as error:
        raise AtronError(f"cannot write {path}: {error.strerror}.") from None


def draw_table(path: Path, grid: Grid, som: SOM, table: Table, weights: Floats) -> None:
    """The U-matrix, where the rows fell, and the map of each of the first columns."""
    names = table.names[:MOST_PLANES]
    hits = np.bincount(som.labels_, minlength=grid.cells)
    with figures.style():
        figure, panels = _panels(grid, 2 + len(names), across=3 if len(names) < 8 else 4)
        _paint(
            panels[0], grid, som.u_matrix().ravel(), "U-matrix: distance to neighbours", "bone_r"
        )
        _paint(panels[1], grid, hits, "Rows in each cell", "Oranges")
        if table.labels and grid.cells <= _MOST_LABELLED_CELLS:
            _label(panels[1], grid, som.labels_.tolist(), table.labels)
        for column, (axes, name) in enumerate(zip(panels[2:], names, strict=True)):
            _paint(axes, grid, weights[..., column].ravel(), printable(name)[:40], "viridis")
        figures.save(figure, path)


def _panels(grid: Grid, count: int, across: int) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down, tallness = -(-count // across), np.clip(grid.rows * grid.pitch / grid.cols, 0.25, 2)
    figure = Figure(figsize=(4 * across, (3.4 * tallness + 0.4) * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _paint(
    axes: Axes, grid: Grid, values: NDArray[Any], title: str, colormap: str | None = None
) -> None:
    """Show a colour for each cell, or with `colormap` a number."""
    shown: ScalarMappable
    if grid.hexagonal and grid.cells <= 10_000:
        angles = np.arange(6) * np.pi / 3
        corners = np.stack([np.sin(angles), np.cos(angles)], axis=1) / np.sqrt(3)
        cells = list(grid.positions(np.arange(grid.cells))[:, None, ::-1] + corners)
        fill: dict[str, Any] = (
            {"array": values, "cmap": colormap} if colormap else {"facecolors": values}
        )
        shown = PolyCollection(cells, edgecolors="face", linewidths=0.3, **fill)
        axes.add_collection(shown)
        axes.set(xlim=(-0.6, grid.cols + 0.1), ylim=((grid.rows - 1) * grid.pitch + 0.6, -0.6))
        axes.set_aspect("equal")
    else:
        picture = values.reshape(grid.rows, grid.cols, *values.shape[1:])
        shown = axes.imshow(picture, cmap=colormap, interpolation="nearest")
    axes.set_title(title, loc="left")
    axes.set_axis_off()
    if colormap:
        bar = axes.figure.colorbar(shown, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
        bar.ax.spines[:].set_visible(False)


def _label(axes: Axes, grid: Grid, cells: list[int], labels: list[str]) -> None:
    """Write the commonest label of each cell into it."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for cell, label in zip(cells, labels, strict=True):
        counts[cell][label] += 1
    size = min(9, 60 / max(grid.cols, grid.rows / 2))
    halo = [patheffects.withStroke(linewidth=size / 4, foreground="white")]
    for cell, count in counts.items():
        down, across = grid.positions(np.array(cell))
        name = printable(count.most_common(1)[0][0])
        text = name if len(name) <= 6 else f"{name[:4]}…"
        axes.text(across, down, text, size=size, ha="center", va="center", path_effects=halo)
