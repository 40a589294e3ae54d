"""Robots' bodies: they speak, walk, tire, and touch things."""

import math

import numpy as np

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.base.rng import uniform
from atron.core_world.events import note, rounded
from atron.core_world.grid import Grid, Point, near
from atron.core_world.laws import Laws
from atron.core_world.state import ANSWERED, SETTLED, STORE, THUNDER, Body, Sky, Thing
from atron.core_world.terrain import ground_at, in_village, protected, stride
from atron.protocol.events import GATHERED, GAVE, HURT, LIGHTNING, NO_TOPIC, SAID, SAW, Event
from atron.protocol.senses import SILENCE, Wake

ARRIVAL, BLOCKED, TOUCH = int(Wake.ARRIVAL), int(Wake.BLOCKED), int(Wake.TOUCH)
SMALLEST_GIFT = 0.001
NOTHING = 2**31  # beyond the number of any thing


@kernel
def answer(body: Body, x: float, y: float, word: int) -> None:
    """Hold an act until it takes effect."""
    body.next_x, body.next_y, body.next_word, body.answer = x, y, word, ANSWERED


@kernel
def move_bodies(
    bodies: Rows[Body],
    land: np.ndarray,
    villages: np.ndarray,
    sky: Sky,
    laws: Laws,
    events: Rows[Event],
) -> None:
    for index in range(len(bodies)):
        body = bodies[index]
        if not body.present:
            continue
        body.word = SILENCE
        if sky.tick >= body.due:
            if body.answer == ANSWERED:
                body.to_x, body.to_y = body.next_x, body.next_y
                if body.next_word != SILENCE:
                    speak(index, body, laws, events)
            body.answer = SETTLED

        was_on = ground_at(land, body.x, body.y)
        walk(body, land, laws)
        body.load = max(0.0, body.load - laws.appetite)
        if in_village(land, body.x, body.y):
            body.fatigue = max(0.0, body.fatigue - laws.recovery)
        stepped_on_store = ground_at(land, body.x, body.y) == STORE != was_on
        if stepped_on_store and body.load >= 2 * SMALLEST_GIFT:
            body.load /= 2
            body.wake |= TOUCH
            note(events, GAVE, index, nearest_village(villages, body.x, body.y), rounded(body.load))


@kernel
def speak(index: int, body: Body, laws: Laws, events: Rows[Event]) -> None:
    """The channel may hold the word back. An alarm is said in sight of harm, or of nothing."""
    said = note(events, SAID, index, body.next_word, 0.0)
    alarm = body.n_saw == 0
    for seen in range(body.n_saw):
        kind = body.saw[seen]
        note(events, SAW, index, kind, 0.0)
        said.topic = kind if seen == 0 or said.topic == kind else NO_TOPIC
        alarm |= laws.harmful[kind] != 0
    if laws.carries_alarms if alarm else laws.carries_others:
        body.word = body.next_word


@kernel(inline=True)
def walk(body: Body, land: np.ndarray, laws: Laws) -> None:
    if body.x == body.to_x and body.y == body.to_y:
        return
    speed = laws.speed * (1 - laws.weariness * body.fatigue)
    x, y, passable = stride(land, laws, body.x, body.y, body.to_x, body.to_y, speed)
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
    bodies: Rows[Body],
    things: Rows[Thing],
    land: np.ndarray,
    sky: Sky,
    laws: Laws,
    events: Rows[Event],
    of_things: Grid,
    found: Rows[Point],
) -> None:
    """A body is hurt at most once in a tick, and takes at most one bite."""
    thunders = sky.weather == THUNDER and laws.lightning_harm > 0
    first = sky.tick % max(1, len(bodies))  # each robot in turn comes first
    for turn in range(first, first + len(bodies)):
        index = turn if turn < len(bodies) else turn - len(bodies)
        body = bodies[index]
        if not body.present:
            continue
        body.chewing = max(0, body.chewing - 1)
        exposed = not protected(land, laws, body.x, body.y)
        hurts = feeds = NOTHING  # Of several things, the first in the world's order counts.
        for touched in range(near(of_things, body.x, body.y, laws.reach, found)):
            number = found[touched].number
            if things[number].harm > 0 and things[number].resting == 0 and exposed:
                hurts = min(hurts, number)
            if things[number].food > 0 and body.chewing == 0:
                feeds = min(feeds, number)

        if feeds < hurts:
            bite(index, body, things[feeds], laws, events)
        if hurts != NOTHING:
            things[hurts].run, things[hurts].resting = 0, laws.rest
            hurt(index, body, things[hurts].kind, things[hurts].harm, events)
            if hurts <= feeds != NOTHING:
                bite(index, body, things[feeds], laws, events)
        elif thunders and exposed and uniform(sky) < laws.lightning:
            hurt(index, body, LIGHTNING, laws.lightning_harm, events)


@kernel
def hurt(index: int, body: Body, kind: int, pain: float, events: Rows[Event]) -> None:
    body.pain = min(1.0, body.pain + pain)
    body.wake |= TOUCH
    note(events, HURT, index, kind, rounded(pain))


@kernel
def bite(index: int, body: Body, thing: Thing, laws: Laws, events: Rows[Event]) -> None:
    body.food, body.chewing = min(1.0, body.food + thing.food), laws.bite
    body.load = min(1.0, body.load + laws.burden * thing.food)
    body.wake |= TOUCH
    thing.eaten = max(1, thing.eaten)
    note(events, GATHERED, index, thing.kind, rounded(thing.food))
