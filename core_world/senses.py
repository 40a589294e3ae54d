"""Who wakes in this tick, and what each of them senses."""

# mypy takes the fields of a percept for read-only. This is the one place that writes them.
# mypy: disable-error-code="misc"

import math

import numpy as np

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.base.rng import scatter, uniform
from atron.core_world.events import note
from atron.core_world.grid import NUMBERS, Grid, Point, fill, near, put, sort_key, sort_nearest
from atron.core_world.laws import Laws
from atron.core_world.state import AWAITED, Body, Sky, Thing
from atron.core_world.terrain import ground_at, visible
from atron.protocol.events import HEARD, WOKE, Event
from atron.protocol.senses import (
    FEELER,
    LONGEST_SLEEP,
    MOST_HEARD,
    MOST_SEEN,
    SILENCE,
    WORD_BITS,
    WORDS,
    Felt,
    Wake,
)

SIGHT, VOICE, BLOCKED = int(Wake.SIGHT), int(Wake.VOICE), int(Wake.BLOCKED)
SKY, TIME = int(Wake.SKY), int(Wake.TIME)
NOBODY = -1
FEELERS = np.array(
    [(0.0, 0.0)]
    + [(FEELER * math.cos(k * math.tau / 8), FEELER * math.sin(k * math.tau / 8)) for k in range(8)]
)


@kernel
def sense(
    bodies: Rows[Body],
    things: Rows[Thing],
    land: np.ndarray,
    sky: Sky,
    laws: Laws,
    senses: Rows[Felt],
    events: Rows[Event],
    grids: tuple[Grid, Grid, Grid],
    found: Rows[Point],
    more_found: Rows[Point],
) -> None:
    """A robot's record in `senses` changes only when it wakes."""
    of_things, of_bodies, of_speakers = grids
    present = speakers = 0
    for index in range(len(bodies)):
        body = bodies[index]
        if body.present:
            present = put(found, present, index, body.x, body.y)
            if body.word != SILENCE:
                speakers = put(more_found, speakers, index, body.x, body.y)
    fill(of_bodies, found, present)
    fill(of_speakers, more_found, speakers)

    for index in range(len(bodies)):
        body = bodies[index]
        if not body.present:
            continue
        waiting = body.n_voices > 0
        if speakers > 0:
            listen(index, bodies, sky, laws, events, of_speakers, found)
        body.asleep += 1
        body.wake |= VOICE * (body.n_voices > 0) | SKY * sky.changed
        if sky.tick < body.due:
            continue
        n_things, scene = look(body, NOBODY, land, sky, laws, of_things, found)
        n_robots, company = look(body, index, land, sky, laws, of_bodies, more_found)
        body.wake |= SIGHT * (scene + company != body.scene)
        body.scene = scene + company
        if body.wake == 0 and body.asleep >= LONGEST_SLEEP:
            body.wake = TIME
        if body.wake == 0:
            continue

        felt = senses[index]
        felt.n_things = body.n_saw = sort_nearest(found, n_things, MOST_SEEN)
        for seen in range(felt.n_things):  # Kinds stay with the world; the robot gets appearances.
            thing, sign = things[found[seen].key & NUMBERS], felt.things[seen]
            sign.what, sign.x, sign.y = thing.appearance, thing.x, thing.y
            body.saw[seen] = thing.kind
        felt.n_robots = sort_nearest(more_found, n_robots, MOST_SEEN)
        for seen in range(felt.n_robots):
            other, sign = bodies[more_found[seen].key & NUMBERS], felt.robots[seen]
            sign.what, sign.x, sign.y = laws.appearance, other.x, other.y
        recall_voices(body, felt, found, waiting)
        feel(body, land, sky, felt)
        note(events, WOKE, index, body.wake, 0.0)
        body.wake = body.asleep = body.n_voices = 0
        body.pain = body.food = 0.0
        body.answer, body.due = AWAITED, sky.tick + 1 + laws.reaction


@kernel(inline=True)
def look(
    body: Body, me: int, land: np.ndarray, sky: Sky, laws: Laws, grid: Grid, found: Rows[Point]
) -> tuple[int, np.uint64]:
    """List the keys of the points in sight. Returns their count, and a digest of who they are."""
    count, digest = 0, np.uint64(0)
    for index in range(near(grid, body.x, body.y, sky.sight, found)):
        other = found[index]
        if other.number != me and visible(land, laws, body.x, body.y, other.x, other.y, sky.sight):
            digest += scatter(np.uint64(2 * other.number + (1 if me == NOBODY else 2)))
            found[count].key = sort_key(other.squared, other.number)
            count += 1
    return count, digest


@kernel(inline=True)
def listen(
    me: int,
    bodies: Rows[Body],
    sky: Sky,
    laws: Laws,
    events: Rows[Event],
    speakers: Grid,
    found: Rows[Point],
) -> None:
    """Add the nearest voices to those that wait for the body's next percept, while it has room."""
    body, count = bodies[me], 0
    for index in range(near(speakers, body.x, body.y, sky.hearing, found, True)):
        found[count].key = sort_key(found[index].squared, found[index].number)
        count += found[index].number != me
    kept = sort_nearest(found, count, MOST_HEARD - body.n_voices)
    for index in range(kept):
        number = found[index].key & NUMBERS
        speaker, voice = bodies[number], body.voices[body.n_voices + index]
        voice.what, voice.x, voice.y = garble(speaker.word, sky, laws), speaker.x, speaker.y
        note(events, HEARD, me, number, float(voice.what))
    body.n_voices += kept


@kernel
def garble(word: int, sky: Sky, laws: Laws) -> int:
    """The word as one hearer gets it."""
    if laws.scrambled:
        return int(uniform(sky) * WORDS)
    if laws.mishearing > 0:
        for bit in range(WORD_BITS):
            word ^= (uniform(sky) < laws.mishearing) << bit
    return word


@kernel(inline=True)
def recall_voices(body: Body, felt: Felt, found: Rows[Point], several_ticks: bool) -> None:
    """Those of several ticks are sorted again, from where the body stands now."""
    for index in range(body.n_voices):
        voice = body.voices[index]
        found[index].key = sort_key((voice.x - body.x) ** 2 + (voice.y - body.y) ** 2, index)
    if several_ticks:
        sort_nearest(found, body.n_voices, MOST_HEARD)
    for index in range(body.n_voices):
        voice, sign = body.voices[found[index].key & NUMBERS], felt.voices[index]
        sign.what, sign.x, sign.y = voice.what, voice.x, voice.y
    felt.n_voices = body.n_voices


@kernel
def feel(body: Body, land: np.ndarray, sky: Sky, felt: Felt) -> None:
    """Complete a percept."""
    for k in range(len(FEELERS)):
        felt.ground[k] = ground_at(land, body.x + FEELERS[k, 0], body.y + FEELERS[k, 1])
    felt.tick, felt.x, felt.y = sky.tick, body.x, body.y
    felt.weather, felt.night = sky.weather, sky.night
    felt.pain, felt.food, felt.load, felt.fatigue = body.pain, body.food, body.load, body.fatigue
    felt.blocked = body.wake & BLOCKED != 0
