"""Meetings: what a robot learns between a thing's coming into sight and its leaving.

`sight`    the mean distance at which things come into sight
`reach`    the farthest distance from which a thing has come and hurt it
`margin`   grows when it is hurt by a thing whose place it knew, and shrinks with calm meetings
`escapes`  the share of meetings in which a feared thing did not come

A feared thing that is met within `reach` and does not come, several times in a row, is forgiven.
"""

import math

from atron.base.jit import kernel
from atron.protocol.senses import FARTHEST, Felt
from atron.robot.mind.hearsay import confirm_hearsay
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.shelter import learn_shelter, on_restful_ground
from atron.robot.mind.state import AVOID, NONE, TRACES, State, Trace
from atron.robot.mind.traces import SAME_THING, apart, minded, new_trace, relocate, trace_near
from atron.robot.mind.world_memory import confirm_harm, doubt_harm, suppose

PACE = 0.1  # a thing that nears the robot by this much in a tick is coming for it
FASTEST_THING = 2.0  # no thing goes farther in a tick
SIGHT_RATE = 0.05
REACH_FORGETTING = 0.02  # at each hurt


@kernel
def follow(
    mind: State, settings: PackedSettings, felt: Felt, entry: int, x: float, y: float
) -> int:
    """The trace of a thing in sight, brought up to date. A fright stays where it began."""
    distance = apart(felt.x, felt.y, x, y)
    slot = in_meeting(mind, entry, x, y)
    if slot != NONE:
        watch(mind, settings, felt, mind.traces[slot], x, y)
    else:
        slot = trace_near(mind, entry, True, x, y, SAME_THING * max(mind.sight, distance))
        if slot == NONE:
            slot = new_trace(mind, settings, entry, True, x, y)
        begin_meeting(mind, settings, mind.traces[slot], x, y, distance)
    trace = mind.traces[slot]
    trace.time, trace.last_x, trace.last_y = mind.age, x, y
    trace.nearest = min(trace.nearest, distance) if not on_restful_ground(mind, felt) else FARTHEST
    return slot


@kernel
def in_meeting(mind: State, entry: int, x: float, y: float) -> int:
    """The trace of the thing of this entry that was in sight about here a moment ago, or NONE."""
    slot, nearest = NONE, math.inf
    for index in range(TRACES):
        trace = mind.traces[index]
        if trace.entry == entry and trace.open and trace.seen and trace.time < mind.age:
            moved = apart(x, y, trace.last_x, trace.last_y)
            if moved < min(nearest, 1 + FASTEST_THING * (mind.age - trace.time)):
                slot, nearest = index, moved
    return slot


@kernel
def begin_meeting(
    mind: State, settings: PackedSettings, trace: Trace, x: float, y: float, distance: float
) -> None:
    mind.sightings += 1
    mind.sight += max(SIGHT_RATE, 1 / mind.sightings) * (distance - mind.sight)
    trace.expected = trace.urge < 0 and minded(mind, settings, trace)
    relocate(trace, x, y, trace.expected)
    trace.fresh, trace.open, trace.came_from, trace.nearest = True, True, 0.0, FARTHEST
    trace.chasing = False
    confirm_hearsay(mind, settings, trace)


@kernel
def watch(
    mind: State, settings: PackedSettings, felt: Felt, trace: Trace, x: float, y: float
) -> None:
    """The thing is still in sight, now at (x, y). Is it coming?"""
    if trace.urge >= 0:
        trace.x, trace.y = x, y
        return
    lapse, distance = mind.age - trace.time, apart(felt.x, felt.y, x, y)
    neared = apart(felt.x, felt.y, trace.last_x, trace.last_y) - distance
    coming = neared > PACE * lapse
    if coming and trace.came_from == 0:
        just_now = lapse <= 2
        trace.came_from = (
            apart(mind.x, mind.y, trace.last_x, trace.last_y) if just_now else distance
        )
    if trace.chasing and settings.learning:
        learn_shelter(mind, felt, coming)
    trace.chasing = (
        coming and felt.pain == 0 and (trace.chasing or not on_restful_ground(mind, felt))
    )


@kernel
def learn_from_hurt(mind: State, settings: PackedSettings, trace: Trace) -> None:
    mind.reach = max(trace.came_from, mind.reach * (1 - REACH_FORGETTING))
    confirm_harm(mind, trace.entry)
    trace.came_from = max(trace.came_from, 1e-9)
    if trace.expected:
        mind.margin += settings.margin_rise * (settings.margin - mind.margin)
        trace.expected = False


@kernel
def end_meeting(mind: State, settings: PackedSettings, trace: Trace) -> None:
    trace.open, entry = False, trace.entry
    if not (settings.learning and mind.cores[entry, AVOID] > 0):
        return
    mind.escapes += settings.trust_rate * ((trace.came_from == 0) - mind.escapes)
    if trace.came_from > 0:
        confirm_harm(mind, entry)
        suppose(mind, entry, -settings.extinction)
        return
    suppose(mind, entry, settings.extinction)
    mind.margin *= 1 - settings.margin_fall
    if trace.nearest < mind.reach:
        doubt_harm(mind, settings, entry)
