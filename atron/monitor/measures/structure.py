"""Whether things that look alike have words that sound alike, and which syllable follows what."""

from collections.abc import Iterator, Mapping
from functools import cache
from math import comb
from typing import Any

import numpy as np

from atron.protocol.senses import ATTRIBUTES, WORD_BITS

SHUFFLES = 999
SIGNIFICANT = 0.05  # for the language as a whole
CLEAR_ALONE = 0.01 / (WORD_BITS * len(ATTRIBUTES))  # for one syllable and one attribute
CLEAR_IN_A_STRUCTURE = 0.02  # the same, once the language as a whole is significant


def structure(looks: Mapping[str, str], words: Mapping[str, int]) -> float | None:
    """Topographic similarity, from each kind's attributes (as "ACF") and its word.

    It is Spearman's correlation, over pairs of kinds, between the Hamming distances of their looks
    and of their words. None if either distance is the same for every pair.
    """
    ranks = _distance_ranks(*_features(looks, words))
    return None if ranks is None else float((ranks[0] * ranks[1]).sum())


def grammar(looks: Mapping[str, str], words: Mapping[str, int]) -> dict[str, Any]:
    """Which syllables follow which attributes, beyond what chance would give.

    `holistic` is true if none does and the words fit the looks no better than shuffled words do,
    and None if there are too few words for any to fit better. `chance` is the share of shuffles
    that fit as well.
    """
    attributes, bits = _features(looks, words)
    ranks = _distance_ranks(attributes, bits)
    if ranks is None:
        return {"holistic": None, "chance": None, "follows": []}
    chance, least = _shuffle_test(*ranks)
    follows = list(_follows(attributes, bits, chance <= SIGNIFICANT))
    holistic = False if follows or chance <= SIGNIFICANT else least <= SIGNIFICANT or None
    return {"holistic": holistic, "chance": chance, "follows": follows}


def _features(looks: Mapping[str, str], words: Mapping[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """A row for each kind that has a word: its attributes, and its syllables as they are read."""
    kinds = [kind for kind in looks if kind in words]
    attributes = [letter in looks[kind] for kind in kinds for letter in ATTRIBUTES]
    bits = [words[kind] >> bit & 1 for kind in kinds for bit in reversed(range(WORD_BITS))]
    return (
        np.array(attributes, bool).reshape(-1, len(ATTRIBUTES)),
        np.array(bits, bool).reshape(-1, WORD_BITS),
    )


def _distance_ranks(*features: np.ndarray) -> list[np.ndarray] | None:
    """Matrices of ranks, centred and scaled so that the sum of a product is a correlation."""
    matrices = []
    for rows in features:
        pairs = ~np.eye(len(rows), dtype=bool)
        distances = (rows[:, np.newaxis] != rows).sum(axis=2)[pairs]
        counts = np.bincount(distances)
        if np.count_nonzero(counts) < 2:
            return None
        ranks = (counts.cumsum() - counts / 2)[distances] - len(distances) / 2  # ties share theirs
        matrices.append(np.zeros(pairs.shape))
        matrices[-1][pairs] = ranks / np.sqrt((ranks * ranks).sum())
    return matrices


def _shuffle_test(looks: np.ndarray, words: np.ndarray) -> tuple[float, float]:
    """Mantel's test: how often words that are dealt to the kinds at random fit at least as well.

    Returns that share for the words as they are, and for the best deal.
    """
    orders = _orders(len(words))
    shuffled = words[orders[:, :, np.newaxis], orders[:, np.newaxis, :]]
    fits = np.append((shuffled * looks).sum(axis=(1, 2)), (words * looks).sum())
    return float(np.mean(fits >= fits[-1] - 1e-9)), float(np.mean(fits >= fits.max() - 1e-9))


@cache
def _orders(kinds: int) -> np.ndarray:
    """Always the same shuffles: numpy never changes the stream of `RandomState`."""
    return np.random.RandomState(0).random_sample((SHUFFLES, kinds)).argsort(axis=1)


def _follows(
    attributes: np.ndarray, bits: np.ndarray, structured: bool
) -> Iterator[dict[str, Any]]:
    """For each syllable, the attributes that it follows best, if that is no likely accident."""
    kinds = len(bits)
    for syllable, pa in enumerate(bits.T, 1):
        chances = [_chance_of_fit(pa, has) for has in attributes.T]
        for letter, has, chance in zip(ATTRIBUTES, attributes.T, chances, strict=True):
            same = int((pa == has).sum())
            fits = max(same, kinds - same)
            exact = fits == kinds and 2 <= has.sum() <= kinds - 2  # One kind alone is no pattern.
            clear = chance <= CLEAR_ALONE or (
                structured and (exact or chance <= CLEAR_IN_A_STRUCTURE)
            )
            if clear and chance == min(chances):
                yield {
                    "syllable": syllable,
                    "attribute": letter,
                    "sound": "pa" if fits == same else "bu",
                    "fits": fits,
                    "kinds": kinds,
                }


def _chance_of_fit(first: np.ndarray, second: np.ndarray) -> float:
    """Fisher's exact test, two-sided, of two true-or-false columns."""
    size, ones, others = len(first), int(first.sum()), int(second.sum())
    ways = [comb(ones, both) * comb(size - ones, others - both) for both in range(others + 1)]
    observed = ways[int((first & second).sum())]
    return sum(count for count in ways if count <= observed) / comb(size, others)
