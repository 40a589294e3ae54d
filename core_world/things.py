"""Things: where they appear and how they move. Their conduct follows from `harm` and `food`."""

import math

import numpy as np

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.base.rng import jitter, uniform
from atron.core_world.grid import Grid, Point, fill, near, put
from atron.core_world.laws import Laws
from atron.core_world.scenario import WorldScenario, appearance
from atron.core_world.state import MOUNTAIN, THING, TREES, Body, Sky, Thing
from atron.core_world.terrain import (
    ground_at,
    in_village,
    prefetch_ground,
    protected,
    stride,
    visible,
)

ANYWHERE = -1
HAUNTS = {"anywhere": ANYWHERE, "mountains": MOUNTAIN, "trees": TREES}
TRIES = 200  # to find a place of the right ground, and as many again to find any free place
TURNING = 0.2  # the spread of a prowler's turn in one tick, in radians
AHEAD = 16  # things; their ground is prefetched, since a large field does not fit into the cache


def stock(scenario: WorldScenario, old: np.ndarray, old_kinds: list[str]) -> np.ndarray:
    """The scenario's things, in the order of its kinds. Those already in `old` stay as they are."""
    whole = (0, 0), (scenario.field.width, scenario.field.height)
    herds = [np.zeros(0, THING)]
    for index, (name, kind) in enumerate(scenario.things.items()):
        herd = np.zeros(kind.count, THING)
        if name in old_kinds:
            kept = old[old["kind"] == old_kinds.index(name)][: kind.count]
            herd[: len(kept)] = kept
        herd["kind"], herd["appearance"] = index, appearance(kind.attributes)
        herd["harm"], herd["food"], herd["speed"] = kind.harm, kind.food, kind.speed
        herd["haunt"], herd["area"] = HAUNTS[kind.haunt], kind.area or whole
        if kind.area:  # The things of the kind are dealt to the area's repeats in turn.
            times = scenario.field.repeats
            tiles = np.stack(np.divmod(np.arange(kind.count) % times**2, times), axis=1)
            herd["area"] += (tiles * whole[1] / times)[:, np.newaxis]
        herd["placed"] &= (herd["x"] < whole[1][0]) & (herd["y"] < whole[1][1])
        herds.append(herd)
    return np.concatenate(herds, dtype=THING)


@kernel
def move_things(
    things: Rows[Thing],
    bodies: Rows[Body],
    land: np.ndarray,
    sky: Sky,
    laws: Laws,
    exposed: Grid,
    found: Rows[Point],
) -> None:
    count = 0
    for index in range(len(bodies)):
        body = bodies[index]
        if body.present and not protected(land, laws, body.x, body.y):
            turn = (index - sky.tick) % len(bodies)  # ties fall to each robot in turn
            count = put(found, count, turn, body.x, body.y)
    fill(exposed, found, count)

    for index in range(len(things)):
        if index + AHEAD < len(things):
            prefetch_ground(land, things[index + AHEAD].x, things[index + AHEAD].y)
        thing = things[index]
        if not thing.placed or thing.eaten > laws.lasts:
            appear(thing, land, sky, laws)
        elif thing.eaten > 0:
            thing.eaten += 1
        elif thing.resting > 0:
            thing.resting -= 1
            go(thing, land, laws, thing.den_x, thing.den_y, laws.shy)
        elif uniform(sky) * laws.stays < 1 and thing.run == 0:
            appear(thing, land, sky, laws)
        elif thing.speed > 0:
            move_thing(thing, land, sky, laws, exposed, found)


@kernel
def appear(thing: Thing, land: np.ndarray, sky: Sky, laws: Laws) -> None:
    area, clearing = thing.area, laws.clearing
    for attempt in range(2 * TRIES):
        thing.x = area[0, 0] + uniform(sky) * (area[1, 0] - area[0, 0])
        thing.y = area[0, 1] + uniform(sky) * (area[1, 1] - area[0, 1])
        ground = ground_at(land, thing.x, thing.y)
        suits = thing.haunt == ANYWHERE or thing.haunt == ground
        for k in range(8):
            angle = k * math.tau / 8
            x, y = thing.x + clearing * math.cos(angle), thing.y + clearing * math.sin(angle)
            suits = suits and not in_village(land, x, y)
        if (
            (suits or attempt >= TRIES)
            and laws.paces[ground] > 0
            and not in_village(land, thing.x, thing.y)
        ):
            break
    thing.den_x, thing.den_y, thing.heading = thing.x, thing.y, uniform(sky) * math.tau
    thing.run = thing.resting = thing.eaten = 0
    thing.placed = True


@kernel(inline=True)
def move_thing(
    thing: Thing, land: np.ndarray, sky: Sky, laws: Laws, exposed: Grid, found: Rows[Point]
) -> None:
    """Chase or shy from the nearest robot in the open; with none about, prowl."""
    x, y = thing.x, thing.y
    dx = dy = 0.0
    nearest, turn = math.inf, 0
    for index in range(near(exposed, x, y, laws.notice, found)):
        body = found[index]
        nearer = body.squared < nearest or (body.squared == nearest and body.number > turn)
        if nearer and visible(land, laws, x, y, body.x, body.y, laws.notice):
            nearest, turn, dx, dy = body.squared, body.number, body.x - x, body.y - y

    if nearest == math.inf:
        if thing.run > 0:  # its quarry has got away
            thing.run, thing.resting = 0, laws.rest
        thing.heading += TURNING * jitter(sky)
        dx, dy, pace = 2 * math.cos(thing.heading), 2 * math.sin(thing.heading), laws.prowl
    elif thing.harm <= thing.food:
        dx, dy, pace = -dx, -dy, laws.shy
    else:
        pace = 1.0
        thing.run += 1
        if thing.run >= laws.stamina:
            thing.run, thing.resting = 0, laws.rest

    if not go(thing, land, laws, x + dx, y + dy, pace):
        thing.heading = uniform(sky) * math.tau


@kernel(inline=True)
def go(thing: Thing, land: np.ndarray, laws: Laws, to_x: float, to_y: float, pace: float) -> bool:
    """Take a step, unless the ground or a village bars it."""
    x, y, passable = stride(land, laws, thing.x, thing.y, to_x, to_y, thing.speed * pace)
    if passable and (protected(land, laws, thing.x, thing.y) or not protected(land, laws, x, y)):
        thing.x, thing.y = x, y
        return True
    return False
