"""Steering: of sixteen headings, the one that best serves the goal and keeps clear of dread.

merit = keenness · cos(angle to the goal) + momentum · cos(angle of the turn)
        - dread_weight · dread - barred_weight · barred
dread = 1 - distance ahead / berth, for the feared thing whose berth that lies deepest in
"""

import math

import numpy as np

from atron.base.jit import Record, kernel
from atron.base.rng import jitter
from atron.protocol.senses import LONGEST_SLEEP
from atron.robot.mind.dispositions import weight
from atron.robot.mind.perception import apart
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import CAUTION, TRACES, State

HEADINGS = np.array([(math.cos(k * math.tau / 16), math.sin(k * math.tau / 16)) for k in range(16)])
STRIDE = LONGEST_SLEEP + 1.0  # far enough that arriving does not wake the robot early


@kernel
def dread(mind: State, settings: PackedSettings, x: float, y: float, margin: float) -> float:
    """How deep (x, y) lies within the berth, plus `margin`, given to feared things."""
    wary = settings.wariness + settings.caution_distance * weight(mind, CAUTION) + margin
    depth = 0.0
    for index in range(TRACES):
        trace = mind.traces[index]
        if trace.urge < 0 and mind.age - trace.time < settings.dread_time:
            berth = wary if trace.seen else wary + settings.hearsay
            depth = max(depth, 1 - apart(x, y, trace.x, trace.y) / max(berth, 1.0))
    return depth


@kernel
def learn_ground(mind: State, felt: Record) -> None:
    """Ground that has stopped the robot seems barred, until it has stood on it."""
    if felt.blocked:
        mind.barred[ahead(felt, mind.to_x, mind.to_y)] = 1.0
    mind.barred[felt.ground[0]] = 0.0


@kernel
def ahead(felt: Record, x: float, y: float) -> int:
    """The ground under the feeler that points most nearly at (x, y)."""
    eighths = math.atan2(y - felt.y, x - felt.x) * 8 / math.tau
    return int(felt.ground[1 + int(eighths + 8.5) % 8])


@kernel
def steer(
    mind: State, settings: PackedSettings, felt: Record, x: float, y: float, keen: float
) -> None:
    """Set the position to act on. `keen` is the weight of the goal (x, y)."""
    mind.to_x, mind.to_y = x, y
    distance = apart(felt.x, felt.y, x, y)
    if distance == 0 and keen > 0:
        return
    dx, dy = (x - felt.x) / max(distance, 1e-9), (y - felt.y) / max(distance, 1e-9)
    reach = min(distance, settings.look_ahead)
    if keen > 0 and dread(mind, settings, felt.x + reach * dx, felt.y + reach * dy, 0.0) == 0:
        return

    walked = max(apart(felt.x, felt.y, mind.x, mind.y), 1e-9)
    last_x, last_y = (felt.x - mind.x) / walked, (felt.y - mind.y) / walked
    most = -math.inf
    for k in range(len(HEADINGS)):
        east, south = HEADINGS[k, 0], HEADINGS[k, 1]
        there_x, there_y = felt.x + settings.look_ahead * east, felt.y + settings.look_ahead * south
        feelers = felt.ground[1 + k // 2], felt.ground[1 + (k + 1) // 2 % 8]
        merit = keen * (east * dx + south * dy)
        merit += settings.momentum * (east * last_x + south * last_y)
        merit -= settings.dread_weight * dread(mind, settings, there_x, there_y, 0.0)
        merit -= settings.barred_weight * max(mind.barred[feelers[0]], mind.barred[feelers[1]])
        merit += felt.blocked * settings.fluster * jitter(mind)
        if merit > most:
            most, mind.to_x, mind.to_y = merit, felt.x + STRIDE * east, felt.y + STRIDE * south
