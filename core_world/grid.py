"""A spatial index: points sorted by the square cell of the field in which they lie.

It is filled anew in every tick, by a counting sort. What is found does not depend on the cells'
size, but its order does. So whoever chooses among points breaks ties by their `number`.
"""

import math
from typing import NamedTuple

import numpy as np

from atron.base.jit import kernel
from atron.base.records import Rows, layout

FEW = 24  # points, which are quicker to go through than to sort


class Point:
    x: float
    y: float
    number: int
    squared: float  # its distance from the middle of the search that found it


class Mesh:
    scale: float  # cells in a unit of length
    columns: int
    rows: int


class Grid(NamedTuple):
    mesh: Mesh
    starts: np.ndarray  # of each cell's points
    points: Rows[Point]


POINT = layout(Point)


def mesh_for(width: int, height: int, points: int, radius: float) -> tuple[float, int, int]:
    """A mesh for searches of about this radius. It has no more cells than there are points."""
    if points <= FEW:
        return 0.0, 1, 1
    side = max(radius, math.sqrt(width * height / points), max(width, height) / points)
    return 1 / side, max(1, int(width / side)), max(1, int(height / side))


@kernel
def put(points: Rows[Point], count: int, number: int, x: float, y: float) -> int:
    """Add a point to a list, and return its new length."""
    point = points[count]
    point.x, point.y, point.number = x, y, number
    return count + 1


@kernel
def cell_at(mesh: Mesh, x: float, y: float) -> tuple[int, int]:
    column = min(max(int(x * mesh.scale), 0), mesh.columns - 1)
    return column, min(max(int(y * mesh.scale), 0), mesh.rows - 1)


@kernel(inline=True)
def fill(grid: Grid, points: Rows[Point], count: int) -> None:
    mesh, starts, sorted_points = grid
    if mesh.scale == 0:
        starts[0], starts[1] = 0, count
        for index in range(count):
            sorted_points[index] = points[index]
        return
    cells = mesh.columns * mesh.rows
    starts[: cells + 2] = 0
    for index in range(count):
        column, row = cell_at(mesh, points[index].x, points[index].y)
        starts[column * mesh.rows + row + 2] += 1
    for cell in range(2, cells + 1):
        starts[cell] += starts[cell - 1]
    for index in range(count):  # Each cell's start moves on to its end, which is the next's start.
        column, row = cell_at(mesh, points[index].x, points[index].y)
        cell = column * mesh.rows + row + 1
        sorted_points[starts[cell]] = points[index]
        starts[cell] += 1


@kernel(inline=True)
def near(grid: Grid, x: float, y: float, radius: float, found: Rows[Point]) -> int:
    """List in `found` the points within `radius` of (x, y). Returns their count."""
    mesh, starts, points = grid
    left = top = right = bottom = count = 0
    if mesh.scale != 0:
        margin = radius + 1e-6  # for rounding
        left, top = cell_at(mesh, x - margin, y - margin)
        right, bottom = cell_at(mesh, x + margin, y + margin)
    for column in range(left, right + 1):
        cell = column * mesh.rows
        for index in range(starts[cell + top], starts[cell + bottom + 1]):
            point = points[index]
            squared = (point.x - x) ** 2 + (point.y - y) ** 2
            if squared <= radius**2:
                found[count].squared = squared
                count = put(found, count, point.number, point.x, point.y)
    return count


@kernel(inline=True)
def keep_nearest(found: Rows[Point], kept: int, index: int, most: int) -> int:
    """Sort `found[index]` into the `kept` points before it, nearest first, dropping the farthest.

    Returns the new count, which is `most` at most.
    """
    new = found[index]
    x, y, number, squared = new.x, new.y, new.number, new.squared
    slot = kept
    while slot > 0:
        before = found[slot - 1]
        if before.squared < squared or (before.squared == squared and before.number < number):
            break
        found[slot] = before
        slot -= 1
    found[slot].squared = squared
    put(found, slot, number, x, y)
    return min(kept + 1, most)
