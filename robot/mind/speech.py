"""Speech: when a robot speaks, what it makes of a voice, and what it takes a word's topic to be.

Which word goes with which entry is up to the rule that `mind.speech` names (rules/).
"""

import math

from atron.base.jit import kernel
from atron.base.rng import uniform
from atron.protocol.senses import SILENCE, Felt
from atron.robot.mind.hearsay import place_hearsay
from atron.robot.mind.rules import steps
from atron.robot.mind.rules.declarations import OWN_CORE
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import CELLS, ECHOES, LONG_AGO, NONE, TRACES, State
from atron.robot.mind.traces import apart, oldest
from atron.robot.mind.world_memory import nearest_core


@kernel
def hear(mind: State, settings: PackedSettings, felt: Felt) -> int:
    """Put ẑ of the nearest voice that means anything into `mind.heard`. Returns it, or NONE."""
    understood = NONE
    for index in range(0 if settings.deaf else felt.n_voices):
        voice = felt.voices[index]
        echo = mind.echoes[oldest(mind.echoes)]
        echo.word, echo.x, echo.y, echo.time = voice.what, voice.x, voice.y, mind.age
        if understood != NONE:
            continue
        meaning, repeated = understand(mind, settings, voice.what), voice.what == mind.last_word
        strange = meaning != NONE and repeated and steps.say(mind, settings, meaning) != voice.what
        if strange:
            meaning = NONE
        mind.last_word, mind.last_meaning = voice.what, meaning
        if meaning != NONE:
            understood = index
        if (
            meaning == NONE and settings.puzzlement and settings.learning
        ):  # go and see what it is about
            mind.traces[place_hearsay(mind, settings, NONE, voice.x, voice.y)].urge = 1.0
    return understood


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
        chance = 1.0 if fresh else settings.alarm_chatter if trace.urge < 0 else settings.chatter
    else:
        chance = settings.relay if trace.urge < 0 and felt.n_things == 0 else 0.0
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


@kernel
def understand(mind: State, settings: PackedSettings, word: int) -> int:
    """Put a word's core ẑ into `mind.heard`. Returns the entry that it stands for, or NONE."""
    entry = steps.hear(mind, settings, word)
    if entry == OWN_CORE:
        return nearest_core(mind, mind.heard)
    if not 0 <= entry < mind.entries:
        return NONE
    for cell in range(CELLS):
        mind.heard[cell] = mind.cores[entry, cell]
    return entry


@kernel
def learn_words(mind: State, settings: PackedSettings) -> None:
    """Take as a word's topic the thing seen nearest its speaker, a little before or after it."""
    topic_distance = settings.topic_distance or settings.topic_share * max(mind.sight, 1.0)
    for slot in range(ECHOES):
        echo = mind.echoes[slot]
        if mind.age - echo.time > settings.topic_time * settings.hindsight:
            continue
        topic, likeliest = NONE, settings.likely_topic
        for index in range(TRACES):
            trace = mind.traces[index]
            lapse = abs(trace.time - echo.time)
            if trace.seen and lapse <= 2 * settings.topic_time * settings.hindsight:
                remoteness = apart(trace.x, trace.y, echo.x, echo.y) / topic_distance
                likely = math.exp(-lapse / settings.topic_time) / (1 + remoteness**4)
                if likely > likeliest:
                    topic, likeliest = index, likely
        if topic != NONE:
            trace = mind.traces[topic]
            # A word other than its own calls for an answer, whichever of the two it then says.
            trace.fresh |= steps.say(mind, settings, trace.entry) != echo.word
            steps.learn(mind, settings, trace.entry, echo.word, likeliest)
            echo.time = LONG_AGO
