"""The ground: a grid of unit squares, and how it hinders walking and sight."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from atron.base.jit import Record, kernel
from atron.core_world.scenario import Patch, Point, WorldScenario

OPEN, TREES, MOUNTAIN, RIVER, CROSSING, VILLAGE, STORE, EDGE = range(8)
SQUARE = np.dtype([("pace", "f4"), ("opacity", "f4"), ("ground", "u1")], align=True)
SIGHT_SAMPLES = 4
STRANDED_PACE = 0.3  # for one who stands on barred ground because the ground was moved


def lay_out(scenario: WorldScenario) -> np.ndarray:
    """The field's squares, indexed [x + 1, y + 1]: a rim of EDGE surrounds them."""
    land = np.zeros((scenario.field.width + 2, scenario.field.height + 2), SQUARE)
    field = land[1:-1, 1:-1]
    land[:] = 0, 0, EDGE
    field[:] = 1, 0, OPEN

    def paint(patches: Iterable[Patch], square: tuple[float, float, int]) -> None:
        for patch in patches:
            part, inside = _around(field, patch.at, patch.at, patch.radius)
            part[inside] = square

    trees, mountains, river = scenario.trees, scenario.mountains, scenario.river
    paint(trees.patches, (trees.pace, trees.opacity, TREES))
    paint(mountains.patches, (mountains.pace, mountains.opacity, MOUNTAIN))
    for path in river.path, *river.branches:
        for start, end in itertools.pairwise(path):
            part, inside = _around(field, start, end, river.width / 2)
            part[inside] = river.pace, river.opacity, RIVER
    for crossing in river.crossings:
        part, inside = _around(field, crossing.at, crossing.at, crossing.radius)
        part[inside & (part["ground"] == RIVER)] = 1, 0, CROSSING
    villages = scenario.villages.values()
    paint((Patch(at=v.at, radius=v.radius) for v in villages), (1, 0, VILLAGE))
    paint((Patch(at=v.at, radius=v.store) for v in villages), (1, 0, STORE))
    return land


def _around(
    field: np.ndarray, start: Point, end: Point, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """The part of `field` near a line, and which of its squares lie within `radius` of the line."""
    a, b = complex(*start), complex(*end)
    left, top = (max(0, int(min(pair) - radius)) for pair in zip(start, end, strict=True))
    right, bottom = (int(max(pair) + radius) + 1 for pair in zip(start, end, strict=True))
    part = field[left:right, top:bottom]
    xs, ys = np.arange(part.shape[0])[:, np.newaxis], np.arange(part.shape[1])
    middles = xs + left + 0.5 + 1j * (ys + top + 0.5)
    along = ((middles - a) / (b - a)).real.clip(0, 1) if a != b else 0
    return part, abs(middles - a - along * (b - a)) <= radius


@kernel
def square_at(land: np.ndarray, x: float, y: float) -> np.record:
    column = min(max(int(x + 1.0), 0), land.shape[0] - 1)
    row = min(max(int(y + 1.0), 0), land.shape[1] - 1)
    return land[column, row]  # type: ignore[no-any-return]


@kernel
def in_village(land: np.ndarray, x: float, y: float) -> bool:
    return bool(VILLAGE <= square_at(land, x, y).ground <= STORE)


@kernel
def protected(land: np.ndarray, laws: Record, x: float, y: float) -> bool:
    return bool(laws.shelter) and in_village(land, x, y)


@kernel
def stride(
    land: np.ndarray, x: float, y: float, to_x: float, to_y: float, speed: float
) -> tuple[float, float, bool]:
    """Where one tick's walk from (x, y) toward a position ends, and whether the way is open."""
    pace = square_at(land, x, y).pace
    step = speed * (pace if pace > 0 else STRANDED_PACE)
    distance = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
    if distance > step:
        to_x, to_y = x + (to_x - x) * step / distance, y + (to_y - y) * step / distance
    there = square_at(land, to_x, to_y)
    return to_x, to_y, there.pace > 0 or (pace == 0 and there.ground != EDGE)


@kernel
def visible(land: np.ndarray, x: float, y: float, to_x: float, to_y: float, sight: float) -> bool:
    """Whether distance · (1 + mean opacity on the way) is within `sight`."""
    dx, dy = to_x - x, to_y - y
    squared = dx * dx + dy * dy
    if squared > sight * sight:
        return False
    opacity = 0.0
    for sample in range(SIGHT_SAMPLES):
        along = (sample + 0.5) / SIGHT_SAMPLES
        opacity += square_at(land, x + along * dx, y + along * dy).opacity
    return squared * (1 + opacity / SIGHT_SAMPLES) ** 2 <= sight * sight
