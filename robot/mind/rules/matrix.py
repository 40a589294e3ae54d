"""`matrix` speech: a word is the image of an entry's looks under M."""

from typing import Annotated

import numpy as np

from atron.base.jit import kernel
from atron.protocol.senses import WORD_BITS
from atron.robot.mind.rule_settings import MatrixSettings
from atron.robot.mind.rules.declarations import SpeechRule
from atron.robot.mind.rules.hebb import sign
from atron.robot.mind.state import CELLS, ENTRIES, LOOKS, NONE, Shared

BITS_SET = np.array([word.bit_count() for word in range(2**WORD_BITS)])


class Exceptions(Shared):
    exceptions: Annotated[np.ndarray, "f8", (ENTRIES, WORD_BITS)]
    hearings: Annotated[np.ndarray, "f8", ENTRIES]
    words: Annotated[np.ndarray, "i1", ENTRIES]


@kernel
def level(mind: Exceptions, settings: MatrixSettings, entry: int, bit: int) -> float:
    total = mind.exceptions[entry, bit] - settings.dead
    for cell in range(LOOKS):
        total += mind.voice[bit, cell] * mind.cores[entry, cell]
    for cell in range(LOOKS, CELLS):
        total += settings.stance_share * mind.voice[bit, cell] * mind.cores[entry, cell]
    return float(total)


@kernel
def clip(value: float) -> float:
    return min(1.0, max(-1.0, value))


@kernel
def say(mind: Exceptions, settings: MatrixSettings, entry: int) -> int:
    word = 0
    for bit in range(WORD_BITS):
        word |= (level(mind, settings, entry, bit) > 0) << bit
    return word


@kernel
def hear(mind: Exceptions, settings: MatrixSettings, word: int) -> int:
    best, most = NONE, settings.least_match
    for entry in range(mind.entries):
        if mind.hearings[entry] > 0:
            match = 0.0
            for bit in range(WORD_BITS):
                match += sign(word, bit) * clip(level(mind, settings, entry, bit))
            if match > most:
                best, most = entry, match
    return best


@kernel
def crowding(mind: Exceptions, settings: MatrixSettings, entry: int, word: int) -> float:
    total = 0.0
    young = 1 / (1 + mind.hearings[entry] / settings.settled)
    for other in range(mind.entries):
        if other != entry and mind.hearings[other] > 0:
            apart = BITS_SET[word ^ mind.words[other]]
            total += 1.0 if apart == 0 else settings.nearness * young if apart == 1 else 0.0
    return total


@kernel
def learn(mind: Exceptions, settings: MatrixSettings, entry: int, word: int, likely: float) -> None:
    mind.hearings[entry] += likely
    for other in range(mind.entries):
        mind.words[other] = say(mind, settings, other)
    here = crowding(mind, settings, entry, word)
    way, relief, best = NONE, 0.0, 0.0
    for bit in range(WORD_BITS if here > 0 else 0):
        gain = here - crowding(mind, settings, entry, word ^ 1 << bit)
        merit = gain * (
            2 - 0.2 * sign(word, bit) * clip(level(mind, settings, entry, bit)) + 0.02 * bit
        )
        if merit > best:
            way, relief, best = bit, gain, merit
    boost = 1 + settings.first_hearings / (mind.hearings[entry] + 0.5)
    total = (settings.matrix_rate + settings.exception_rate) * boost * likely
    rate = boost * likely / max(1.0, total)
    for bit in range(WORD_BITS):
        now = level(mind, settings, entry, bit)
        target = sign(word, bit)
        if bit == way:
            target = clip(target * (1 - settings.inhibition * relief))
        error = target - (clip(now) + settings.linear * (now - clip(now)))
        mind.exceptions[entry, bit] *= 1 - settings.regularity * likely
        mind.exceptions[entry, bit] += rate * settings.exception_rate * error
        norm = 0.0
        for cell in range(LOOKS):
            norm += (1 - settings.sparse) * 0.2 + settings.sparse * (
                abs(mind.voice[bit, cell]) + 0.02
            )
        for cell in range(CELLS):
            share = (1 - settings.sparse) * 0.2 + settings.sparse * (
                abs(mind.voice[bit, cell]) + 0.02
            )
            share *= 1.0 if cell < LOOKS else settings.stance_share
            mind.voice[bit, cell] *= 1 - settings.matrix_forgetting * likely
            mind.voice[bit, cell] += (
                rate * settings.matrix_rate * error * mind.cores[entry, cell] * share / norm
            )


@kernel
def said(mind: Exceptions, settings: MatrixSettings, entry: int, word: int) -> None:
    mind.hearings[entry] = max(mind.hearings[entry], 0.01)


matrix = SpeechRule(
    say=say, hear=hear, learn=learn, said=said, settings=MatrixSettings, state=Exceptions
)
