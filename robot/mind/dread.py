"""Dread: how far a robot keeps from where a feared thing has been seen or heard of.

    berth = wary distance · (1 + caution_share · caution) + the trace's spread
    dread = Σ over feared traces of  belief · (1 - distance / berth),  where that is positive

The wary distance follows from the robot's own meetings, and belief fades with a trace's age. With
`mind.trust`, what was only heard of is believed as far as such cries have come true, and a robot
that mostly gets away unnoticed does not remember cries at all.
"""

import math

from atron.base.jit import kernel
from atron.robot.mind.dispositions import weight
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import CAUTION, NONE, SHUNNED, State

FIRST_STEP = 2.0
BEYOND_REACH = 1.2
HEED_FADES = 0.1  # over this much of the share of escapes, up to `carefree`


@kernel
def wary_distance(mind: State, settings: PackedSettings) -> float:
    if settings.wariness > 0:
        return settings.wariness
    return (1 + mind.margin) * max(BEYOND_REACH * mind.reach, settings.berth * mind.sight)


@kernel
def list_dangers(mind: State, settings: PackedSettings) -> None:
    """Put the place, berth and belief of each feared trace into `mind.dangers`."""
    caution = weight(mind, CAUTION)
    berth = wary_distance(mind, settings) * (1 + settings.caution_share * caution)
    berth += settings.caution_distance * caution
    mind.n_dangers, trust = 0, mind.trust[SHUNNED]
    heed = min(1.0, (settings.carefree - mind.escapes) / HEED_FADES) if settings.trust else 1.0
    for trace in mind.traces:
        belief = 1 - (mind.age - trace.time) / settings.dread_time
        if trace.urge < 0 and trace.seen:
            add_danger(mind, trace.x, trace.y, berth, belief)
        elif trace.urge < 0:
            wider = berth + trace.spread + settings.hearsay
            add_danger(mind, trace.x, trace.y, wider, max(0.0, belief) * trust * heed)
    for cry in mind.cries:  # One cry tells only that the crier's place is no good for a while.
        belief = 1 - (mind.age - cry.time) / min(settings.cry_time, settings.dread_time)
        if cry.entry != NONE:
            add_danger(mind, cry.x, cry.y, berth + settings.hearsay, belief * trust)


@kernel
def add_danger(mind: State, x: float, y: float, berth: float, belief: float) -> None:
    if belief > 0:
        danger = mind.dangers[mind.n_dangers]
        danger.x, danger.y, danger.berth, danger.belief = x, y, berth, belief
        mind.n_dangers += 1


@kernel
def dread(mind: State, x: float, y: float) -> float:
    return dread_along(mind, x, y, 0.0, 0.0, 0.0)


@kernel
def dread_along(mind: State, x: float, y: float, east: float, south: float, length: float) -> float:
    """Each danger counts where a walk from (x, y) comes nearest to it, after its first step."""
    total = 0.0
    for index in range(mind.n_dangers):
        danger = mind.dangers[index]
        dx, dy = danger.x - x, danger.y - y
        along = min(length, max(FIRST_STEP, dx * east + dy * south))
        squared = (dx - along * east) ** 2 + (dy - along * south) ** 2
        if squared < danger.berth**2:
            total += danger.belief * (1 - math.sqrt(squared) / danger.berth)
    return total
