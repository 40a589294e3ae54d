"""Things: where they appear and how they move. Their conduct follows from `harm` and `food`."""

import math

import numpy as np

from atron.base.jit import Record, kernel
from atron.base.rng import jitter, uniform
from atron.core_world.scenario import Kind, WorldScenario, appearance
from atron.core_world.terrain import (
    MOUNTAIN,
    TREES,
    in_village,
    protected,
    square_at,
    stride,
    visible,
)

ANYWHERE = -1
HAUNTS = {"anywhere": ANYWHERE, "mountains": MOUNTAIN, "trees": TREES}
TRIES = 200  # to find a place of the right ground, and as many again to find any free place
TURNING = 0.2  # the spread of a prowler's turn in one tick, in radians

NATURE = [
    ("kind", "i8"),
    ("appearance", "i8"),
    ("harm", "f8"),
    ("food", "f8"),
    ("speed", "f8"),
    ("haunt", "i8"),
    ("area", "f8", (2, 2)),
]
THING = np.dtype(
    [
        *NATURE,
        ("x", "f8"),
        ("y", "f8"),
        ("den_x", "f8"),  # where it appeared
        ("den_y", "f8"),
        ("heading", "f8"),
        ("run", "i8"),  # ticks of the present chase
        ("resting", "i8"),  # ticks until it stirs again
        ("eaten", "i8"),  # ticks since the first bite
        ("placed", "?"),
    ],
    align=True,
)


def stock(scenario: WorldScenario, old: np.ndarray, old_kinds: list[str]) -> np.ndarray:
    """The scenario's things, in the order of its kinds. Those already in `old` stay as they are."""
    whole = (0, 0), (scenario.field.width, scenario.field.height)
    herds = [np.zeros(0, THING)]
    for index, (name, kind) in enumerate(scenario.things.items()):
        herd = np.zeros(kind.count, THING)
        if name in old_kinds:
            kept = old[old["kind"] == old_kinds.index(name)][: kind.count]
            herd[: len(kept)] = kept
        herd[[str(field[0]) for field in NATURE]] = (index, *_nature(kind), kind.area or whole)
        if kind.area:  # The things of the kind are dealt to the area's repeats in turn.
            times = scenario.field.repeats
            tiles = np.stack(np.divmod(np.arange(kind.count) % times**2, times), axis=1)
            herd["area"] += (tiles * whole[1] / times)[:, np.newaxis]
        herd["placed"] &= (herd["x"] < whole[1][0]) & (herd["y"] < whole[1][1])
        herds.append(herd)
    return np.concatenate(herds, dtype=THING)


def _nature(kind: Kind) -> tuple[int, float, float, float, int]:
    return appearance(kind.attributes), kind.harm, kind.food, kind.speed, HAUNTS[kind.haunt]


@kernel
def move_things(
    things: np.ndarray, bodies: np.ndarray, land: np.ndarray, sky: Record, laws: Record
) -> None:
    for thing in things:
        if not thing.placed or thing.eaten > laws.lasts:
            appear(thing, land, sky, laws.clearing)
        elif thing.eaten > 0:
            thing.eaten += 1
        elif thing.resting > 0:
            thing.resting -= 1
            go(thing, land, laws, thing.den_x, thing.den_y, laws.shy)
        elif uniform(sky) * laws.stays < 1 and thing.run == 0:
            appear(thing, land, sky, laws.clearing)
        elif thing.speed > 0:
            move_thing(thing, bodies, land, sky, laws)


@kernel
def appear(thing: Record, land: np.ndarray, sky: Record, clearing: float) -> None:
    area = thing.area
    for attempt in range(2 * TRIES):
        thing.x = area[0, 0] + uniform(sky) * (area[1, 0] - area[0, 0])
        thing.y = area[0, 1] + uniform(sky) * (area[1, 1] - area[0, 1])
        square = square_at(land, thing.x, thing.y)
        suits = thing.haunt == ANYWHERE or thing.haunt == square.ground
        for k in range(8):
            angle = k * math.tau / 8
            x, y = thing.x + clearing * math.cos(angle), thing.y + clearing * math.sin(angle)
            suits = suits and not in_village(land, x, y)
        if (
            (suits or attempt >= TRIES)
            and square.pace > 0
            and not in_village(land, thing.x, thing.y)
        ):
            break
    thing.den_x, thing.den_y, thing.heading = thing.x, thing.y, uniform(sky) * math.tau
    thing.run = thing.resting = thing.eaten = 0
    thing.placed = True


@kernel
def move_thing(
    thing: Record, bodies: np.ndarray, land: np.ndarray, sky: Record, laws: Record
) -> None:
    """Chase or shy from the nearest robot in the open; with none about, prowl."""
    x, y = thing.x, thing.y
    dx = dy = 0.0
    nearest = math.inf
    for turn in range(len(bodies)):
        body = bodies[(sky.tick + turn) % len(bodies)]  # ties fall to each robot in turn
        squared = (body.x - x) ** 2 + (body.y - y) ** 2
        if (
            squared <= min(nearest, laws.notice**2)
            and body.present
            and not protected(land, laws, body.x, body.y)
            and visible(land, x, y, body.x, body.y, laws.notice)
        ):
            nearest, dx, dy = squared, body.x - x, body.y - y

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


@kernel
def go(
    thing: Record, land: np.ndarray, laws: Record, to_x: float, to_y: float, pace: float
) -> bool:
    """Take a step, unless the ground or a village bars it."""
    x, y, passable = stride(land, thing.x, thing.y, to_x, to_y, thing.speed * pace)
    if passable and (protected(land, laws, thing.x, thing.y) or not protected(land, laws, x, y)):
        thing.x, thing.y = x, y
        return True
    return False
