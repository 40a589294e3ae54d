"""Choosing: the mode follows from where the activation landed, the goal from the strongest need.

In order: flee, rest, go to what is wanted, run an errand for the body, else follow a whim.
"""

import math

from atron.base.jit import Record, kernel
from atron.robot.mind.dispositions import PAIN, episode, weight
from atron.robot.mind.errands import (
    follow_whim,
    from_home,
    go_home,
    home_range,
    rest,
)
from atron.robot.mind.perception import apart
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.spots import relieved
from atron.robot.mind.state import (
    ALERT,
    AVOID,
    CALM,
    CAUTION,
    FLEEING,
    GIVING,
    HOME,
    HOMING,
    NONE,
    RESTING,
    REVISITING,
    TRACES,
    State,
)
from atron.robot.mind.steering import dread, steer
from atron.robot.mind.world_image import way_to

FULL = 0.95


@kernel
def choose(mind: State, settings: PackedSettings, felt: Record) -> None:
    """Set the mode, and the position to act on."""
    if mind.mode == RESTING and rest(mind, felt):
        return
    was = mind.mode
    mind.mode = CALM
    if mind.activation[AVOID] > settings.threshold:
        in_danger = dread(mind, settings, felt.x, felt.y, -settings.danger) > 0
        mind.mode = FLEEING if in_danger else ALERT
    if was == FLEEING and mind.age - mind.startled < settings.flight * weight(mind, CAUTION):
        mind.mode = FLEEING
    reflect(mind, settings, felt, was)

    x, y, keen, known = felt.x, felt.y, 1.0, False
    wanted = most_wanted(mind, settings, felt)
    if mind.mode == FLEEING:
        keen = 0.0
    elif wanted != NONE:
        x, y = mind.traces[wanted].x, mind.traces[wanted].y
    else:
        if not go_home(mind, settings, felt):
            follow_whim(mind, settings, felt)
        x, y, known = mind.goal_x, mind.goal_y, mind.errand >= REVISITING
        if mind.errand == HOMING:
            keen += (mind.age - mind.since) / settings.longing
    if known and settings.world_image:
        way_x, way_y = way_to(mind, x, y)
        known = dread(mind, settings, way_x, way_y, 0.0) == 0
        x, y = (way_x, way_y) if known else (x, y)
    if not known:
        mind.step_to = NONE
    steer(mind, settings, felt, x, y, keen)


@kernel
def reflect(mind: State, settings: PackedSettings, felt: Record, was: int) -> None:
    """Lay pain, frights and relief to the dispositions that led to them."""
    if felt.pain > 0 and mind.errand == HOMING:
        episode(mind, settings, GIVING if mind.carrying else HOME, PAIN)
    if mind.mode == FLEEING != was and mind.age - mind.startled > settings.patience:
        episode(mind, settings, CAUTION, mind.age - mind.startled)  # a short peace proves it right
        mind.startled = mind.age
    if relieved(mind, felt) and mind.errand == HOMING:
        episode(mind, settings, GIVING, mind.age - mind.fed)

    giving = weight(mind, GIVING)
    if felt.food > 0:
        mind.fed = mind.age
        mind.carrying |= felt.load >= min(FULL, 1 - settings.giving_load * giving)
    if felt.load == 0 or relieved(mind, felt):
        mind.carrying = felt.load > FULL * 0.5 ** (settings.giving_halves * giving)


@kernel
def most_wanted(mind: State, settings: PackedSettings, felt: Record) -> int:
    """The nearest trace that draws the robot and lies clear of dread, or NONE."""
    wanted, least = NONE, math.inf
    for index in range(TRACES if felt.load < FULL else 0):
        trace = mind.traces[index]
        if trace.urge > 0 and mind.age - trace.time < settings.desire_time:
            cost = apart(felt.x, felt.y, trace.x, trace.y) + (mind.age - trace.time) / 2
            if trace.entry == NONE:  # an unknown word
                cost -= settings.unseen
            elif not trace.seen:
                afar = from_home(mind, trace.x, trace.y) > home_range(mind, settings)
                cost += math.inf if afar else settings.unseen
            if cost < least and dread(mind, settings, trace.x, trace.y, -settings.danger) == 0:
                wanted, least = index, cost
    if wanted != NONE and felt.blocked:
        mind.traces[wanted].urge = 0.0
        return NONE
    return wanted
