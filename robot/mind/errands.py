"""Errands: what a robot does when nothing at hand draws or frightens it.

It goes home when tired or laden. Otherwise it follows a whim: another robot, a spot where it has
eaten, or a random place within its range.
"""

import math

from atron.base.jit import kernel
from atron.base.rng import jitter, uniform
from atron.protocol.senses import Felt
from atron.robot.mind.dispositions import episode, weight
from atron.robot.mind.dread import dread
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.shelter import FIRM_FAITH, faith_in_shelter
from atron.robot.mind.spots import SAME_SPOT, nearest_spot, relieved
from atron.robot.mind.state import (
    APPROACH,
    COMPANY,
    CURIOSITY,
    FOLLOWING,
    FOOD,
    GIVING,
    HOME,
    HOMING,
    LONG_AGO,
    NONE,
    RELIEF,
    REST,
    RESTING,
    REVISITING,
    SPOTS,
    STRAYING,
    WANDERING,
    State,
)
from atron.robot.mind.traces import apart

ARRIVED = 0.5


@kernel
def set_out(mind: State, errand: int, x: float, y: float, ticks: float) -> None:
    if errand != mind.errand:
        mind.since = mind.age
    mind.errand, mind.goal_x, mind.goal_y, mind.until = errand, x, y, mind.age + ticks


@kernel
def go_home(mind: State, settings: PackedSettings, felt: Felt) -> bool:
    """Make a spot of relief or of rest the goal, if the body asks for one and one is known."""
    sleepy = (felt.night or mind.errand == HOMING) and mind.age - mind.rested > settings.wakefulness
    tired = sleepy or felt.fatigue > settings.tiredness
    if not (tired or mind.carrying) or (mind.errand == STRAYING and mind.age < mind.until):
        return False
    comfort = RELIEF if mind.carrying else REST
    slot = nearest_spot(mind, comfort, felt.x, felt.y)
    if slot == NONE:
        comfort, slot = REST, nearest_spot(mind, REST, felt.x, felt.y)
    if slot == NONE:
        return False

    spot = mind.spots[comfort][slot]
    arrived = apart(felt.x, felt.y, spot.x, spot.y) < ARRIVED
    if mind.carrying and relieved(mind, felt):  # take the step back that led to this, to repeat it
        set_out(mind, STRAYING, mind.x, mind.y, mind.elapsed)
    elif arrived and not mind.carrying:
        episode(mind, settings, HOME, mind.age - mind.since)
        mind.mode = RESTING
        set_out(mind, WANDERING, felt.x, felt.y, settings.home_stay * weight(mind, HOME))
    elif arrived or (felt.blocked and mind.errand == HOMING):
        spot.doubt += settings.doubt
        if arrived and comfort == RELIEF:
            spot.time = LONG_AGO
        stray(mind, felt, settings.patience * uniform(mind) ** 2)
    else:
        set_out(mind, HOMING, spot.x, spot.y, 0.0)
    return True


@kernel
def leave_load(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """After a flight into shelter it may step on the store there, or look for one farther in."""
    giving = weight(mind, GIVING)
    if settings.leaving_loads and felt.load > 0 and uniform(mind) < giving / (1 + giving):
        x, y = home_near(mind, felt.x, felt.y)
        slot = nearest_spot(mind, RELIEF, felt.x, felt.y)
        store = mind.spots[RELIEF][max(slot, 0)]
        if slot != NONE and apart(felt.x, felt.y, store.x, store.y) < SAME_SPOT:
            x, y = store.x, store.y
        set_out(mind, STRAYING, x, y, apart(felt.x, felt.y, x, y) + 1)


@kernel
def stray(mind: State, felt: Felt, ticks: float) -> None:
    """After a failure, act at random for a while."""
    set_out(mind, STRAYING, felt.x + ticks * jitter(mind), felt.y + ticks * jitter(mind), ticks)


@kernel
def rest(mind: State, settings: PackedSettings, felt: Felt) -> bool:
    """Stay until the stay is over. A spot that gives no rest any more is forgotten."""
    chased = mind.threat != NONE and mind.traces[mind.threat].came_from > 0
    if chased and faith_in_shelter(mind, settings) <= FIRM_FAITH:
        return False
    if felt.fatigue > 0 and felt.fatigue >= mind.fatigue:
        slot = nearest_spot(mind, REST, felt.x, felt.y)
        if slot != NONE:
            mind.spots[REST][slot].time = LONG_AGO
        return False
    mind.to_x, mind.to_y, mind.rested = felt.x, felt.y, mind.age
    return bool(felt.fatigue > 0 or mind.age < mind.until)


@kernel
def follow_whim(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """Keep to the present whim, or take a new one."""
    if mind.errand == FOLLOWING and mind.other_sensed == mind.age:
        mind.goal_x, mind.goal_y = mind.other_x, mind.other_y
    waiting = mind.errand == FOLLOWING and felt.n_robots > 0
    arrived = apart(felt.x, felt.y, mind.goal_x, mind.goal_y) < ARRIVED and not waiting
    if mind.age < mind.until:
        feared = dread(mind, mind.goal_x, mind.goal_y) > settings.boldness
        if not (arrived or felt.blocked or (feared and mind.age > mind.since)):
            return
        if mind.errand == STRAYING:
            stray(mind, felt, mind.until - mind.age)
            return
    end_whim(mind, settings, felt)
    for _ in range(int(settings.whims)):
        take_whim(mind, settings, felt)
        if dread(mind, mind.goal_x, mind.goal_y) <= settings.boldness:
            break


@kernel
def end_whim(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """It is an episode for the disposition that led to it."""
    if mind.errand == FOLLOWING:
        episode(mind, settings, COMPANY, mind.age - mind.fed)
    elif mind.errand == WANDERING:
        episode(mind, settings, CURIOSITY, 1 + mind.age - mind.since)
    mind.since = mind.age


@kernel
def take_whim(mind: State, settings: PackedSettings, felt: Felt) -> None:
    liked = mind.fellow != NONE and mind.cores[mind.fellow, APPROACH] > 0 and settings.companionship
    lately = mind.age - mind.other_sensed < settings.patience and not felt.blocked
    youth = max(0.0, 1 - mind.age / settings.childhood)
    company = weight(mind, COMPANY) + settings.clinging * youth
    sociable = settings.company_chance * (1 + company) / want(mind, settings)
    spot = mind.spots[FOOD][int(uniform(mind) * SPOTS)]
    within = spot.time > LONG_AGO and from_home(mind, spot.x, spot.y) < home_range(mind, settings)
    if liked and lately and uniform(mind) < sociable:
        ticks = settings.company_stay * weight(mind, COMPANY)
        set_out(mind, FOLLOWING, mind.other_x, mind.other_y, ticks)
    elif within and not felt.blocked and uniform(mind) < settings.revisiting * want(mind, settings):
        ticks = settings.patience + 3 * apart(felt.x, felt.y, spot.x, spot.y)
        set_out(mind, REVISITING, spot.x, spot.y, ticks)
    else:
        x, y = home_near(mind, felt.x, felt.y)
        any_way = felt.blocked or apart(felt.x, felt.y, x, y) < settings.at_home
        turn = math.pi if any_way else settings.rounding
        angle = math.atan2(felt.y - y, felt.x - x) + turn * (2 * uniform(mind) - 1)
        distance = home_range(mind, settings) * (1 + uniform(mind)) / 2
        x, y = x + distance * math.cos(angle), y + distance * math.sin(angle)
        set_out(mind, WANDERING, x, y, settings.patience + distance)


@kernel
def home_range(mind: State, settings: PackedSettings) -> float:
    """How far from home the robot cares to go. It grows with the want of food."""
    fed_range = settings.roaming + settings.curiosity_range * weight(mind, CURIOSITY)
    return float(fed_range * want(mind, settings))


@kernel
def want(mind: State, settings: PackedSettings) -> float:
    return float(min(settings.starved, 1 + ((mind.age - mind.fed) / settings.hunger) ** 2))


@kernel
def home_near(mind: State, x: float, y: float) -> tuple[float, float]:
    """The spot of rest nearest to (x, y); a robot that knows none is at home anywhere."""
    slot = nearest_spot(mind, REST, x, y)
    return (x, y) if slot == NONE else (mind.spots[REST][slot].x, mind.spots[REST][slot].y)


@kernel
def from_home(mind: State, x: float, y: float) -> float:
    home_x, home_y = home_near(mind, x, y)
    return apart(x, y, home_x, home_y)
