"""Finding the nearest cell for many rows, in memory that does not grow with rows × cells."""

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel
from atron.robot.memory import kohonen
from atron.robot.memory.grid import Cells, Floats

# Rows × cells in one piece of work, few enough to stay in the cache.
_PIECE = 2**17
# For fewer rows, setting up a sieve takes longer than it saves.
_WORTH_A_SIEVE = 200


def winners(planes: Floats, rows: Floats) -> Cells:
    if len(rows) >= _WORTH_A_SIEVE:
        return Sieve(rows, planes).winners(planes)
    cells = np.empty(len(rows), np.int64)
    _one_by_one(planes, rows, cells)
    return cells


class Sieve:
    """Gives the answers of `kohonen.nearest` at the speed of a single-precision matrix product.

    The nearest cell has the least |w|²/2 - x·w. Where rounding could hide which cell that is,
    the row goes to the exact rule.
    """

    def __init__(self, rows: Floats, planes: Floats) -> None:
        self._rows = rows
        self._centre = planes.mean(axis=1)
        self._scale = max(rows.max(), planes.max()) - min(rows.min(), planes.min()) or 1.0
        self._rounded = np.ones((len(rows), rows.shape[1] + 1), np.float32)
        self._rounded[:, :-1] = (rows - self._centre) / self._scale
        self._lengths = np.sqrt(np.einsum("rd,rd->r", self._rounded[:, :-1], self._rounded[:, :-1]))

    def winners(self, planes: Floats) -> Cells:
        table = np.empty((len(planes) + 1, planes.shape[1]), np.float32)
        table[:-1] = (self._centre[:, None] - planes) / self._scale
        table[-1] = np.einsum("dc,dc->c", table[:-1], table[:-1]) / 2
        # The usual bound on the error of a dot product, for the winner's cost and a rival's.
        longest = np.sqrt(2 * table[-1].max())
        doubts = (len(table) + 2) * 2.0**-23 * longest * (self._lengths + longest) + 1e-30

        piece = max(_PIECE // planes.shape[1], 32)
        costs = np.empty((min(piece, len(doubts)), planes.shape[1]), np.float32)
        cells = np.empty(len(doubts), np.int64)
        for start in range(0, len(cells), piece):
            part = slice(start, start + piece)
            cost = np.matmul(self._rounded[part], table, out=costs[: len(cells[part])])
            cost.argmin(axis=1, out=cells[part])
            _confirm(planes, self._rows[part], cells[part], cost, doubts[part])
        return cells


@kernel
def _one_by_one(planes: Floats, rows: Floats, cells: Cells) -> None:
    distances = np.empty(planes.shape[1])
    for row in range(len(rows)):
        cells[row] = kohonen.nearest(planes, rows[row], distances)


@kernel
def _confirm(
    planes: Floats,
    rows: Floats,
    cells: Cells,
    costs: NDArray[np.float32],
    doubts: NDArray[np.float32],
) -> None:
    distances = np.empty(planes.shape[1])
    for row in range(len(rows)):
        bar, contenders = costs[row, cells[row]] + doubts[row], np.int32(0)
        for cell in range(len(distances)):
            contenders = np.int32(contenders + np.int32(costs[row, cell] <= bar))
        if contenders != 1:
            cells[row] = kohonen.nearest(planes, rows[row], distances)


@kernel
def best_two(planes: Floats, rows: Floats, firsts: Cells, seconds: Cells) -> None:
    """Each row's nearest cell and its next nearest; on a map of one cell, that cell twice."""
    distances = np.empty(planes.shape[1])
    for row in range(len(rows)):
        second = firsts[row] = kohonen.nearest(planes, rows[row], distances)
        least = distances[second] = np.inf
        for cell in range(len(distances)):
            if distances[cell] < least:
                second, least = cell, distances[cell]
        seconds[row] = second
