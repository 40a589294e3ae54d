"""Kohonen's rule: find the cell nearest to the input, and mix the input into it and its neighbours.

    w ← w + rate · exp(-d² / 2 radius²) · (x - w),    d = distance to the winner on the map

A map is held as component planes, [dimensions, rows · cols] with cell = row · cols + col, so that
every inner loop runs along cells and is vectorised, however few the dimensions.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel

Floats = NDArray[np.floating[Any]]

# Cells more than this many radii away would get under 0.04% of the winner's step, and get none.
REACH = 4.0
# On a hexagonal map the odd rows are shifted by half a cell, and the rows move closer together.
HEXAGONAL_PITCH = math.sqrt(3) / 2


@kernel(inline=True)
def nearest(planes: Floats, x: Floats, distances: Floats) -> int:
    """The cell nearest to `x`, ties to the first. Leaves every squared distance in `distances`."""
    dimensions, cells = planes.shape
    for cell in range(cells):
        distances[cell] = 0.0
    for dimension in range(dimensions):
        value = x[dimension]
        for cell in range(cells):
            gap = planes[dimension, cell] - value
            distances[cell] += gap * gap
    winner, least = 0, distances[0]
    for cell in range(cells):
        if distances[cell] < least:
            winner, least = cell, distances[cell]
    return winner


@kernel
def mix(planes: Floats, x: Floats, shares: Floats, first: int, last: int) -> None:
    """Move each cell from `first` up to `last` toward `x`, by its share of the way."""
    # Slices start at 0, which spares the check for negative indices that stops vectorising.
    share = shares[first:last]
    for dimension in range(len(planes)):
        plane, value = planes[dimension][first:last], x[dimension]
        for cell in range(len(share)):
            plane[cell] += share[cell] * (value - plane[cell])


@kernel
def update(
    planes: Floats,
    x: Floats,
    cols: int,
    winner: int,
    rate: float,
    radius: float,
    hexagonal: bool,
    shares: Floats,
) -> None:
    """One online step around `winner`. `radius` is above 0; `shares` is scratch, one per cell."""
    rows, row, col = planes.shape[1] // cols, winner // cols, winner % cols
    pitch, shift = (HEXAGONAL_PITCH, 0.5) if hexagonal else (1.0, 0.0)
    reach, falloff = REACH * radius, -0.5 / (radius * radius)
    span = int(reach / pitch) if reach < rows else rows
    top = row - span if row > span else 0
    bottom = row + span + 1 if row + span < rows else rows

    # The Gaussian is a row factor times a column factor. The first two rows, one of each parity,
    # hold the column factors until they get their own turn, last.
    for r in range(top, top + 2 if top + 2 < bottom else bottom):
        for c in range(cols):
            across = c - col + shift * (r % 2 - row % 2)
            within = -reach <= across <= reach
            shares[r * cols + c] = math.exp(falloff * across * across) if within else 0.0
    for r in range(bottom - 1, top - 1, -1):
        down = pitch * (r - row)
        height = rate * math.exp(falloff * down * down)
        source, target = shares[(top + (r - top) % 2) * cols :], shares[r * cols :]
        for c in range(cols):
            target[c] = height * source[c]
    mix(planes, x, shares, top * cols, bottom * cols)
