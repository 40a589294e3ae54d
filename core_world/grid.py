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
NUMBERS = 2**20 - 1  # the bits of a sort key that hold a point's number


class Point:
    x: float
    y: float
    number: int
    squared: float  # its distance from the middle of the search that found it
    key: int  # room for `sort_nearest` to work in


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
            put(sorted_points, index, points[index].number, points[index].x, points[index].y)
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
def near(
    grid: Grid, x: float, y: float, radius: float, found: Rows[Point], many: bool = False
) -> int:
    """List in `found` the points within `radius` of (x, y). Returns their count.

    Where `many` are, it is quicker to write each point, and let the next overwrite a miss.
    """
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
            if many or squared <= radius**2:
                put(found, count, point.number, point.x, point.y)
                found[count].squared = squared
                count += squared <= radius**2
    return count


@kernel
def sort_key(squared: float, number: int) -> int:
    """One integer that orders points by their distance, to nine digits, and then by number."""
    return int(np.float64(squared).view(np.int64) & ~NUMBERS | number)


@kernel(inline=True)
def sort_nearest(found: Rows[Point], count: int, most: int) -> int:
    """Put the least `most` of the first `count` keys in front, in order. Returns how many.

    It is an insertion sort with no branch on the keys, which a processor could not predict.
    """
    for index in range(count):
        key, kept = found[index].key, min(index, most)
        for slot in range(kept):
            other = found[slot].key
            found[slot].key, key = min(key, other), max(key, other)
        found[kept].key = key
    return min(count, most)
