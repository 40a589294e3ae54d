"""Where the cells of a map lie, and which of them touch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atron.robot.memory.kohonen import HEXAGONAL_PITCH

Cells = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Grid:
    """Cells are numbered row by row. On a hexagonal grid the odd rows lie half a cell further."""

    rows: int
    cols: int
    hexagonal: bool

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    @property
    def pitch(self) -> float:
        return HEXAGONAL_PITCH if self.hexagonal else 1.0

    @property
    def shift(self) -> float:
        return 0.5 if self.hexagonal else 0.0

    def positions(self, cells: Cells) -> Floats:
        """(down, across) for each cell, in cell widths."""
        row, col = np.divmod(cells, self.cols)
        return np.stack([row * self.pitch, col + self.shift * (row % 2)], axis=-1)

    def touch(self, one: Cells, other: Cells) -> NDArray[np.bool_]:
        """Whether two cells are the same or neighbours: 8 around each, or 6 if hexagonal."""
        gaps = np.abs(self.positions(one) - self.positions(other))
        return np.asarray((gaps <= 1).all(axis=-1))

    def neighbours(self) -> tuple[Cells, Cells]:
        """Every pair of neighbours, once."""
        cells = np.arange(self.cells)
        strides = sorted({1, self.cols - 1, self.cols, self.cols + 1} - {0})
        one = np.concatenate([cells[:-stride] for stride in strides])
        other = np.concatenate([cells[stride:] for stride in strides])
        touching = self.touch(one, other)
        return one[touching], other[touching]

    def spread(self, values: Floats, radius: float | None) -> Floats:
        """Sum `values` [cells, n] over each cell's neighbourhood: a Gaussian, or a box for None.

        Either is a row factor times a column factor, so no cells × cells table is ever made.
        """

        def factor(gaps: Floats) -> Floats:
            if radius is None:
                return (np.abs(gaps) <= 1).astype(np.float64)
            # The cut keeps products of two factors clear of subnormal numbers, which are slow.
            exponents = -0.5 * (gaps / radius) ** 2
            return np.exp(exponents, where=exponents > -200, out=np.zeros_like(exponents))

        source = values.reshape(self.rows, self.cols, -1)
        down = factor(self.pitch * _gaps(self.rows))
        total = np.zeros((self.rows, source[0].size))
        kinds = min(self.rows, 2 if self.hexagonal else 1)
        for to in range(kinds):
            for of in range(kinds):
                across = factor(_gaps(self.cols) + self.shift * (to - of)) @ source[of::kinds]
                total[to::kinds] += down[to::kinds, of::kinds] @ across.reshape(len(across), -1)
        return total.reshape(values.shape)


def _gaps(length: int) -> Floats:
    places = np.arange(length, dtype=np.float64)
    return places[:, None] - places
