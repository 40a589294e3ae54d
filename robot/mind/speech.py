"""Speech: when a robot speaks, what it makes of a voice, and what it takes a word's topic to be.

Which word goes with which entry is up to the rule that `mind.speech` names (rules/).
"""

import math

from atron.base.jit import kernel
from atron.base.rng import uniform
from atron.protocol.senses import SILENCE, Felt, Sign
from atron.robot.mind.hearsay import first_cry, keep_cry, overhear, wonder
from atron.robot.mind.rules import steps
from atron.robot.mind.rules.declarations import OWN_CORE
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import AVOID, CELLS, ECHOES, LONG_AGO, NONE, TRACES, Echo, State
from atron.robot.mind.traces import apart
from atron.robot.mind.world_memory import nearest_core


@kernel
def hear(mind: State, settings: PackedSettings, felt: Felt) -> int:
    """Returns the nearest voice about something feared, else the nearest that means anything, or
    NONE. Its ẑ is put into `mind.heard`."""
    understood, meant = NONE, NONE
    for index in range(0 if settings.deaf else felt.n_voices):
        voice = felt.voices[index]
        meaning = interpret(mind, settings, voice)
        mind.last_word, mind.last_meaning = voice.what, meaning
        if meaning == NONE:
            wonder(mind, settings, voice.x, voice.y)
        elif understood == NONE or mind.cores[meaning, AVOID] > mind.cores[meant, AVOID]:
            understood, meant = index, meaning
        keep_echo(mind, settings, voice, meaning == NONE)
    if understood != NONE and felt.n_voices > 1:
        mind.last_word, mind.last_meaning = felt.voices[understood].what, meant
        if understand(mind, settings, mind.last_word) != meant:
            recall_core(mind, meant)
    return understood


@kernel
def interpret(mind: State, settings: PackedSettings, voice: Sign) -> int:
    """`understand`, in context. It matters for a word that is not quite the robot's own."""
    meaning = understand(mind, settings, voice.what)
    if meaning != NONE and steps.say(mind, settings, meaning) == voice.what:
        overhear(mind, settings, meaning, voice.x, voice.y)
        return meaning
    if voice.what == mind.last_word:  # Twice alike is no slip of the ear, but a new word.
        return NONE
    first = first_cry(mind, voice.x, voice.y)
    if first != NONE and mind.cries[first].entry != NONE:
        return recall_core(mind, mind.cries[first].entry)
    if meaning != NONE and mind.cores[meaning, AVOID] < 0:
        keep_cry(mind, NONE, voice.x, voice.y)
    return meaning


@kernel
def keep_echo(mind: State, settings: PackedSettings, voice: Sign, unknown: bool) -> None:
    """It takes the place of the same unknown word from about there, or of the echo next to fade."""
    slot, soonest = 0, math.inf
    for index in range(ECHOES):
        echo = mind.echoes[index]
        fades = echo.time + lasts(settings, echo)
        if unknown and echo.unknown and echo.word == voice.what:
            if apart(voice.x, voice.y, echo.x, echo.y) < mind.sight / 2:
                fades = -math.inf
        if fades < soonest:
            slot, soonest = index, fades
    echo = mind.echoes[slot]
    echo.word, echo.x, echo.y, echo.time = voice.what, voice.x, voice.y, mind.age
    echo.unknown = unknown


@kernel
def lasts(settings: PackedSettings, echo: Echo) -> float:
    """The ticks for which its topic is looked for."""
    return (settings.puzzle_time if echo.unknown else settings.topic_time) * settings.hindsight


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
    return recall_core(mind, entry) if 0 <= entry < mind.entries else NONE


@kernel
def recall_core(mind: State, entry: int) -> int:
    for cell in range(CELLS):
        mind.heard[cell] = mind.cores[entry, cell]
    return entry


@kernel
def learn_words(mind: State, settings: PackedSettings) -> None:
    """Take as a word's topic the thing seen nearest its speaker, a little before or after it."""
    topic_distance = settings.topic_distance or settings.topic_share * max(mind.sight, 1.0)
    for slot in range(ECHOES):
        echo = mind.echoes[slot]
        if mind.age - echo.time > lasts(settings, echo):
            continue
        topic, likeliest = NONE, settings.likely_topic
        for index in range(TRACES):
            trace = mind.traces[index]
            lapse = abs(trace.time - echo.time)
            if trace.seen and lapse <= 2 * lasts(settings, echo):
                remoteness = apart(trace.x, trace.y, echo.x, echo.y) / topic_distance
                likely = math.exp(-lapse / max(lasts(settings, echo), 1.0)) / (1 + remoteness**4)
                if likely > likeliest:
                    topic, likeliest = index, likely
        if topic != NONE:
            trace = mind.traces[topic]
            # A word other than its own calls for an answer, whichever of the two it then says.
            trace.fresh |= steps.say(mind, settings, trace.entry) != echo.word
            steps.learn(mind, settings, trace.entry, echo.word, likeliest)
            echo.time = LONG_AGO
