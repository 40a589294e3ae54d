"""Perceiving: what is in sight leaves traces, touches are appraised, and one thing is attended to.

salience = (|worth| + 0.1) · (2 if shunned) · (4 if not yet attended to) / (distance + 3)
"""

import math
from typing import TypeVar

from atron.base.jit import Record, kernel
from atron.base.records import Rows
from atron.protocol.senses import LONGEST_SLEEP
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import LONG_AGO, NONE, TRACES, Memory, State
from atron.robot.mind.world_memory import appraise, recognise, suppose

Kept = TypeVar("Kept", bound=Memory)

SAME_THING = 14.0  # an entry seen this near its trace is taken for the same thing, moved
AT_HAND = 3.0  # a feeling is laid to the nearest thing if that is this near
ON_TOP = 0.5  # a thing this near is touched, even if nothing is felt


@kernel
def apart(x: float, y: float, other_x: float, other_y: float) -> float:
    return math.sqrt((x - other_x) ** 2 + (y - other_y) ** 2)


@kernel
def oldest(slots: Rows[Kept]) -> int:
    """The slot that a new memory takes."""
    found = 0
    for slot in range(len(slots)):
        if slots[slot].time < slots[found].time:
            found = slot
    return found


@kernel
def perceive(mind: State, settings: PackedSettings, felt: Record) -> int:
    """Take in a percept. Returns the trace of the thing attended to, or NONE."""
    mind.elapsed = min(max(felt.tick - mind.tick, 1), LONGEST_SLEEP)
    mind.age += mind.elapsed
    attended, most = NONE, 0.0
    for index in range(felt.n_things):
        thing = felt.things[index]
        entry = recognise(mind, settings, thing.what)
        slot = leave_trace(mind, entry, thing.x, thing.y, True)
        trace = mind.traces[slot]
        distance = apart(felt.x, felt.y, thing.x, thing.y)
        if settings.learning:
            if trace.fresh and mind.worth[entry] < settings.hunch:
                suppose(mind, entry, settings.extinction)
            feeling = felt.food - felt.pain
            # Between two bites nothing is felt, so only a first touch can count as dull.
            dull = distance < ON_TOP and mind.touches[entry] == 0
            if index == 0 and ((feeling != 0 and distance < AT_HAND) or dull):
                appraise(mind, settings, entry, feeling)
                trace.fresh |= felt.pain > 0 or mind.touches[entry] == 1
        worth = mind.worth[entry]
        salience = (abs(worth) + 0.1) * (2 if worth < 0 else 1) * (4 if trace.fresh else 1)
        if salience / (distance + 3) > most:
            attended, most = slot, salience / (distance + 3)

    for index in range(TRACES):  # what should be right here and is not, is gone
        trace = mind.traces[index]
        missing = trace.urge > 0 and LONG_AGO < trace.time < mind.age
        if missing and apart(felt.x, felt.y, trace.x, trace.y) < AT_HAND:
            trace.urge = 0.0
    return attended


@kernel
def leave_trace(mind: State, entry: int, x: float, y: float, seen: bool) -> int:
    """Move the trace of this thing to (x, y), or put a new one over the oldest."""
    slot, nearest = NONE, SAME_THING
    for index in range(TRACES):
        trace = mind.traces[index]
        if trace.entry == entry and trace.seen == seen and LONG_AGO < trace.time < mind.age:
            distance = apart(x, y, trace.x, trace.y)
            if distance < nearest:
                slot, nearest = index, distance
    if slot == NONE:
        slot = oldest(mind.traces)
        mind.traces[slot].time, mind.traces[slot].urge = LONG_AGO, 0.0
    trace = mind.traces[slot]
    trace.fresh |= mind.age - trace.time > 2 * LONGEST_SLEEP
    if trace.fresh or trace.urge >= 0:  # a fright stays with the place where it began
        trace.x, trace.y = x, y
    trace.entry, trace.seen, trace.time = entry, seen, mind.age
    return slot
