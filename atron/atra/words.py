"""A word as 64 bits: FNV-1a over its code points seeds xorshift32, and each step gives one bit."""

import unicodedata
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from atron.base.errors import AtronError

WORD_BITS = 64
LONGEST_WORD = 200

_MASK = 0xFFFFFFFF
_JOINER = "\u200d"


def spelling(word: str) -> str:
    """The one spelling of a word, whether its accents were typed composed or decomposed."""
    if not isinstance(word, str) or not word.strip():
        raise AtronError("there is no word to hear.")
    if (
        len(word) > 4 * LONGEST_WORD
        or len(word := unicodedata.normalize("NFC", word.strip())) > LONGEST_WORD
    ):
        raise AtronError(f"a word has {LONGEST_WORD} characters at most.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in word):
        raise AtronError(f"{word!a} has a control character, or is not valid Unicode.")
    return word


def word_pattern(word: str) -> NDArray[np.int8]:
    """64 cells of -1 and +1."""
    return np.array(_bits(spelling(word)), np.int8)


@lru_cache(maxsize=4096)
def _bits(word: str) -> tuple[int, ...]:
    state = 2166136261
    for character in word:
        state = ((state ^ ord(character)) * 16777619) & _MASK
    state = state or 123456789
    bits = []
    for _ in range(WORD_BITS):
        state ^= (state << 13) & _MASK
        state ^= state >> 17
        state ^= (state << 5) & _MASK
        bits.append(1 if state & 1 else -1)
    return tuple(bits)


def characters(word: str) -> list[str]:
    """The characters that a reader sees: a mark stays with its letter, and an emoji stays whole."""
    found: list[str] = []
    for point in word:
        if found and (
            unicodedata.category(point) in ("Mn", "Mc", "Me", "Cf")
            or found[-1].endswith(_JOINER)
            or "🏻" <= point <= "🏿"
            or (len(found[-1]) == 1 and all("🇦" <= half <= "🇿" for half in (found[-1], point)))
        ):
            found[-1] += point
        else:
            found.append(point)
    return found
