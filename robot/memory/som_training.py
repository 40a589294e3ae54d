"""How a map starts, and the two ways in which it learns: row by row, or from all rows at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from atron.base.jit import kernel
from atron.robot.memory import kohonen
from atron.robot.memory.grid import Cells, Floats, Grid
from atron.robot.memory.som_matching import Sieve

_STEPS_AT_ONCE = 2**14
# The radius shrinks during this share of the training; the rest lets the cells settle.
_ORDERING = 2 / 3


@dataclass(frozen=True)
class Schedule:
    """Rate and radius as progress goes from 0 to 1. Beyond 1 both stay at their final values."""

    rate: float
    final_rate: float
    radius: float
    final_radius: float

    def rates(self, progress: Floats) -> Floats:
        return self.rate + (self.final_rate - self.rate) * np.minimum(progress, 1.0)

    def radii(self, progress: Floats) -> Floats:
        ordered = np.minimum(progress / _ORDERING, 1.0)
        # At a hundredth of a cell the winner already learns alone.
        radii: Floats = np.maximum(self.radius ** (1 - ordered) * self.final_radius**ordered, 0.01)
        return radii


def principal_sheet(grid: Grid, rows: Floats, chance: np.random.Generator) -> Floats:
    """Planes that lie flat along the data's two widest directions, so the map starts ordered."""
    sample = rows if len(rows) <= 1000 else rows[chance.choice(len(rows), 1000, replace=False)]
    mean = sample.mean(axis=0)
    scale = np.abs(sample - mean).max() or 1.0
    centred = (sample - mean) / scale
    # A few rounds of subspace iteration: no features × features table, and exactness is no use.
    basis = chance.standard_normal((rows.shape[1], 6))
    for _ in range(4):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    scores = centred @ basis
    variances, turns = np.linalg.eigh(scores.T @ scores / len(sample))
    axes = (basis @ turns * scale * np.sqrt(np.abs(variances)))[:, ::-1][:, :2]

    places = grid.positions(np.arange(grid.cells))
    places = places[:, np.argsort(-np.ptp(places, axis=0), kind="stable")]
    places = (places - places.mean(axis=0)) / np.maximum(places.std(axis=0), 0.25)
    planes: Floats = mean[:, None] + axes @ places.T[: axes.shape[1]]
    return planes


def shuffled(rows: int, steps: int, chance: np.random.Generator) -> Iterator[Cells]:
    """`steps` row numbers, in pieces: each row once in a random order, and so on again."""
    while steps > 0:
        passes = -(-min(steps, _STEPS_AT_ONCE) // rows)
        order = chance.permuted(np.tile(np.arange(rows), (passes, 1)), axis=1).ravel()[:steps]
        steps -= len(order)
        yield from np.split(order, range(_STEPS_AT_ONCE, len(order), _STEPS_AT_ONCE))


@kernel
def online(
    planes: Floats,
    rows: Floats,
    order: Cells,
    rates: Floats,
    radii: Floats,
    cols: int,
    hexagonal: bool,
) -> None:
    """Present the rows in `order`, with a Gaussian neighbourhood."""
    scratch = np.empty(planes.shape[1])
    for step in range(len(order)):
        x = rows[order[step]]
        winner = kohonen.nearest(planes, x, scratch)
        kohonen.update(planes, x, cols, winner, rates[step], radii[step], hexagonal, scratch)


@kernel
def online_box(
    planes: Floats, rows: Floats, order: Cells, rates: Floats, cols: int, shift: float
) -> None:
    """Present the rows in `order`; the winner and each cell that touches it learn alike."""
    scratch = np.empty(planes.shape[1])
    for step in range(len(order)):
        x = rows[order[step]]
        row, col = divmod(kohonen.nearest(planes, x, scratch), cols)
        first, last = max(row - 1, 0) * cols, min((row + 2) * cols, len(scratch))
        for cell in range(first, last):
            across = cell % cols - col + shift * (cell // cols % 2 - row % 2)
            scratch[cell] = rates[step] if abs(across) <= 1 else 0.0
        kohonen.mix(planes, x, scratch, first, last)


def batch(planes: Floats, rows: Floats, grid: Grid, radii: list[float | None]) -> Cells:
    """For each radius, set each cell to the mean of the rows won by its neighbourhood.

    Returns the cell of each row on the finished map.
    """
    sieve = Sieve(rows, planes)
    for radius in radii:
        sums = np.zeros((grid.cells, rows.shape[1] + 1))
        _gather(rows, sieve.winners(planes), sums)
        sums = grid.spread(sums, radius).T
        np.divide(sums[:-1], sums[-1], out=planes, where=sums[-1] > 0)
    return sieve.winners(planes)


@kernel
def _gather(rows: Floats, winners: Cells, sums: Floats) -> None:
    """Add up the rows that each cell has won, and count them in the last column."""
    for row in range(len(rows)):
        total = sums[winners[row]]
        for i in range(rows.shape[1]):
            total[i] += rows[row, i]
        total[-1] += 1
