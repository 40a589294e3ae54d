"""Shelter: a robot learns whether feared things leave off where it rests, and if so runs there.

    faith = 1 - (how often a chase went on, on ground that rests it) / (the same elsewhere)

Until a robot has been chased onto such ground, it takes all ground to be alike.
"""

from atron.base.jit import kernel
from atron.protocol.senses import Felt
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import State

FIRM_FAITH = 0.5  # With more, a robot stays where it is sheltered.
DOUBT = 0.7  # chases on restful ground, like those elsewhere, that it takes itself to have seen
MEMORY = 100  # moments of a chase, on each of the two sorts of ground


@kernel
def on_restful_ground(mind: State, felt: Felt) -> bool:
    return bool(mind.restful[felt.ground[0]])


@kernel
def learn_shelter(mind: State, felt: Felt, coming: bool) -> None:
    """A feared thing was after the robot a moment ago, and has or has not come nearer since."""
    restful = int(on_restful_ground(mind, felt))
    if mind.restful[mind.underfoot] == restful:  # It has been on such ground all the while.
        mind.threats[restful] += 1 - mind.threats[restful] / MEMORY
        mind.pursuits[restful] += coming - mind.pursuits[restful] / MEMORY


@kernel
def faith_in_shelter(mind: State, settings: PackedSettings) -> float:
    """From 0, no safer than elsewhere, to 1."""
    if not settings.sheltering or mind.pursuits[0] == 0:
        return 0.0
    elsewhere = mind.pursuits[0] / mind.threats[0]
    there = (mind.pursuits[1] + DOUBT * elsewhere) / (mind.threats[1] + DOUBT)
    return float(max(0.0, 1 - there / elsewhere))
