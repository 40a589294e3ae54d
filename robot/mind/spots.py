"""Spots where the body has felt better: rested, relieved of a load, or fed.

A robot is told of no village and no store. Home is wherever its fatigue has fallen.
"""

from atron.base.jit import kernel
from atron.protocol.senses import Felt
from atron.robot.mind.state import FOOD, LONG_AGO, NONE, RELIEF, REST, SPOTS, State
from atron.robot.mind.traces import apart, oldest

SAME_SPOT = 14.0
LIGHTENED = 0.6  # a load that falls to this share of itself between two percepts was left


@kernel
def relieved(mind: State, felt: Felt) -> bool:
    return bool(felt.load > 0 and felt.load < LIGHTENED * mind.load)


@kernel
def learn_spots(mind: State, felt: Felt) -> None:
    if felt.fatigue != mind.fatigue and felt.ground[0] == mind.underfoot:
        mind.restful[felt.ground[0]] = felt.fatigue < mind.fatigue
    if felt.fatigue < mind.fatigue and felt.ground[0] == mind.underfoot:
        mark(mind, REST, felt.x, felt.y, 0.2)
    if relieved(mind, felt):
        mark(mind, RELIEF, felt.x, felt.y, 1.0)
    if felt.food > 0:
        mark(mind, FOOD, felt.x, felt.y, 1.0)


@kernel
def mark(mind: State, comfort: int, x: float, y: float, rate: float) -> None:
    """Move the spot that is about here toward (x, y), or put a new one over the oldest."""
    for slot in range(SPOTS):
        spot = mind.spots[comfort][slot]
        if spot.time > LONG_AGO and apart(x, y, spot.x, spot.y) < SAME_SPOT:
            spot.x, spot.y = spot.x + rate * (x - spot.x), spot.y + rate * (y - spot.y)
            spot.time, spot.doubt = mind.age, 0.0
            return
    spot = mind.spots[comfort][oldest(mind.spots[comfort])]
    spot.x, spot.y, spot.time, spot.doubt = x, y, mind.age, 0.0


@kernel
def nearest_spot(mind: State, comfort: int, x: float, y: float) -> int:
    """Its slot, or NONE. A spot that has been hard to reach counts as farther."""
    nearest, least = NONE, 1e300
    for slot in range(SPOTS):
        spot = mind.spots[comfort][slot]
        distance = apart(x, y, spot.x, spot.y) + spot.doubt
        if spot.time > LONG_AGO and distance < least:
            nearest, least = slot, distance
    return nearest
