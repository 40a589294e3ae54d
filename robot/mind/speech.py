"""Speech: when a robot speaks. Which word it says is up to the rule that `mind.speech` names.

A feared thing that comes into sight startles it: it cries, starts back, and cries again.
"""

from atron.base.jit import kernel
from atron.base.rng import uniform
from atron.protocol.senses import SILENCE, Felt
from atron.robot.mind.rules import steps
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import NONE, RESTING, State
from atron.robot.mind.traces import apart


@kernel
def speak(mind: State, settings: PackedSettings, felt: Felt, minded: int) -> int:
    """Name what has just come to mind, and now and then what stays there."""
    if mind.crying != NONE:  # Its second step goes on as the first did, so that they make a line.
        entry, mind.crying = mind.crying, NONE
        mind.to_x, mind.to_y = 3 * felt.x - 2 * mind.x, 3 * felt.y - 2 * mind.y
        return utter(mind, settings, entry)
    if minded == NONE:
        return SILENCE
    trace = mind.traces[minded]
    fresh, trace.fresh = trace.fresh, False
    if minded == mind.threat and fresh and trace.came_from == 0 and settings.recoil > 0:
        back = settings.recoil / max(apart(felt.x, felt.y, trace.last_x, trace.last_y), 1e-9)
        mind.to_x = felt.x + back * (felt.x - trace.last_x)
        mind.to_y = felt.y + back * (felt.y - trace.last_y)
        mind.crying = trace.entry
        return utter(mind, settings, trace.entry)
    if trace.seen:
        chance = 1.0 if fresh else settings.chatter * (trace.urge >= 0)
    else:
        alarmed = trace.urge < 0 and mind.mode != RESTING
        chance = settings.relay if alarmed and felt.n_things == 0 else 0.0
    if trace.entry == NONE or mind.age - mind.spoke < settings.breath or uniform(mind) >= chance:
        return SILENCE
    return utter(mind, settings, trace.entry)


@kernel
def utter(mind: State, settings: PackedSettings, entry: int) -> int:
    mind.spoke = mind.age
    word = steps.say(mind, settings, entry)
    if settings.learning:
        steps.said(mind, settings, entry, word)
    return word
