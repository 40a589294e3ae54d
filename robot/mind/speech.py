"""Speech: a word for each entry, an entry for each word, and how hearing changes both.

`hebb` ties cores to the five bits of a word through one matrix:

    speak y = sgn(M z)      hear ẑ = sgn(Mᵀ y)      learn M ← (1 - γ) M + η y zᵀ

`contrast` keeps each entry's claim on each word. A hearing moves one claim toward 1 and its rivals
toward 0: the entry's other words, and the word's other entries. An entry says its best word that
no other entry claims more strongly. One that has none starts from sgn(M z).
"""

import math

from atron.base.jit import Record, kernel
from atron.base.rng import uniform
from atron.protocol.senses import SILENCE, WORD_BITS, WORDS
from atron.robot.mind.perception import apart, leave_trace, oldest
from atron.robot.mind.state import CELLS, ECHOES, LONG_AGO, NONE, TRACES


@kernel
def hear(mind: Record, settings: Record, felt: Record) -> int:
    """Put ẑ of the nearest voice that means anything into `mind.heard`. Returns it, or NONE."""
    understood = NONE
    for index in range(felt.n_voices):
        voice = felt.voices[index]
        echo = mind.echoes[oldest(mind.echoes)]
        echo.word, echo.x, echo.y, echo.time = voice.what, voice.x, voice.y, mind.age
        if understood != NONE:
            continue
        if decode(mind, settings, voice.what):
            understood = index
        elif settings.puzzlement and settings.learning:  # go and see what it is about
            mind.traces[leave_trace(mind, NONE, voice.x, voice.y, False)].urge = 1.0
    return understood


@kernel
def speak(mind: Record, settings: Record, felt: Record, minded: int) -> int:
    """Name what has just come to mind, and now and then what stays there."""
    if minded == NONE:
        return SILENCE
    trace = mind.traces[minded]
    if trace.seen:
        chance = 1.0 if trace.fresh else settings.chatter
    else:
        chance = settings.relay if trace.urge < 0 and felt.n_things == 0 else 0.0
    trace.fresh = False
    if trace.entry == NONE or mind.age - mind.spoke < settings.breath or uniform(mind) >= chance:
        return SILENCE
    mind.spoke = mind.age
    word = word_for(mind, settings, trace.entry)
    if settings.learning and not settings.hebb and mind.claims[trace.entry, word] == 0:
        mind.claims[trace.entry, word] = settings.coinage
    return word


@kernel
def word_for(mind: Record, settings: Record, entry: int) -> int:
    first = 0
    for bit in range(WORD_BITS):
        level = 0.0
        for cell in range(CELLS):
            level += mind.voice[bit, cell] * mind.cores[entry, cell]
        first |= (level > 0) << bit
    if settings.hebb:
        return first
    best, most = first, -1.0
    for step in range(WORDS):
        word = first ^ step
        claim = mind.claims[entry, word]
        if claim > most and claim >= mind.claims[claimant(mind, word), word]:
            best, most = word, claim
    return best


@kernel
def claimant(mind: Record, word: int) -> int:
    strongest = 0
    for entry in range(mind.entries):
        if mind.claims[entry, word] > mind.claims[strongest, word]:
            strongest = entry
    return strongest


@kernel
def decode(mind: Record, settings: Record, word: int) -> bool:
    if settings.hebb:
        for cell in range(CELLS):
            level = 0.0
            for bit in range(WORD_BITS):
                level += mind.voice[bit, cell] * (1 if word >> bit & 1 else -1)
            mind.heard[cell] = 1.0 if level > 0 else -1.0
        return True
    entry, best = claimant(mind, word), 0.0
    for other in range(WORDS):
        best = max(best, mind.claims[entry, other])
    if mind.claims[entry, word] <= settings.synonymy * best:
        return False
    for cell in range(CELLS):
        mind.heard[cell] = mind.cores[entry, cell]
    return True


@kernel
def learn_words(mind: Record, settings: Record) -> None:
    """Take as a word's topic the thing seen nearest its speaker, a little before or after it."""
    for slot in range(ECHOES):
        echo = mind.echoes[slot]
        if mind.age - echo.time > settings.topic_time * settings.hindsight:
            continue
        topic, likeliest = NONE, settings.likely_topic
        for index in range(TRACES):
            trace = mind.traces[index]
            lapse = abs(trace.time - echo.time)
            if trace.seen and lapse <= 2 * settings.topic_time * settings.hindsight:
                remoteness = apart(trace.x, trace.y, echo.x, echo.y) / settings.topic_distance
                likely = math.exp(-lapse / settings.topic_time) / (1 + remoteness**4)
                if likely > likeliest:
                    topic, likeliest = index, likely
        if topic != NONE:
            trace = mind.traces[topic]
            # A word other than its own calls for an answer, whichever of the two it then says.
            trace.fresh |= word_for(mind, settings, trace.entry) != echo.word
            tie(mind, settings, trace.entry, echo.word, likeliest)
            echo.time = LONG_AGO


@kernel
def tie(mind: Record, settings: Record, entry: int, word: int, likely: float) -> None:
    rate = settings.word_rate * likely
    if settings.hebb:
        for bit in range(WORD_BITS):
            for cell in range(CELLS):
                mind.voice[bit, cell] *= 1 - settings.word_forgetting * likely
                mind.voice[bit, cell] += (
                    rate * (1 if word >> bit & 1 else -1) * mind.cores[entry, cell]
                )
        return
    claim = mind.claims[entry, word]
    for other in range(WORDS):
        mind.claims[entry, other] *= 1 - rate
    for other in range(mind.entries):
        mind.claims[other, word] *= 1 - rate
    mind.claims[entry, word] = claim + rate * (1 - claim)
