"""The ground: a grid of unit squares, and how it hinders walking and sight."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from atron.base.jit import kernel
from atron.base.prefetch import prefetch
from atron.core_world.laws import Laws
from atron.core_world.scenario import Patch, Point, WorldScenario
from atron.core_world.state import CROSSING, EDGE, MOUNTAIN, OPEN, RIVER, STORE, TREES, VILLAGE

GROUND_KEYS = "field", "trees", "mountains", "river", "villages"  # all that `lay_out` reads
SIGHT_SAMPLES = 4
STRANDED_PACE = 0.3  # for one who stands on barred ground because the ground was moved


def lay_out(scenario: WorldScenario) -> np.ndarray:
    """The sort of ground in each square, indexed [x + 1, y + 1]: a rim of EDGE surrounds them."""
    land = np.full((scenario.field.width + 2, scenario.field.height + 2), EDGE, np.uint8)
    field = land[1:-1, 1:-1]
    field[:] = OPEN

    def paint(patches: Iterable[Patch], ground: int) -> None:
        for patch in patches:
            part, inside = _around(field, patch.at, patch.at, patch.radius)
            part[inside] = ground

    river, villages = scenario.river, scenario.villages.values()
    paint(scenario.trees.patches, TREES)
    paint(scenario.mountains.patches, MOUNTAIN)
    for path in river.path, *river.branches:
        for start, end in itertools.pairwise(path):
            part, inside = _around(field, start, end, river.width / 2)
            part[inside] = RIVER
    for crossing in river.crossings:
        part, inside = _around(field, crossing.at, crossing.at, crossing.radius)
        part[inside & (part == RIVER)] = CROSSING
    paint((Patch(at=v.at, radius=v.radius) for v in villages), VILLAGE)
    paint((Patch(at=v.at, radius=v.store) for v in villages), STORE)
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
def square_at(land: np.ndarray, x: float, y: float) -> tuple[int, int]:
    column = min(max(int(x + 1.0), 0), land.shape[0] - 1)
    return column, min(max(int(y + 1.0), 0), land.shape[1] - 1)


@kernel
def ground_at(land: np.ndarray, x: float, y: float) -> int:
    return int(land[square_at(land, x, y)])


@kernel(inline=True)
def prefetch_ground(land: np.ndarray, x: float, y: float) -> None:
    column, row = square_at(land, x, y)
    prefetch(land[column, row : row + 1])


@kernel
def in_village(land: np.ndarray, x: float, y: float) -> bool:
    return VILLAGE <= ground_at(land, x, y) <= STORE


@kernel
def protected(land: np.ndarray, laws: Laws, x: float, y: float) -> bool:
    return laws.shelter and in_village(land, x, y)


@kernel(inline=True)
def stride(
    land: np.ndarray, laws: Laws, x: float, y: float, to_x: float, to_y: float, speed: float
) -> tuple[float, float, bool]:
    """Where one tick's walk from (x, y) toward a position ends, and whether the way is open."""
    pace = laws.paces[ground_at(land, x, y)]
    step = speed * (pace if pace > 0 else STRANDED_PACE)
    distance = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
    if distance > step:
        to_x, to_y = x + (to_x - x) * step / distance, y + (to_y - y) * step / distance
    there = ground_at(land, to_x, to_y)
    return to_x, to_y, laws.paces[there] > 0 or (pace == 0 and there != EDGE)


@kernel(inline=True)
def visible(
    land: np.ndarray, laws: Laws, x: float, y: float, to_x: float, to_y: float, sight: float
) -> bool:
    """Whether distance · (1 + mean opacity on the way) is within `sight`."""
    dx, dy = to_x - x, to_y - y
    squared = dx * dx + dy * dy
    if squared * (1 + laws.most_opacity) ** 2 <= sight * sight:
        return True
    opacity = 0.0
    for sample in range(SIGHT_SAMPLES):
        along = (sample + 0.5) / SIGHT_SAMPLES
        opacity += laws.opacities[ground_at(land, x + along * dx, y + along * dy)]
    return squared * (1 + opacity / SIGHT_SAMPLES) ** 2 <= sight * sight
