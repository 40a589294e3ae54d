"""Traces: the whereabouts of things that a robot has lately seen or heard of."""

import math
from typing import TypeVar

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import LONG_AGO, NONE, TRACES, Memory, State, Trace

SAME_THING = 1.2  # sights: a thing this near a trace of its entry is that thing, moved
RELOCATION = 0.7  # how far a feared trace moves toward the latest news of it

Kept = TypeVar("Kept", bound=Memory)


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
def trace_near(mind: State, entry: int, seen: bool, x: float, y: float, within: float) -> int:
    """The slot of the nearest trace of this entry that is from before this moment, or NONE."""
    slot, nearest = NONE, within**2
    for index in range(TRACES):
        trace = mind.traces[index]
        if trace.entry == entry and trace.seen == seen and LONG_AGO < trace.time < mind.age:
            squared = (x - trace.x) ** 2 + (y - trace.y) ** 2
            if squared < nearest:
                slot, nearest = index, squared
    return slot


@kernel
def new_trace(
    mind: State, settings: PackedSettings, entry: int, seen: bool, x: float, y: float
) -> int:
    """Put one in place of the trace that has least time left to matter. Returns its slot."""
    slot, soonest = 0, math.inf
    for index in range(TRACES):
        trace = mind.traces[index]
        matters = settings.dread_time if trace.urge < 0 else settings.desire_time
        left = (trace.time - mind.age) / matters
        if left < soonest:
            slot, soonest = index, left
    trace = mind.traces[slot]
    trace.x, trace.y, trace.time, trace.entry, trace.seen = x, y, mind.age, entry, seen
    trace.urge = trace.spread = trace.came_from = 0.0
    trace.fresh, trace.open = True, False
    return slot


@kernel
def relocate(trace: Trace, x: float, y: float, remembered: bool) -> None:
    share = RELOCATION if remembered else 1.0
    trace.x, trace.y = trace.x + share * (x - trace.x), trace.y + share * (y - trace.y)


@kernel
def drop(trace: Trace) -> None:
    trace.time, trace.urge, trace.open = LONG_AGO, 0.0, False


@kernel
def minded(mind: State, settings: PackedSettings, trace: Trace) -> bool:
    """Whether the trace still draws or repels the robot."""
    lasts = settings.dread_time if trace.urge < 0 else settings.desire_time
    return trace.urge != 0 and mind.age - trace.time < lasts
