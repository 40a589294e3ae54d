"""Steering: of sixteen headings, the one that best follows a pull and keeps clear of dread.

merit = pull · heading + momentum · cos(angle of the turn)
        - dread_weight · dread along the heading - barred_weight · barred
"""

import math

import numpy as np

from atron.base.jit import kernel
from atron.base.rng import jitter
from atron.protocol.senses import LONGEST_SLEEP, Felt
from atron.robot.mind.dread import dread_along
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import HEADINGS, State
from atron.robot.mind.traces import apart

ANGLES = [k * math.tau / HEADINGS for k in range(HEADINGS)]
DIRECTIONS = np.array([(math.cos(angle), math.sin(angle)) for angle in ANGLES])
STRIDE = LONGEST_SLEEP + 1.0  # far enough that arriving does not wake the robot early


@kernel
def learn_ground(mind: State, felt: Felt) -> None:
    """Ground that has stopped the robot seems barred, until it has stood on it."""
    if felt.blocked:
        mind.barred[ahead(felt, mind.to_x, mind.to_y)] = 1.0
    mind.barred[felt.ground[0]] = 0.0


@kernel
def ahead(felt: Felt, x: float, y: float) -> int:
    """The ground under the feeler that points most nearly at (x, y)."""
    eighths = math.atan2(y - felt.y, x - felt.x) * 8 / math.tau
    return int(felt.ground[1 + int(eighths + 8.5) % 8])


@kernel
def toward(
    mind: State, settings: PackedSettings, felt: Felt, x: float, y: float, keen: float
) -> None:
    """Head for (x, y): straight, if nothing feared is in the way. `keen` is the goal's pull."""
    mind.to_x, mind.to_y = x, y
    distance = apart(felt.x, felt.y, x, y)
    if distance > 0:
        east, south = (x - felt.x) / distance, (y - felt.y) / distance
        if dread_along(mind, felt.x, felt.y, east, south, min(distance, settings.look_ahead)) > 0:
            steer(mind, settings, felt, keen * east, keen * south)


@kernel
def steer(mind: State, settings: PackedSettings, felt: Felt, pull_x: float, pull_y: float) -> None:
    """Set the position to act on, a stride along the heading of most merit."""
    walked = max(apart(felt.x, felt.y, mind.x, mind.y), 1e-9)
    pull_x += settings.momentum * (felt.x - mind.x) / walked
    pull_y += settings.momentum * (felt.y - mind.y) / walked
    most = -math.inf
    for k in range(HEADINGS):
        east, south = DIRECTIONS[k, 0], DIRECTIONS[k, 1]
        feelers = felt.ground[1 + k // 2], felt.ground[1 + (k + 1) // 2 % 8]
        merit = east * pull_x + south * pull_y
        merit -= settings.barred_weight * max(mind.barred[feelers[0]], mind.barred[feelers[1]])
        if felt.blocked:
            merit += settings.fluster * jitter(mind)
        if merit > most:  # Dread can only lower it, and takes longest to work out.
            feared = dread_along(mind, felt.x, felt.y, east, south, settings.look_ahead)
            merit -= settings.dread_weight * feared
        if merit > most:
            most, mind.to_x, mind.to_y = merit, felt.x + STRIDE * east, felt.y + STRIDE * south
