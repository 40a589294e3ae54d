"""Shelter: a robot learns whether feared things leave off where it rests, and if so runs there.

    faith = 1 - (how often a near one kept coming, on ground that has rested it) / (the same elsewhere)

Until a robot has been threatened on such ground, it takes all ground to be alike.
"""

from atron.base.jit import kernel
from atron.protocol.senses import Felt
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import State

MEMORY = 100  # moments of threat, on each of the two sorts of ground


@kernel
def on_restful_ground(mind: State, felt: Felt) -> bool:
    return bool(mind.restful[felt.ground[0]])


@kernel
def learn_shelter(mind: State, felt: Felt, coming: bool) -> None:
    """A feared thing is within the robot's `reach`, and has or has not come nearer."""
    restful = int(on_restful_ground(mind, felt))
    if mind.restful[mind.underfoot] == restful:  # It has been on such ground all the while.
        mind.threats[restful] += 1 - mind.threats[restful] / MEMORY
        mind.pursuits[restful] += coming - mind.pursuits[restful] / MEMORY


@kernel
def faith_in_shelter(mind: State, settings: PackedSettings) -> float:
    """From 0, no safer than elsewhere, to 1."""
    if not settings.sheltering or mind.pursuits[0] == 0:
        return 0.0
    elsewhere, doubt = mind.pursuits[0] / mind.threats[0], settings.shelter_evidence
    there = (mind.pursuits[1] + doubt * elsewhere) / (mind.threats[1] + doubt)
    return float(max(0.0, 1 - there / elsewhere))
