"""`hebb` speech ties cores to the five bits of a word through one matrix, and nothing else.

speak y = sgn(M z)      hear ẑ = sgn(Mᵀ y)      learn M ← (1 - γ) M + η y zᵀ
"""

from atron.base.jit import kernel
from atron.protocol.senses import WORD_BITS
from atron.robot.mind.rule_settings import HebbSettings
from atron.robot.mind.rules.declarations import OWN_CORE, SpeechRule
from atron.robot.mind.state import CELLS, Shared


@kernel
def sign(word: int, bit: int) -> float:
    """The cell y of a word: +1 for pa, -1 for bu."""
    return 1.0 if word >> bit & 1 else -1.0


@kernel
def say(mind: Shared, settings: object, entry: int) -> int:
    word = 0
    for bit in range(WORD_BITS):
        level = 0.0
        for cell in range(CELLS):
            level += mind.voice[bit, cell] * mind.cores[entry, cell]
        word |= (level > 0) << bit
    return word


@kernel
def hear(mind: Shared, settings: HebbSettings, word: int) -> int:
    for cell in range(CELLS):
        level = 0.0
        for bit in range(WORD_BITS):
            level += mind.voice[bit, cell] * sign(word, bit)
        mind.heard[cell] = 1.0 if level > 0 else -1.0
    return OWN_CORE


@kernel
def learn(mind: Shared, settings: HebbSettings, entry: int, word: int, likely: float) -> None:
    rate = settings.word_rate * likely
    for bit in range(WORD_BITS):
        for cell in range(CELLS):
            mind.voice[bit, cell] *= 1 - settings.word_forgetting * likely
            mind.voice[bit, cell] += rate * sign(word, bit) * mind.cores[entry, cell]


hebb = SpeechRule(say=say, hear=hear, learn=learn, settings=HebbSettings)
