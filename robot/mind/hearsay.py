"""Hearsay: where a thing that was only heard of is taken to be, and how far that is believed.

A wanted thing is looked for at the voice. A feared one is not there: a robot that sees one cries,
starts back, and cries again. So a hearer puts it as far behind the two cries as its own sight goes:

    place = first + sight · (first - second) / |first - second|

    trust ← trust + η (1 if the thing turned out to be there, else 0  -  trust)
"""

from atron.base.jit import kernel
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import AVOID, CRIES, LONG_AGO, NONE, SHUNNED, SOUGHT, State, Trace
from atron.robot.mind.traces import (
    SAME_THING,
    apart,
    drop,
    minded,
    new_trace,
    oldest,
    relocate,
    trace_near,
)
from atron.robot.mind.world_memory import doubt_harm, suppose

REPEAT = 3.0  # a second cry comes within so many ticks of the first, and within so many steps


@kernel
def place_hearsay(mind: State, settings: PackedSettings, entry: int, x: float, y: float) -> int:
    """The trace for a voice at (x, y) about this entry. NONE for a cry that tells no place yet."""
    if entry == NONE or mind.cores[entry, AVOID] < 0:
        for cry in mind.cries:  # A call from where a cry was never repeated puts that right.
            if entry != NONE and cry.entry != NONE and apart(x, y, cry.x, cry.y) < mind.sight / 2:
                cry.time = LONG_AGO
        slot = trace_near(mind, entry, False, x, y, SAME_THING * mind.sight)
        if slot == NONE or mind.traces[slot].urge < 0:
            slot = new_trace(mind, settings, entry, False, x, y)
        trace = mind.traces[slot]
        trace.x, trace.y, trace.time, trace.open = x, y, mind.age, entry != NONE
        return slot
    first = first_cry(mind, x, y)
    if first == NONE:
        keep_cry(mind, entry, x, y)
        return NONE
    mind.cries_placed += settings.learning
    return locate(mind, settings, first, entry, x, y)


@kernel
def wonder(mind: State, settings: PackedSettings, x: float, y: float) -> None:
    """An unknown word draws a robot, unless it is grown up and knows a double cry for an alarm."""
    first = first_cry(mind, x, y)
    wise = mind.cries_placed >= settings.known_cries and mind.age > settings.youth
    if first != NONE and wise:
        mind.traces[locate(mind, settings, first, NONE, x, y)].urge = -1.0
        lure = trace_near(mind, NONE, False, x, y, REPEAT)
        if lure != NONE and mind.traces[lure].urge > 0:
            drop(mind.traces[lure])
        return
    keep_cry(mind, NONE, x, y)
    if settings.puzzlement and settings.learning:
        mind.traces[place_hearsay(mind, settings, NONE, x, y)].urge = 1.0


@kernel
def locate(
    mind: State, settings: PackedSettings, first: int, entry: int, x: float, y: float
) -> int:
    """The trace for a cry that has been repeated at (x, y)."""
    mind.cries[first].time = LONG_AGO
    x, y = cause_of(mind, settings, first, x, y)
    return place_danger(mind, settings, entry, x, y)


@kernel
def cause_of(
    mind: State, settings: PackedSettings, first: int, x: float, y: float
) -> tuple[float, float]:
    """The place that the crier has started back from."""
    cry = mind.cries[first]
    lead = (settings.lead * mind.sight + settings.recoil) / apart(x, y, cry.x, cry.y)
    return cry.x + lead * (cry.x - x), cry.y + lead * (cry.y - y)


@kernel
def overhear(mind: State, settings: PackedSettings, entry: int, x: float, y: float) -> None:
    """One who names a feared thing again without having stirred is not running from it."""
    for cry in mind.cries:
        stayed = cry.entry == entry and cry.x == x and cry.y == y
        lately = REPEAT < mind.age - cry.time < settings.cry_time
        if stayed and lately and settings.imitation and settings.learning:
            suppose(mind, entry, settings.imitation_rate)
            doubt_harm(mind, settings, entry)


@kernel
def keep_cry(mind: State, entry: int, x: float, y: float) -> None:
    """With NONE for the entry, it is a word that may have been a cry, misheard."""
    cry = mind.cries[oldest(mind.cries)]
    cry.x, cry.y, cry.time, cry.entry = x, y, mind.age, entry


@kernel
def first_cry(mind: State, x: float, y: float) -> int:
    """The slot of the cry that a voice at (x, y) would be the repeat of, or NONE."""
    for slot in range(CRIES):
        cry = mind.cries[slot]
        if 0 < mind.age - cry.time <= REPEAT and 0 < apart(x, y, cry.x, cry.y) < REPEAT:
            return slot
    return NONE


@kernel
def place_danger(mind: State, settings: PackedSettings, entry: int, x: float, y: float) -> int:
    """News of a thing whose place the robot has seen for itself only keeps that memory fresh."""
    near = SAME_THING * mind.sight
    known = trace_near(mind, entry, True, x, y, near)
    slot = trace_near(mind, entry, False, x, y, near)
    if slot == NONE:
        slot = new_trace(mind, settings, entry, False, x, y)
    trace = mind.traces[slot]
    relocate(trace, x, y, trace.urge < 0)
    trace.spread, trace.time, trace.open = settings.spread * mind.sight, mind.age, True
    remembered = known != NONE and minded(mind, settings, mind.traces[known])
    if remembered and mind.traces[known].urge < 0:
        trace.x, trace.y, trace.spread = mind.traces[known].x, mind.traces[known].y, 0.0
        judge_hearsay(mind, settings, trace, True)
    return slot


@kernel
def confirm_hearsay(mind: State, settings: PackedSettings, seen: Trace) -> None:
    """A thing has come into sight. What was heard of it is true, and no longer needed."""
    slot = trace_near(mind, seen.entry, False, seen.x, seen.y, SAME_THING * mind.sight)
    if slot != NONE:
        judge_hearsay(mind, settings, mind.traces[slot], True)
        drop(mind.traces[slot])


@kernel
def judge_hearsay(mind: State, settings: PackedSettings, heard: Trace, true: bool) -> None:
    """Each cry or call is judged once."""
    if heard.open and heard.entry != NONE and settings.trust and settings.learning:
        sort = SHUNNED if mind.cores[heard.entry, AVOID] > 0 else SOUGHT
        mind.trust[sort] += settings.trust_rate * (true - mind.trust[sort])
    heard.open = False
