import math
import random
import warnings

import numpy as np
import pytest
from emlangkit.metrics import compute_topographic_similarity
from hypothesis import given
from hypothesis import strategies as st

from atron.monitor.measures.structure import grammar, structure
from atron.monitor.summary import describe_grammar

DEFAULT = {looks: looks for looks in ("AD", "ACF", "ACE", "BCD", "BF", "BCE")}


def bits(number, width):
    return [number >> bit & 1 for bit in range(width)]


def looks_of(masks):
    return {
        str(m): "".join(c for c, on in zip("ABCDEF", bits(m, 6), strict=True) if on) for m in masks
    }


def spelled(looks, letters):
    """A language in which each syllable says whether a thing has one attribute."""
    return {k: int("".join(str(int(c in has)) for c in letters), 2) for k, has in looks.items()}


@given(st.dictionaries(st.integers(0, 63), st.integers(0, 31), min_size=3, max_size=20))
def test_structure_is_the_topographic_similarity_of_emlangkit(language):
    with warnings.catch_warnings(action="ignore"):  # of distances that are all the same
        expected, _ = compute_topographic_similarity(
            np.array([bits(word, 5) for word in language.values()]),
            np.array([bits(mask, 6) for mask in language]),
            message_dist_metric="hamming",
        )
    found = structure(looks_of(language), {str(mask): word for mask, word in language.items()})
    assert found == (None if math.isnan(expected) else pytest.approx(expected, abs=1e-12))


@pytest.mark.parametrize("words", [{}, {"AD": 1}, {"AD": 1, "BF": 2}, dict.fromkeys(DEFAULT, 7)])
def test_too_few_words_have_no_structure_and_no_verdict(words):
    assert structure(DEFAULT, words) is None
    assert grammar(DEFAULT, words) == {"holistic": None, "chance": None, "follows": []}
    assert not list(describe_grammar(grammar(DEFAULT, words)))


def test_a_language_too_small_to_beat_chance_is_not_called_holistic():
    looks = {looks: looks for looks in ("AC", "AD", "BC", "BD")}
    assert structure(looks, spelled(looks, "ABCDE")) == pytest.approx(1)
    assert grammar(looks, spelled(looks, "ABCDE"))["holistic"] is None


def test_a_spelled_out_language_is_read_back():
    found = grammar(DEFAULT, spelled(DEFAULT, "ACDEF"))
    assert found["holistic"] is False
    assert list(describe_grammar(found))[:2] == [
        "Syllable 1 is pa for things with A and bu for things with B (6 of 6 kinds).",
        "Syllable 2 is pa for things with C (6 of 6 kinds).",
    ]
    assert [fit["attribute"] for fit in found["follows"]] == list("ABCDEF")


def test_one_regular_syllable_is_found_among_many_kinds_despite_an_exception():
    chance = random.Random(0)
    looks = looks_of(chance.sample(range(64), 24))
    words = {k: chance.randrange(16) + 16 * ("D" not in has) for k, has in looks.items()}
    words[next(iter(words))] ^= 16
    expected = {"syllable": 1, "attribute": "D", "sound": "bu", "fits": 23, "kinds": 24}
    assert grammar(looks, words)["follows"] == [expected]


@pytest.mark.parametrize("kinds", [4, 6, 12])
def test_random_words_are_called_holistic(kinds):
    chance, verdicts = random.Random(kinds), []
    for _ in range(150):
        looks = looks_of(chance.sample(range(64), kinds))
        found = grammar(looks, dict(zip(looks, chance.sample(range(32), kinds), strict=True)))
        verdicts.append(found["holistic"])
        assert not (found["holistic"] and found["follows"])
    assert verdicts.count(False) <= 0.1 * len(verdicts)
    assert verdicts.count(True) >= 0.8 * (len(verdicts) - verdicts.count(None)) > 0
    assert kinds < 6 or verdicts.count(None) <= 0.02 * len(verdicts)
