"""Choosing: the mode follows from where the activation landed, the goal from the strongest need.

In order: flee, rest, go to what is wanted, run an errand for the body, else follow a whim.
"""

from atron.base.jit import kernel
from atron.protocol.senses import Felt
from atron.robot.mind.dispositions import PAIN, episode, pass_night, weight
from atron.robot.mind.dread import dread, list_dangers, wary_distance
from atron.robot.mind.errands import follow_whim, go_home, home_near, leave_load, rest
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.shelter import FIRM_FAITH, faith_in_shelter, on_restful_ground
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
    SOUGHT,
    TRACES,
    State,
)
from atron.robot.mind.steering import steer, toward
from atron.robot.mind.traces import apart
from atron.robot.mind.world_image import way_to

FULL = 0.95


@kernel
def choose(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """Set the mode, and the position to act on."""
    pass_night(mind, settings, felt)
    if mind.mode == RESTING and rest(mind, settings, felt):
        return
    list_dangers(mind, settings)
    was, mind.mode = mind.mode, new_mode(mind, settings, felt)
    reflect(mind, settings, felt, was)
    if mind.mode == FLEEING:
        flee(mind, settings, felt)
        return

    keen, known = 1.0, False
    wanted = most_wanted(mind, settings, felt)
    if wanted != NONE:
        x, y = mind.traces[wanted].x, mind.traces[wanted].y
    else:
        if not go_home(mind, settings, felt):
            follow_whim(mind, settings, felt)
        x, y, known = mind.goal_x, mind.goal_y, mind.errand >= REVISITING
        if mind.errand == HOMING:
            keen += (mind.age - mind.since) / settings.longing
    if known and settings.world_image:
        way_x, way_y = way_to(mind, settings, x, y)
        known = dread(mind, way_x, way_y) <= settings.boldness
        x, y = (way_x, way_y) if known else (x, y)
    if not known:
        mind.step_to = NONE
    toward(mind, settings, felt, x, y, keen)


@kernel
def new_mode(mind: State, settings: PackedSettings, felt: Felt) -> int:
    startled = mind.age - mind.startled < settings.flight * weight(mind, CAUTION)
    if mind.mode == FLEEING and startled:
        return FLEEING
    if mind.threat != NONE:
        threat = mind.traces[mind.threat]
        near = wary_distance(mind, settings) - settings.danger
        if apart(felt.x, felt.y, threat.last_x, threat.last_y) < near:
            return FLEEING
    if mind.activation[AVOID] <= settings.threshold:
        return CALM
    return FLEEING if dread(mind, felt.x, felt.y) > settings.panic else ALERT


@kernel
def flee(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """Away from the nearest feared thing, and toward a shelter that is near and has served."""
    mind.step_to = NONE
    east = south = 0.0
    faith = faith_in_shelter(mind, settings)
    x, y = home_near(mind, felt.x, felt.y)
    distance = apart(felt.x, felt.y, x, y)
    if on_restful_ground(mind, felt) and faith > FIRM_FAITH:
        mind.to_x, mind.to_y = x, y
        return
    if distance > 0:
        nearness = max(0.0, 1 - distance / (settings.shelter_range * max(mind.sight, 1.0)))
        pull = settings.shelter_weight * faith * nearness / distance
        east, south = pull * (x - felt.x), pull * (y - felt.y)
    if mind.threat != NONE:
        x, y = mind.traces[mind.threat].last_x, mind.traces[mind.threat].last_y
        push = settings.flight_weight / max(apart(felt.x, felt.y, x, y), 1e-9)
        east, south = east + push * (felt.x - x), south + push * (felt.y - y)
    steer(mind, settings, felt, east, south)


@kernel
def reflect(mind: State, settings: PackedSettings, felt: Felt, was: int) -> None:
    """Lay pain, frights and relief to the dispositions that led to them."""
    if felt.pain > 0 and mind.errand == HOMING:
        episode(mind, settings, GIVING if mind.carrying else HOME, PAIN)
    if mind.mode == FLEEING != was and mind.age - mind.startled > settings.patience:
        episode(mind, settings, CAUTION, mind.age - mind.startled)  # a short peace proves it right
        mind.startled = mind.age
    if relieved(mind, felt) and mind.errand == HOMING:
        episode(mind, settings, GIVING, mind.age - mind.fed)
    if was == FLEEING != mind.mode and on_restful_ground(mind, felt):
        leave_load(mind, settings, felt)

    giving = weight(mind, GIVING)
    if felt.food > 0:
        mind.fed = mind.age
        mind.carrying |= felt.load >= min(FULL, 1 - settings.giving_load * giving)
    if felt.load == 0 or relieved(mind, felt):
        mind.carrying = felt.load > FULL * 0.5 ** (settings.giving_halves * giving)


@kernel
def most_wanted(mind: State, settings: PackedSettings, felt: Felt) -> int:
    """The nearest trace that draws the robot and lies clear of dread, or NONE.

    What was only heard of seems farther, the more often such calls have led to nothing.
    """
    wanted, least = NONE, settings.call_range
    for index in range(TRACES if felt.load < FULL else 0):
        trace = mind.traces[index]
        if (trace.urge > 0) & (mind.age - trace.time < settings.desire_time):
            cost = apart(felt.x, felt.y, trace.x, trace.y) + (mind.age - trace.time) / 2
            if trace.entry == NONE:  # an unknown word
                cost -= settings.unseen
            elif not trace.seen:
                cost = (cost + settings.unseen) / max(mind.trust[SOUGHT], 0.1)
            if cost < least and dread(mind, trace.x, trace.y) <= settings.boldness:
                wanted, least = index, cost
    if wanted != NONE and felt.blocked:
        mind.traces[wanted].urge = 0.0
        return NONE
    return wanted
