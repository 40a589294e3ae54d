"""Robots' bodies: they speak, walk, tire, and touch things."""

import math

import numpy as np

from atron.base.jit import Record, kernel
from atron.base.rng import uniform
from atron.core_world.events import GATHERED, GAVE, HURT, LIGHTNING, SAID, SAW, note
from atron.core_world.terrain import STORE, in_village, protected, square_at, stride
from atron.core_world.weather import THUNDER
from atron.protocol.senses import MOST_SEEN, SILENCE, Wake

ARRIVAL, BLOCKED, TOUCH = int(Wake.ARRIVAL), int(Wake.BLOCKED), int(Wake.TOUCH)
BIRTH_FATIGUE = 0.5
SMALLEST_GIFT = 0.001

BODY = np.dtype(
    [
        ("to_x", "f8"),
        ("to_y", "f8"),
        ("word", "i8"),  # to be said in the coming tick
        ("x", "f8"),
        ("y", "f8"),
        ("pain", "f8"),
        ("food", "f8"),
        ("load", "f8"),
        ("fatigue", "f8"),
        ("chewing", "i8"),
        ("wake", "i8"),  # the perceptual events so far in this tick
        ("asleep", "i8"),
        ("scene", "u8"),  # a digest of what is in sight
        ("n_saw", "i8"),
        ("saw", "i8", MOST_SEEN),  # the kinds in its last percept
        ("present", "?"),
    ],
    align=True,
)


@kernel
def move_bodies(
    bodies: np.ndarray, land: np.ndarray, villages: np.ndarray, laws: Record, notes: np.ndarray
) -> None:
    for index in range(len(bodies)):
        body = bodies[index]
        if not body.present:
            continue
        if body.word != SILENCE:
            note(notes, SAID, index, body.word, 0.0)
            for seen in range(body.n_saw):
                note(notes, SAW, index, body.saw[seen], 0.0)
            if not carries(body, laws):
                body.word = SILENCE

        was_on = square_at(land, body.x, body.y).ground
        walk(body, land, laws)
        body.load = max(0.0, body.load - laws.appetite)
        if in_village(land, body.x, body.y):
            body.fatigue = max(0.0, body.fatigue - laws.recovery)
        stepped_on_store = square_at(land, body.x, body.y).ground == STORE != was_on
        if stepped_on_store and body.load >= 2 * SMALLEST_GIFT:
            body.load /= 2
            body.wake |= TOUCH
            note(notes, GAVE, index, nearest_village(villages, body.x, body.y), body.load)


@kernel
def carries(speaker: Record, laws: Record) -> bool:
    """Whether the channel lets its word through. An alarm is said in sight of harm, or nothing."""
    alarm = speaker.n_saw == 0
    for seen in range(speaker.n_saw):
        alarm |= laws.harmful[speaker.saw[seen]] != 0
    return bool(laws.carries_alarms if alarm else laws.carries_others)


@kernel
def walk(body: Record, land: np.ndarray, laws: Record) -> None:
    if body.x == body.to_x and body.y == body.to_y:
        return
    speed = laws.speed * (1 - laws.weariness * body.fatigue)
    x, y, passable = stride(land, body.x, body.y, body.to_x, body.to_y, speed)
    if not passable:
        body.to_x, body.to_y = body.x, body.y
        body.wake |= BLOCKED
        return
    walked = math.sqrt((x - body.x) ** 2 + (y - body.y) ** 2)
    body.fatigue = min(1.0, body.fatigue + laws.tiring * walked * (1 + body.load))
    body.x, body.y = x, y
    if x == body.to_x and y == body.to_y:
        body.wake |= ARRIVAL


@kernel
def nearest_village(villages: np.ndarray, x: float, y: float) -> int:
    nearest, least = 0, math.inf
    for index in range(len(villages)):
        squared = (villages[index, 0] - x) ** 2 + (villages[index, 1] - y) ** 2
        if squared < least:
            nearest, least = index, squared
    return nearest


@kernel
def touch(
    bodies: np.ndarray,
    things: np.ndarray,
    land: np.ndarray,
    sky: Record,
    laws: Record,
    notes: np.ndarray,
) -> None:
    """A body is hurt at most once in a tick, and takes at most one bite."""
    for turn in range(len(bodies)):
        index = (sky.tick + turn) % len(bodies)  # each robot in turn comes first
        body = bodies[index]
        if not body.present:
            continue
        body.pain = body.food = 0.0
        body.chewing = max(0, body.chewing - 1)
        exposed = not protected(land, laws, body.x, body.y)
        for thing in things:
            if (thing.x - body.x) ** 2 + (thing.y - body.y) ** 2 > laws.reach**2:
                continue
            if thing.harm > 0 and thing.resting == 0 and exposed and body.pain == 0:
                body.pain = thing.harm
                thing.run, thing.resting = 0, laws.rest
                note(notes, HURT, index, thing.kind, body.pain)
            if thing.food > 0 and body.chewing == 0:
                body.food, body.chewing = thing.food, laws.bite
                body.load = min(1.0, body.load + laws.burden * thing.food)
                thing.eaten = max(1, thing.eaten)
                note(notes, GATHERED, index, thing.kind, body.food)
        at_risk = sky.weather == THUNDER and exposed and body.pain == 0
        if at_risk and laws.lightning_harm > 0 and uniform(sky) < laws.lightning:
            body.pain = laws.lightning_harm
            note(notes, HURT, index, LIGHTNING, body.pain)
        if body.pain > 0 or body.food > 0:
            body.wake |= TOUCH
