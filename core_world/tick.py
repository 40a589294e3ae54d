"""One tick of a world. Every way of running calls this kernel.

Stored journals are replayed through it, so a change must keep its arithmetic to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.core_world.bodies import move_bodies, touch
from atron.core_world.events import begin_tick
from atron.core_world.grid import Grid, fill, put
from atron.core_world.laws import OF_BODIES, OF_SPEAKERS, OF_THINGS
from atron.core_world.senses import sense
from atron.core_world.state import Body, Thing
from atron.core_world.things import move_things
from atron.core_world.weather import pass_time

FOUND, MORE_FOUND = OF_SPEAKERS + 1, OF_SPEAKERS + 2


class Arrays(NamedTuple):
    """A world as its kernels take it. Python hands them the parts, which is quicker."""

    sky: Any  # one Sky
    things: Any
    bodies: Any
    senses: Any  # a Felt for each body
    laws: Any  # one Laws
    land: np.ndarray
    villages: np.ndarray  # their middles
    events: Any
    starts: np.ndarray  # room for the three grids
    points: Any  # room for them, and for two lists of what a search has found


@kernel
def advance(world: Arrays) -> None:
    _, things, bodies, senses, _, land, villages, events, starts, points = world
    sky, laws, found = world.sky[0], world.laws[0], points[FOUND]
    of_things = Grid(laws.meshes[OF_THINGS], starts[OF_THINGS], points[OF_THINGS])
    of_bodies = Grid(laws.meshes[OF_BODIES], starts[OF_BODIES], points[OF_BODIES])
    of_speakers = Grid(laws.meshes[OF_SPEAKERS], starts[OF_SPEAKERS], points[OF_SPEAKERS])

    pass_time(sky, laws)
    begin_tick(events, sky.tick)
    move_things(things, bodies, land, sky, laws, of_bodies, found)
    for index in range(len(things)):
        put(found, index, index, things[index].x, things[index].y)
    fill(of_things, found, len(things))
    move_bodies(bodies, land, villages, sky, laws, events)
    touch(bodies, things, land, sky, laws, events, of_things, found)
    grids = of_things, of_bodies, of_speakers
    sense(bodies, things, land, sky, laws, senses, events, grids, found, points[MORE_FOUND])


@kernel
def show(bodies: Rows[Body], things: Rows[Thing], shown: np.ndarray) -> None:
    """Write x, y and load of each body, then x and y of each thing, to a hundredth."""
    for index in range(len(bodies)):
        body = bodies[index]
        shown[0, index], shown[1, index] = hundredths(body.x), hundredths(body.y)
        shown[2, index] = hundredths(body.load)
    for index in range(len(things)):
        thing, column = things[index], len(bodies) + index
        shown[0, column], shown[1, column] = hundredths(thing.x), hundredths(thing.y)


@kernel
def hundredths(value: float) -> float:
    return int(value * 100 + 0.5) / 100


@kernel(allocates=False)
def advance_alone(shown: np.ndarray, *arrays: Any) -> None:
    """One tick with no minds, for a caller in Python. Its events replace the last tick's."""
    world = Arrays(*arrays)
    world.events[0].robot = 1
    advance(world)
    show(world.bodies, world.things, shown)
