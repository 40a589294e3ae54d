"""Topics: a hearer cannot know what a word is about, and guesses from what it sees near the voice.

likelihood = exp(-ticks between sight and voice / span) / (1 + (distance / radius)⁴)

A word is kept as an *echo* until a topic is found. One that is unknown is kept longer. A double cry
is kept longest, and points at a place, so a thing that was or will be met there is its topic.
"""

import math

from atron.base.jit import kernel
from atron.robot.mind.rules import steps
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import ECHOES, LONG_AGO, NONE, TRACES, Echo, State
from atron.robot.mind.traces import apart

KNOWN, UNKNOWN, PLACED = range(3)  # the sorts of echo
NEAR_VOICE, NEAR_PLACE = 1.6, 0.8  # radii, in sights


@kernel
def keep_echo(
    mind: State, settings: PackedSettings, word: int, x: float, y: float, sort: int
) -> None:
    """It takes the place of a lasting one like it from about there, or of the next to fade."""
    slot, soonest = 0, math.inf
    for index in range(ECHOES):
        echo = mind.echoes[index]
        fades = echo.time + span(settings, echo)
        alike = KNOWN != sort == echo.sort and echo.word == word
        if alike and apart(x, y, echo.x, echo.y) < mind.sight / 2:
            fades = -math.inf
        if fades < soonest:
            slot, soonest = index, fades
    echo = mind.echoes[slot]
    echo.word, echo.x, echo.y, echo.time, echo.sort = word, x, y, mind.age, sort


@kernel
def span(settings: PackedSettings, echo: Echo) -> float:
    """The ticks for which its topic is looked for."""
    if not settings.hindsight:
        return 0.0
    if echo.sort == PLACED:
        return 2 * settings.dread_time
    return settings.puzzle_time if echo.sort == UNKNOWN else settings.topic_time


@kernel
def learn_words(mind: State, settings: PackedSettings, seeing: bool) -> None:
    """Give each echo its likeliest topic, if it has one. Only a sight can bring an old echo one."""
    near_voice = settings.topic_distance or NEAR_VOICE * max(mind.sight, 1.0)
    for echo in mind.echoes:
        ticks = span(settings, echo)
        if mind.age - echo.time > ticks * seeing:
            continue
        radius = NEAR_PLACE * max(mind.sight, 1.0) if echo.sort == PLACED else near_voice
        # An old echo has been held against all that was seen before this moment.
        since = echo.time - 2 * ticks if echo.time == mind.age else mind.age
        topic, likeliest = NONE, settings.likely_topic
        for index in range(TRACES):
            trace = mind.traces[index]
            if (trace.time >= since) & trace.seen and (echo.sort != PLACED or trace.urge < 0):
                squared = (trace.x - echo.x) ** 2 + (trace.y - echo.y) ** 2
                likely = 1 / (1 + (squared / radius**2) ** 2)
                if likely > likeliest:  # The lapse can only lower it, and takes longer to work out.
                    likely *= math.exp(-abs(trace.time - echo.time) / max(ticks, 1.0))
                if likely > likeliest:
                    topic, likeliest = index, likely
        if topic != NONE:
            trace = mind.traces[topic]
            # A word other than its own calls for an answer, whichever of the two it then says.
            trace.fresh |= steps.say(mind, settings, trace.entry) != echo.word
            steps.learn(mind, settings, trace.entry, echo.word, likeliest)
            echo.time = LONG_AGO
