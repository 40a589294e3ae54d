"""Choosing: the mode follows from where the activation landed, the goal from the strongest need.

In order: flee, rest, go to what is wanted, carry a load or go home, else follow a whim.
"""

import math

from atron.chance import jitter, uniform
from atron.compiled import Record, kernel
from atron.robot.dispositions import experience, weight
from atron.robot.perception import apart
from atron.robot.spots import nearest_spot, relieved
from atron.robot.state import (
    ALERT,
    APPROACH,
    AVOID,
    CALM,
    CAUTION,
    COMPANY,
    CURIOSITY,
    FLEEING,
    FOOD,
    GIVING,
    HOME,
    LONG_AGO,
    NONE,
    RELIEF,
    REST,
    RESTING,
    SPOTS,
    TRACES,
)
from atron.robot.steering import dread, steer
from atron.robot.world_image import way_to

WANDERING, STRAYING, FOLLOWING, REVISITING, HOMING = range(5)
FULL = 0.95
DANGER = -3.0  # fright becomes flight this far inside the berth
DOUBT = 10.0  # how much farther a spot seems for each failure to reach it
REVISIT = 0.25  # the chance that a whim is a spot where there was food
ARRIVED = 0.5


@kernel
def choose(mind: Record, settings: Record, felt: Record) -> None:
    reflect(mind, settings, felt)
    if mind.mode == RESTING and rest(mind, felt):
        return
    was_fleeing = mind.mode == FLEEING
    mind.mode = CALM
    if mind.activation[AVOID] > settings.threshold:
        mind.mode = FLEEING if dread(mind, settings, felt.x, felt.y, DANGER) > 0 else ALERT
    if mind.mode == FLEEING:
        steer(mind, settings, felt, mind.goal_x, mind.goal_y, 0.0)
        return
    if was_fleeing:
        experience(mind, settings, CAUTION, True)

    wanted = most_wanted(mind, settings, felt)
    if wanted != NONE:
        trace = mind.traces[wanted]
        if felt.blocked:
            trace.urge = 0.0
        else:
            steer(mind, settings, felt, trace.x, trace.y, 1.0)
            return
    if not go_home(mind, settings, felt):
        follow_whim(mind, settings, felt)
    x, y = mind.goal_x, mind.goal_y
    if mind.errand >= REVISITING and settings.world_image:
        x, y = way_to(mind, x, y)
    steer(mind, settings, felt, x, y, 1.0)


@kernel
def reflect(mind: Record, settings: Record, felt: Record) -> None:
    """Lay food, pain and relief to the dispositions that led to them."""
    if felt.food > 0 or felt.pain > 0:
        good = felt.food > felt.pain
        experience(mind, settings, COMPANY if felt.n_robots > 0 else CURIOSITY, good)
    if felt.pain > 0:
        experience(mind, settings, CAUTION, False)
        if mind.errand == HOMING:
            experience(mind, settings, GIVING if mind.carrying else HOME, False)
    if felt.food > 0:
        mind.carrying = felt.load >= min(FULL, 1 - settings.giving_load * weight(mind, GIVING))
    if relieved(mind, felt):
        experience(mind, settings, GIVING, True)
    if relieved(mind, felt) or felt.load == 0:
        mind.carrying = False


@kernel
def rest(mind: Record, felt: Record) -> bool:
    """Stay until the stay is over. A spot that gives no rest any more is forgotten."""
    if felt.fatigue > 0 and felt.fatigue >= mind.fatigue:
        slot = nearest_spot(mind, REST, felt.x, felt.y)
        if slot != NONE:
            mind.spots[REST, slot].time = LONG_AGO
        return False
    mind.to_x, mind.to_y = felt.x, felt.y
    return bool(felt.fatigue > 0 or mind.age < mind.until)


@kernel
def most_wanted(mind: Record, settings: Record, felt: Record) -> int:
    """The nearest trace that draws the robot and lies clear of dread; what was seen comes first."""
    wanted, least = NONE, math.inf
    for index in range(TRACES if felt.load < FULL else 0):
        trace = mind.traces[index]
        if trace.urge > 0 and mind.age - trace.time < settings.desire_time:
            distance = apart(felt.x, felt.y, trace.x, trace.y)
            cost = distance + (0 if trace.seen else 10) + (mind.age - trace.time) / 2
            if cost < least and dread(mind, settings, trace.x, trace.y, DANGER) == 0:
                wanted, least = index, cost
    return wanted


@kernel
def go_home(mind: Record, settings: Record, felt: Record) -> bool:
    """Make a spot of relief or of rest the goal, if the body asks for one and one is known."""
    tired = felt.fatigue > settings.tiredness * (0.5 if felt.night else 1.0)
    straying = mind.errand == STRAYING and mind.age < mind.until
    if straying or not (tired or mind.carrying):
        return False
    comfort = RELIEF if mind.carrying else REST
    slot = nearest_spot(mind, comfort, felt.x, felt.y)
    if slot == NONE:
        comfort, slot = REST, nearest_spot(mind, REST, felt.x, felt.y)
    if slot == NONE:
        return False
    spot = mind.spots[comfort, slot]
    arrived = apart(felt.x, felt.y, spot.x, spot.y) < ARRIVED
    if arrived and not mind.carrying:
        experience(mind, settings, HOME, True)
        mind.mode, mind.until = RESTING, mind.age + settings.home_stay * weight(mind, HOME)
        mind.errand, mind.goal_x, mind.goal_y = WANDERING, felt.x, felt.y
    elif arrived or (felt.blocked and mind.errand == HOMING):
        spot.doubt += DOUBT
        if arrived and comfort == RELIEF:
            spot.time = LONG_AGO
        stray(mind, settings, felt)
    else:
        mind.errand, mind.goal_x, mind.goal_y = HOMING, spot.x, spot.y
    return True


@kernel
def stray(mind: Record, settings: Record, felt: Record) -> None:
    """After a failure, act at random for a while: mostly a short one."""
    ticks = settings.patience * uniform(mind) ** 2
    mind.errand, mind.until = STRAYING, mind.age + ticks
    mind.goal_x, mind.goal_y = felt.x + ticks * jitter(mind), felt.y + ticks * jitter(mind)


@kernel
def follow_whim(mind: Record, settings: Record, felt: Record) -> None:
    """Keep to the present whim, or take a new one: another robot, an old spot, or anywhere."""
    if mind.errand == FOLLOWING and mind.other_sensed == mind.age:
        mind.goal_x, mind.goal_y = mind.other_x, mind.other_y
    arrived = apart(felt.x, felt.y, mind.goal_x, mind.goal_y) < ARRIVED
    over = arrived or felt.blocked or mind.age >= mind.until or mind.errand == HOMING
    if not over:
        return
    if mind.errand == STRAYING and mind.age < mind.until:
        stray(mind, settings, felt)
        return
    mind.until = mind.age + settings.patience
    liked = mind.fellow != NONE and mind.cores[mind.fellow, APPROACH] > 0
    sociable = settings.company_chance * weight(mind, COMPANY) * (liked and settings.companionship)
    news = mind.age - mind.other_sensed < 2 * settings.patience
    spot = mind.spots[FOOD, int(uniform(mind) * SPOTS)]
    if uniform(mind) < sociable and news and not felt.blocked:
        mind.errand, mind.goal_x, mind.goal_y = FOLLOWING, mind.other_x, mind.other_y
    elif uniform(mind) < REVISIT and spot.time > LONG_AGO:
        mind.errand, mind.goal_x, mind.goal_y = REVISITING, spot.x, spot.y
        mind.until += 2 * apart(felt.x, felt.y, spot.x, spot.y)
    else:
        x, y = felt.x, felt.y
        home = nearest_spot(mind, REST, x, y)
        if home != NONE:
            x, y = mind.spots[REST, home].x, mind.spots[REST, home].y
        spread = settings.roaming + settings.curiosity_range * weight(mind, CURIOSITY)
        angle, distance = uniform(mind) * math.tau, -spread * math.log(1 - uniform(mind))
        mind.errand = WANDERING
        mind.goal_x, mind.goal_y = x + distance * math.cos(angle), y + distance * math.sin(angle)
