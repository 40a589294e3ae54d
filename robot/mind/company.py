"""Learning from other robots: what their company is worth, and what they make of things.

Another robot is one more appearance. Since it is never felt, its worth is how much better life
has gone with one in sight than without:

    worth = (fortune in company - fortune alone) / (|fortune in company| + |fortune alone|)
"""

from atron.base.jit import kernel
from atron.protocol.senses import LONGEST_SLEEP, Felt, Sign
from atron.robot.mind.perception import AT_HAND
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import NONE, RESTING, State, Trace
from atron.robot.mind.traces import apart
from atron.robot.mind.world_memory import doubt_harm, recognise, revalue, suppose

SHYEST = 3
FASTEST_ROBOT = 1.2  # a robot that seems to have moved faster than this is another robot


@kernel
def watch_others(mind: State, settings: PackedSettings, felt: Felt, seen: int) -> None:
    if felt.n_voices > 0 and not settings.deaf and mind.age - mind.other_seen > LONGEST_SLEEP:
        mind.other_x, mind.other_y = felt.voices[0].x, felt.voices[0].y
        mind.other_sensed = mind.age
    if felt.n_robots > 0:
        other = felt.robots[0]
        stranger, mind.fellow = mind.fellow == NONE, recognise(mind, settings, other.what)
        if stranger:
            mind.shyness = SHYEST * settings.stranger_fear
        watched = mind.other_seen == mind.age - mind.elapsed
        if watched and seen != NONE and settings.learning and settings.imitation:
            imitate(mind, settings, other, mind.traces[seen])
        mind.other_x, mind.other_y = other.x, other.y
        mind.other_seen = mind.other_sensed = mind.age

    if mind.shyness > 0:  # A hurt in company confirms its fear, and one alone tells against it.
        if felt.pain > 0 and settings.learning:
            mind.shyness += 1 if felt.n_robots > 0 else -1
        revalue(mind, mind.fellow, -settings.hunch if mind.shyness > 0 else settings.hunch)
    elif settings.learning and settings.companionship and mind.mode != RESTING:
        together = int(felt.n_robots > 0)
        surprise = felt.food - felt.pain - mind.fortune[together] * mind.elapsed
        mind.fortune[together] += settings.company_rate * surprise
        alone, accompanied = mind.fortune[0], mind.fortune[1]
        if mind.fellow != NONE and mind.touches[mind.fellow] == 0:
            scale = abs(accompanied) + abs(alone) + settings.evidence
            revalue(mind, mind.fellow, (accompanied - alone) / scale)


@kernel
def imitate(mind: State, settings: PackedSettings, other: Sign, thing: Trace) -> None:
    """A thing that another walks up to or stays at seems better; one that it leaves, worse."""
    moved = apart(other.x, other.y, mind.other_x, mind.other_y)
    if moved > FASTEST_ROBOT * mind.elapsed:
        return
    distance = apart(other.x, other.y, thing.last_x, thing.last_y)
    neared = apart(mind.other_x, mind.other_y, thing.last_x, thing.last_y) - distance
    if moved > 0:
        suppose(mind, thing.entry, settings.imitation_rate * neared / moved)
    elif distance < AT_HAND:
        suppose(mind, thing.entry, settings.imitation_rate)
        if thing.urge < 0 and thing.came_from == 0 and thing.entry != mind.fellow:
            doubt_harm(mind, settings, thing.entry)
