"""Topics: a hearer cannot know what a word is about, and guesses from what it sees near the voice.

likelihood = exp(-ticks between sight and voice / topic_time) / (1 + (distance / topic_distance)⁴)
"""

import math

from atron.base.jit import kernel
from atron.protocol.senses import Sign
from atron.robot.mind.rules import steps
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import ECHOES, LONG_AGO, NONE, TRACES, Echo, State
from atron.robot.mind.traces import apart

TOPIC_SIGHTS = 1.6


@kernel
def keep_echo(mind: State, settings: PackedSettings, voice: Sign, unknown: bool) -> None:
    """It takes the place of the same unknown word from about there, or of the echo next to fade."""
    slot, soonest = 0, math.inf
    for index in range(ECHOES):
        echo = mind.echoes[index]
        fades = echo.time + lasts(settings, echo)
        same = unknown and echo.unknown and echo.word == voice.what
        if same and apart(voice.x, voice.y, echo.x, echo.y) < mind.sight / 2:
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
def learn_words(mind: State, settings: PackedSettings) -> None:
    """Take as a word's topic the thing seen nearest its speaker, a little before or after it."""
    topic_distance = settings.topic_distance or TOPIC_SIGHTS * max(mind.sight, 1.0)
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
