"""Perceiving: what is in sight leaves traces, touches are appraised, and one thing is attended to.

salience = (|worth| + 0.1) · (4 if shunned) · (4 if not yet attended to) / (distance + 3)
"""

from atron.base.jit import kernel
from atron.protocol.senses import LONGEST_SLEEP, Felt
from atron.robot.mind.hearsay import judge_hearsay
from atron.robot.mind.meetings import end_meeting, follow, learn_from_hurt
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import AVOID, NONE, TRACES, State
from atron.robot.mind.traces import apart, minded
from atron.robot.mind.world_memory import appraise, recognise

AT_HAND = 3.0  # a feeling is laid to the nearest thing if that is this near
MEETING_GAP = LONGEST_SLEEP + 2  # the ticks out of sight that end a meeting
ON_TOP = 0.5  # a thing this near is touched, even if nothing is felt


@kernel
def perceive(mind: State, settings: PackedSettings, felt: Felt) -> int:
    """Take in a percept. Returns the trace of the thing attended to, or NONE."""
    mind.elapsed = min(max(felt.tick - mind.tick, 1), LONGEST_SLEEP)
    mind.age += mind.elapsed
    attended, most, mind.threat = NONE, 0.0, NONE
    stranger = felt.n_robots > 0 and mind.shyness > 0  # The nearest robot is then one more thing.
    for index in range(felt.n_things + stranger):
        thing = felt.things[index] if index < felt.n_things else felt.robots[0]
        entry = recognise(mind, settings, thing.what)
        slot = follow(mind, settings, felt, entry, thing.x, thing.y)
        trace, distance = mind.traces[slot], apart(felt.x, felt.y, thing.x, thing.y)
        if index == 0 < felt.n_things and settings.learning:
            feel(mind, settings, felt, slot, distance)
        if mind.cores[entry, AVOID] > 0:  # It is kept clear of before its turn to be attended to.
            trace.urge = -1.0
            mind.threat = slot if mind.threat == NONE else mind.threat
        worth = mind.worth[entry]
        salience = (abs(worth) + 0.1) * (4 if worth < 0 else 1) * (4 if trace.fresh else 1)
        if salience / (distance + 3) > most:
            attended, most = slot, salience / (distance + 3)
    miss_what_is_gone(mind, settings, felt)
    return attended


@kernel
def feel(mind: State, settings: PackedSettings, felt: Felt, slot: int, distance: float) -> None:
    """Lay pain and food to the nearest thing."""
    trace, feeling = mind.traces[slot], felt.food - felt.pain
    # Between two bites nothing is felt, so only a first touch can count as dull.
    dull = distance < ON_TOP and mind.touches[trace.entry] == 0
    if (feeling != 0 and distance < AT_HAND) or dull:
        appraise(mind, settings, trace.entry, feeling)
        trace.fresh |= mind.touches[trace.entry] == 1
        if feeling < 0:
            learn_from_hurt(mind, settings, trace)


@kernel
def miss_what_is_gone(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """A meeting ends when the thing has left sight. What should be in plain sight is gone."""
    in_plain_sight = settings.plain_sight * mind.sight
    farthest = max(AT_HAND, in_plain_sight)
    for slot in range(TRACES):
        trace = mind.traces[slot]
        lapse = mind.age - trace.time
        if trace.open & trace.seen & (lapse > MEETING_GAP):
            end_meeting(mind, settings, trace)
        squared = (felt.x - trace.x) ** 2 + (felt.y - trace.y) ** 2
        if squared >= farthest**2 or lapse == 0 or not minded(mind, settings, trace):
            continue
        plain = AT_HAND if trace.urge > 0 else in_plain_sight - trace.spread
        away = trace.urge < 0 and lapse < settings.return_time  # It may be after someone.
        if plain > 0 and not away and squared < plain**2:
            if not trace.seen:
                judge_hearsay(mind, settings, trace, False)
            trace.urge = 0.0
