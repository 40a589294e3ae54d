"""`contrast` speech is a table: each entry has a claim on each word.

A hearing moves one claim toward 1 and its rivals toward 0: the entry's other words, and the word's
other entries. An entry says its best word that no other entry claims more strongly. One that has
none starts from sgn(M z). M itself never learns.
"""

from typing import Annotated

import numpy as np

from atron.base.jit import kernel
from atron.protocol.senses import WORDS
from atron.robot.mind.rule_settings import ContrastSettings
from atron.robot.mind.rules import hebb
from atron.robot.mind.rules.declarations import SpeechRule
from atron.robot.mind.state import ENTRIES, NONE, Shared


class Claims(Shared):
    claims: Annotated[np.ndarray, "f4", (ENTRIES, WORDS)]


@kernel
def say(mind: Claims, settings: ContrastSettings, entry: int) -> int:
    first = hebb.say(mind, settings, entry)
    best, most = first, -1.0
    for step in range(WORDS):
        word = first ^ step
        claim = mind.claims[entry, word]
        if claim > most and claim >= mind.claims[claimant(mind, word), word]:
            best, most = word, claim
    return best


@kernel
def claimant(mind: Claims, word: int) -> int:
    strongest = 0
    for entry in range(mind.entries):
        if mind.claims[entry, word] > mind.claims[strongest, word]:
            strongest = entry
    return strongest


@kernel
def hear(mind: Claims, settings: ContrastSettings, word: int) -> int:
    entry, best = claimant(mind, word), 0.0
    for other in range(WORDS):
        best = max(best, mind.claims[entry, other])
    return entry if mind.claims[entry, word] > settings.synonymy * best else NONE


@kernel
def learn(mind: Claims, settings: ContrastSettings, entry: int, word: int, likely: float) -> None:
    rate = settings.word_rate * likely
    claim = mind.claims[entry, word]
    for other in range(WORDS):
        mind.claims[entry, other] *= 1 - rate
    for other in range(mind.entries):
        mind.claims[other, word] *= 1 - rate
    mind.claims[entry, word] = claim + rate * (1 - claim)


@kernel
def said(mind: Claims, settings: ContrastSettings, entry: int, word: int) -> None:
    if mind.claims[entry, word] == 0:
        mind.claims[entry, word] = settings.coinage


contrast = SpeechRule(
    say=say, hear=hear, learn=learn, said=said, settings=ContrastSettings, state=Claims
)
