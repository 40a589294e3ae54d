"""Who wakes in this tick, and what each of them senses."""

import math

import numpy as np

from atron.base.jit import Record, kernel
from atron.base.rng import scatter, uniform
from atron.core_world.events import HEARD, WOKE, note
from atron.core_world.terrain import square_at, visible
from atron.protocol.senses import (
    FEELER,
    LONGEST_SLEEP,
    SILENCE,
    WORD_BITS,
    WORDS,
    Wake,
)

SIGHT, VOICE, BLOCKED = int(Wake.SIGHT), int(Wake.VOICE), int(Wake.BLOCKED)
SKY, TIME = int(Wake.SKY), int(Wake.TIME)
FEELERS = np.array(
    [(0.0, 0.0)]
    + [(FEELER * math.cos(k * math.tau / 8), FEELER * math.sin(k * math.tau / 8)) for k in range(8)]
)


@kernel
def sense(
    bodies: np.ndarray,
    things: np.ndarray,
    land: np.ndarray,
    sky: Record,
    laws: Record,
    senses: np.ndarray,
    notes: np.ndarray,
) -> None:
    for index in range(len(bodies)):
        body, felt = bodies[index], senses[index]
        if not body.present:
            continue
        felt.x, felt.y = body.x, body.y
        view = look(index, bodies, things, land, sky, laws, felt)
        listen(index, bodies, sky, laws, felt, notes)
        body.asleep += 1
        body.wake |= SIGHT * (view != body.scene) | VOICE * (felt.n_voices > 0) | SKY * sky.changed
        body.scene = view
        if body.wake == 0 and body.asleep >= LONGEST_SLEEP:
            body.wake = TIME
        if body.wake != 0:
            feel(body, things, land, sky, felt)
            note(notes, WOKE, index, body.wake, 0.0)
            body.wake = body.asleep = 0
    for body in bodies:
        body.word = SILENCE


@kernel
def look(
    me: int,
    bodies: np.ndarray,
    things: np.ndarray,
    land: np.ndarray,
    sky: Record,
    laws: Record,
    felt: Record,
) -> np.uint64:
    """List what is in sight, things by their index, and return a digest of who they are."""
    x, y, sight = felt.x, felt.y, sky.sight
    view = np.uint64(0)
    felt.n_things = felt.n_robots = 0
    for index in range(len(things)):
        thing = things[index]
        if abs(thing.x - x) <= sight and visible(land, x, y, thing.x, thing.y, sight):
            felt.n_things = insert(felt.things, felt.n_things, index, thing.x, thing.y, x, y)
            view += scatter(np.uint64(2 * index + 1))
    for index in range(len(bodies)):
        other = bodies[index]
        if abs(other.x - x) > sight or index == me or not other.present:
            continue
        if visible(land, x, y, other.x, other.y, sight):
            looks = int(laws.appearance)
            felt.n_robots = insert(felt.robots, felt.n_robots, looks, other.x, other.y, x, y)
            view += scatter(np.uint64(2 * index + 2))
    return view


@kernel
def listen(
    me: int, bodies: np.ndarray, sky: Record, laws: Record, felt: Record, notes: np.ndarray
) -> None:
    felt.n_voices = 0
    x, y = felt.x, felt.y
    for index in range(len(bodies)):
        other = bodies[index]
        speaks = other.word != SILENCE and index != me
        if speaks and (other.x - x) ** 2 + (other.y - y) ** 2 <= sky.hearing**2:
            felt.n_voices = insert(felt.voices, felt.n_voices, index, other.x, other.y, x, y)
    for heard in range(felt.n_voices):
        voice = felt.voices[heard]
        speaker = voice.what
        voice.what = garble(bodies[speaker].word, sky, laws)
        note(notes, HEARD, me, speaker, voice.what)


@kernel
def garble(word: int, sky: Record, laws: Record) -> int:
    """The word as one hearer gets it."""
    if laws.scrambled:
        return int(uniform(sky) * WORDS)
    if laws.mishearing > 0:
        for bit in range(WORD_BITS):
            word ^= (uniform(sky) < laws.mishearing) << bit
    return word


@kernel
def insert(
    signs: np.ndarray, count: int, what: int, x: float, y: float, from_x: float, from_y: float
) -> int:
    """Put a sign into a list that is nearest first, dropping the farthest. Returns the count."""
    squared = (x - from_x) ** 2 + (y - from_y) ** 2
    slot = count
    while slot > 0:
        before = signs[slot - 1]
        if (before.x - from_x) ** 2 + (before.y - from_y) ** 2 <= squared:
            break
        if slot < len(signs):
            signs[slot] = before
        slot -= 1
    if slot < len(signs):
        signs[slot].what, signs[slot].x, signs[slot].y = what, x, y
    return min(count + 1, len(signs))


@kernel
def feel(body: Record, things: np.ndarray, land: np.ndarray, sky: Record, felt: Record) -> None:
    """Complete a percept. Kinds stay with the world; the robot gets appearances."""
    body.n_saw = felt.n_things
    for seen in range(body.n_saw):
        thing = things[felt.things[seen].what]
        body.saw[seen], felt.things[seen].what = thing.kind, thing.appearance
    for k in range(len(FEELERS)):
        felt.ground[k] = square_at(land, body.x + FEELERS[k, 0], body.y + FEELERS[k, 1]).ground
    felt.tick, felt.weather, felt.night = sky.tick, sky.weather, sky.night
    felt.pain, felt.food, felt.load, felt.fatigue = body.pain, body.food, body.load, body.fatigue
    felt.blocked = body.wake & BLOCKED != 0
