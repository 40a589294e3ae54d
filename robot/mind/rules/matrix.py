"""`matrix` speech: a word is the image of an entry's looks z under M.

    speak   y = sgn(M z + x)
    hear    the entry whose clip(M z + x) matches y best, if that match is good enough
    learn   e = y - clip(M z + x);   M ← M + (1 - s) η e zᵀ / 6;   x ← x + s η e

Like looks share their weights, and so get like words. No matrix fits every set of looks, so each
entry also has an exception x. It fades into M with each hearing, and lasts only where M cannot fit.

Lateral inhibition keeps words apart: if another entry has the same word, or a near one while there
is room, one bit of y is learnt the other way round.
"""

from typing import Annotated

import numpy as np

from atron.base.jit import kernel
from atron.protocol.senses import WORD_BITS, WORDS
from atron.robot.mind.rule_settings import MatrixSettings
from atron.robot.mind.rules.declarations import SpeechRule
from atron.robot.mind.rules.hebb import sign
from atron.robot.mind.state import ENTRIES, LOOKS, NONE, Shared

BITS_SET = np.array([word.bit_count() for word in range(WORDS)])
TIE = 0.02  # A level this near 0 is said as bu. Else minds that are alike would part over nothing.
CLOSE_MATCH = 4.2  # out of 5; a word with one bit wrong gets 3 at most
EXCESS = 0.1  # of a level beyond ±1 counts as error, so that all who share the words share M
OUTWEIGHS = 0.6  # a hearing must weigh this share of all before it to be adopted
ADOPTED = 0.4  # the least level of an adopted word's bits
TWO_BITS, LEAST_RELIEF, LEANING = 0.65, 0.11, 0.2  # of inhibition


class Exceptions(Shared):
    exceptions: Annotated[np.ndarray, "f8", (ENTRIES, WORD_BITS)]  # x
    hearings: Annotated[np.ndarray, "f8", ENTRIES]  # each weighed by its topic's likelihood
    spoken: Annotated[np.ndarray, "u1", ENTRIES]  # whether this robot has named the entry
    words: Annotated[np.ndarray, "i1", ENTRIES]  # room to work in


@kernel
def regular(mind: Exceptions, entry: int, bit: int) -> float:
    """M z."""
    total = -TIE
    for cell in range(LOOKS):
        total += mind.voice[bit, cell] * mind.cores[entry, cell]
    return float(total)


@kernel
def level(mind: Exceptions, entry: int, bit: int) -> float:
    return float(regular(mind, entry, bit) + mind.exceptions[entry, bit])


@kernel
def clip(value: float) -> float:
    return min(1.0, max(-1.0, value))


@kernel
def fluency(mind: Exceptions, enough: float) -> float:
    """From 0 at birth to 1 after `enough` hearings in all. A beginner cannot yet know how many
    words there are, so it must not act as if there were room."""
    hearings = 0.0
    for entry in range(mind.entries):
        hearings += mind.hearings[entry]
    return 1.0 if hearings >= enough else (hearings / enough) ** 2


@kernel
def say(mind: Exceptions, settings: MatrixSettings, entry: int) -> int:
    word = 0
    for bit in range(WORD_BITS):
        word |= (level(mind, entry, bit) > 0) << bit
    return word


@kernel
def hear(mind: Exceptions, settings: MatrixSettings, word: int) -> int:
    """A word that matches badly is misheard or unknown. It is more likely unknown to a beginner,
    and where the words fill up."""
    best, most, named = NONE, 0.0, 0
    for entry in range(mind.entries):
        if mind.hearings[entry] > 0:
            named += 1
            match = 0.0
            for bit in range(WORD_BITS):
                match += sign(word, bit) * clip(level(mind, entry, bit))
            if match > most:
                best, most = entry, match
    if best != NONE and mind.hearings[best] > 1 and say(mind, settings, best) == word:
        return best  # its own word, which it has heard others use
    tolerance = max(0.0, 1 - (named / settings.room) ** 4) * fluency(mind, settings.tolerance_from)
    return best if most > CLOSE_MATCH + tolerance * (settings.least_match - CLOSE_MATCH) else NONE


@kernel
def learn(mind: Exceptions, settings: MatrixSettings, entry: int, word: int, likely: float) -> None:
    named = list_words(mind, settings)
    for other in range(mind.entries):
        if mind.words[other] == word != mind.words[entry] and mind.hearings[other] > 1:
            likely *= settings.exclusivity  # It was more probably about that one.
            break
    first = not mind.spoken[entry] and likely > OUTWEIGHS * mind.hearings[entry]
    mind.hearings[entry] += likely
    if first:
        adopt(mind, entry, word)
        return

    near = settings.nearness * max(0.0, 1 - (named / settings.room) ** 2)
    near *= fluency(mind, settings.nearness_from)
    inhibited = way_out(mind, entry, word, near / (1 + mind.hearings[entry] / settings.settling))
    rate = likely * (settings.matrix_rate + settings.first_hearings / (mind.hearings[entry] + 2))
    for bit in range(WORD_BITS):
        target = sign(word, bit) * (1 - settings.inhibition if bit == inhibited else 1.0)
        now = level(mind, entry, bit)
        change = min(1.0, rate) * (target - clip(now) - EXCESS * (now - clip(now)))
        faded = settings.regularity * likely * mind.exceptions[entry, bit]
        shift(mind, entry, bit, change, settings.exception_share * change - faded)
        for cell in range(LOOKS):
            mind.voice[bit, cell] *= 1 - settings.matrix_forgetting * likely


@kernel
def adopt(mind: Exceptions, entry: int, word: int) -> None:
    """For a thing that it has never named, a robot takes the word that it hears at once."""
    for bit in range(WORD_BITS):
        short = max(0.0, ADOPTED - sign(word, bit) * level(mind, entry, bit))
        shift(mind, entry, bit, sign(word, bit) * short, sign(word, bit) * short / LOOKS)


@kernel
def said(mind: Exceptions, settings: MatrixSettings, entry: int, word: int) -> None:
    mind.hearings[entry], mind.spoken[entry] = max(mind.hearings[entry], 0.01), True


@kernel
def shift(mind: Exceptions, entry: int, bit: int, change: float, exceptional: float) -> None:
    """Change an entry's level: by `exceptional` through its exception, and the rest through M."""
    mind.exceptions[entry, bit] += exceptional
    for cell in range(LOOKS):
        mind.voice[bit, cell] += (change - exceptional) * mind.cores[entry, cell] / LOOKS


@kernel
def list_words(mind: Exceptions, settings: MatrixSettings) -> int:
    """Put each entry's word into `mind.words`. Returns how many entries have ever been named."""
    named = 0
    for entry in range(mind.entries):
        mind.words[entry] = say(mind, settings, entry)
        named += mind.hearings[entry] > 0
    return named


@kernel
def way_out(mind: Exceptions, entry: int, word: int, near: float) -> int:
    """The bit whose flip leaves the word clearly less crowded, or NONE. M has a say in which."""
    here, way, best = crowding(mind, entry, word, near), NONE, -np.inf
    for bit in range(WORD_BITS if here > LEAST_RELIEF else 0):
        relief = here - crowding(mind, entry, word ^ 1 << bit, near)
        merit = relief - LEANING * sign(word, bit) * regular(mind, entry, bit) + bit / 100
        if relief > LEAST_RELIEF and merit > best:
            way, best = bit, merit
    return way


@kernel
def crowding(mind: Exceptions, entry: int, word: int, near: float) -> float:
    """Other entries with this word count 1, those a bit away `near`, and those two away less."""
    total = 0.0
    for other in range(mind.entries):
        bits = BITS_SET[word ^ mind.words[other]]
        if other != entry and mind.hearings[other] > 0 and bits <= 2:
            total += 1.0 if bits == 0 else near if bits == 1 else near * TWO_BITS
    return total


matrix = SpeechRule(
    say=say, hear=hear, learn=learn, said=said, settings=MatrixSettings, state=Exceptions
)
