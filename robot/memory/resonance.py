"""The rule of ART-1 with fast learning, on patterns packed 64 bits to a word.

A node with template t has bottom-up weights w = L t / (L - 1 + |t|) with L = 2; a free node has
a template of all ones and weights 1 / (1 + N). Nodes are tried by falling w·x, ties to the older,
and the first with |t ∧ x| / |x| > ρ resonates and learns t ← t ∧ x. That node is also the best of
all that pass the test, so one pass finds it and nothing is sorted.
"""

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel

Words = NDArray[np.uint64]

UNCLASSIFIED = -1

_PAIRS = np.uint64(0x5555555555555555)
_NIBBLES = np.uint64(0x3333333333333333)
_BYTES = np.uint64(0x0F0F0F0F0F0F0F0F)
_EVERY_BYTE = np.uint64(0x0101010101010101)


@kernel
def ones(word: np.uint64) -> np.int64:
    """Count the bits that are set. The compiler turns this into one instruction."""
    word = word - ((word >> np.uint64(1)) & _PAIRS)
    word = (word & _NIBBLES) + ((word >> np.uint64(2)) & _NIBBLES)
    word = (word + (word >> np.uint64(4))) & _BYTES
    return np.int64((word * _EVERY_BYTE) >> np.uint64(56))


@kernel
def search(templates: Words, used: int, pattern: Words, inputs: int, vigilance: float) -> int:
    """The node that resonates with `pattern`, a row of `inputs` bits. Nothing is learnt.

    `templates` is [capacity, words], and its first `used` nodes are committed. The answer is
    `used` for a free node, and UNCLASSIFIED if none is left or the pattern is all zero.
    """
    active = np.int64(0)
    for word in range(len(pattern)):
        active += ones(pattern[word])
    needed = int(vigilance * active)
    while needed <= active and not needed / active > vigilance:
        needed += 1

    # w·x is kept as the fraction above / below, so that a tie is exactly a tie.
    winner, above, below = UNCLASSIFIED, np.int64(-1), np.int64(1)
    for node in range(used):
        shared = np.int64(0)
        for word in range(len(pattern)):
            shared += ones(templates[node, word] & pattern[word])
        if shared >= needed:
            size = np.int64(0)
            for word in range(len(pattern)):
                size += ones(templates[node, word])
            if 2 * shared * below > above * (1 + size):
                winner, above, below = node, 2 * shared, 1 + size

    free = used < len(templates) and needed <= active
    return used if free and active * below > above * (1 + inputs) else winner


@kernel
def present(templates: Words, used: int, pattern: Words, inputs: int, vigilance: float) -> int:
    """Search, and let the resonating node learn. If that is node `used`, count it as committed."""
    node = search(templates, used, pattern, inputs, vigilance)
    if node != UNCLASSIFIED:
        for word in range(len(pattern)):
            known = pattern[word] if node == used else templates[node, word]
            templates[node, word] = known & pattern[word]
    return node
