"""Bounds on the work that a scenario can ask for, so that none takes long to check or to start."""

import itertools
from collections.abc import Iterator

from atron.core_world.scenario import Point, WorldScenario

MOST_SHAPES = 20_000  # patches, villages and points of rivers
MOST_SQUARES = 150_000_000  # painted in one tick
MOST_RECHECKS = 1_000_000  # parts of the world, summed over the changes of a schedule
SQUARES_A_SHAPE = 1000  # that take as long to paint as a shape takes to begin
OTHER_PARTS = 70  # that every world has beside its shapes


def shapes(world: WorldScenario) -> int:
    lists = world.trees.patches, world.mountains.patches, world.river.crossings, world.villages
    return sum(map(len, (*lists, world.river.path, world.river.branches, *world.river.branches)))


class Budget:
    """The ground is laid out, and the whole world checked, at the start and at every change."""

    def __init__(self, world: WorldScenario, changes: int) -> None:
        self._tick = self._squares = self._rechecks = 0
        self._changes = changes
        self.spend(world, 0)

    def spend(self, world: WorldScenario, tick: int) -> None:
        """Count one more laying out, or raise ValueError if that is too many."""
        count = shapes(world)
        if count > MOST_SHAPES:
            raise ValueError(
                f"a world has at most {MOST_SHAPES:,} patches, villages and river points"
            )
        parts = OTHER_PARTS + count + len(world.things) + len(world.body.born_in)
        if self._rechecks + self._changes * parts > MOST_RECHECKS:
            most = MOST_RECHECKS // parts
            raise ValueError(f"a world of this size takes at most {most:,} drops and sets")
        self._rechecks, self._changes = self._rechecks + parts, self._changes - 1
        field = world.field
        squares = field.width * field.height + sum(
            SQUARES_A_SHAPE
            + min(field.width, abs(start[0] - end[0]) + 2 * radius)
            * min(field.height, abs(start[1] - end[1]) + 2 * radius)
            for start, end, radius in _strokes(world)
        )
        self._tick, self._squares = tick, int(squares) + self._squares * (tick == self._tick)
        if self._squares > MOST_SQUARES:
            raise ValueError(
                f"the field with its patches and rivers covers {self._squares:,} squares in one "
                f"tick, overlaps counted, and the most is {MOST_SQUARES:,}"
            )


def _strokes(world: WorldScenario) -> Iterator[tuple[Point, Point, float]]:
    river = world.river
    for patch in *world.trees.patches, *world.mountains.patches, *river.crossings:
        yield patch.at, patch.at, patch.radius
    for village in world.villages.values():
        yield village.at, village.at, village.radius
        yield village.at, village.at, village.store
    for path in river.path, *river.branches:
        for start, end in itertools.pairwise(path):
            yield start, end, river.width / 2
