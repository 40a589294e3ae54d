"""Each stock rule against its formula."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from percepts import ONE, born, sense

from atron.robot.mind.rules import (
    CELLS,
    LOOKS,
    NONE,
    OWN_CORE,
    WORD_BITS,
    WORDS,
    contrast,
    hebb,
    matrix,
    valleys,
)
from atron.robot.mind.state import ALERT, CALM, FLEEING

seeds, words, shares = st.integers(0, 2**32), st.integers(0, WORDS - 1), st.floats(0.01, 1)
KNOWN = 5


def knowing(seed, **settings):
    mind, random = born(seed, **settings), np.random.default_rng(seed)
    mind.state["entries"] = KNOWN
    mind.state["cores"][:KNOWN] = random.choice([-1, 1], (KNOWN, CELLS))
    mind.state["voice"] = random.normal(0, 0.4, (WORD_BITS, CELLS))
    return mind.state, mind.packed_settings[0], random


def cells(word):
    return np.array([1.0 if word >> bit & 1 else -1.0 for bit in range(WORD_BITS)])


def word_of(levels):
    return int((levels > 0) @ 2 ** np.arange(WORD_BITS))


@given(seeds, words, shares)
def test_hebb(seed, word, likely):
    state, settings, _ = knowing(seed, word_rate=0.3, word_forgetting=0.1)
    m, z, y = state["voice"].copy(), state["cores"][2], cells(word)
    assert hebb.say(state, settings, 2) == word_of(m @ z)
    assert hebb.hear(state, settings, word) == OWN_CORE
    assert (state["heard"] == np.sign(m.T @ y)).all()
    hebb.learn(state, settings, 2, word, likely)
    assert state["voice"] == pytest.approx((1 - 0.1 * likely) * m + 0.3 * likely * np.outer(y, z))


@given(seeds, words, shares)
def test_contrast(seed, word, likely):
    state, settings, random = knowing(seed, word_rate=0.3, synonymy=0.6)
    state["claims"][:KNOWN] = random.random((KNOWN, WORDS))
    claims = state["claims"][:KNOWN].copy()
    if (owned := np.where(claims.argmax(axis=0) == 2, claims[2], 0)).any():
        assert contrast.say(state, settings, 2) == owned.argmax()
    meant = claims[:, word].argmax()
    understood = claims[meant, word] > 0.6 * claims[meant].max()
    assert contrast.hear(state, settings, word) == (meant if understood else NONE)

    target, rivals = np.zeros((2, KNOWN, WORDS))
    target[2, word] = rivals[2] = rivals[:, word] = 1
    contrast.learn(state, settings, 2, word, likely)
    expected = claims + 0.3 * likely * rivals * (target - claims)
    assert state["claims"][:KNOWN] == pytest.approx(expected, abs=1e-6)


def levels(state):
    """M z + x of each entry."""
    regular = state["cores"][:KNOWN, :LOOKS] @ state["voice"][:, :LOOKS].T
    return regular + state["exceptions"][:KNOWN] - matrix.TIE


def speaking(seed, **settings):
    state, packed, random = knowing(seed, **settings)
    state["exceptions"][:KNOWN] = random.normal(0, 0.3, (KNOWN, WORD_BITS))
    return state, packed, random


@given(seeds, words)
def test_matrix_speaks_and_hears(seed, word):
    state, settings, random = speaking(seed, least_match=1.5, room=6, tolerance_from=3)
    named = state["hearings"][:KNOWN] = random.integers(2, size=KNOWN)
    assert [matrix.say(state, settings, e) for e in range(KNOWN)] == [*map(word_of, levels(state))]
    match = named * (levels(state).clip(-1, 1) @ cells(word))
    tolerance = (1 - (named.sum() / 6) ** 4) * min(1, named.sum() / 3) ** 2
    needed = np.interp(tolerance, [0, 1], [matrix.CLOSE_MATCH, 1.5])
    assert matrix.hear(state, settings, word) == (match.argmax() if match.max() > needed else NONE)


@given(seeds, words, shares)
def test_matrix_learns_by_the_delta_rule(seed, word, likely):
    rates = {"matrix_rate": 0.1, "first_hearings": 2, "exception_share": 0.3}
    state, settings, _ = speaking(seed, **rates, regularity=0.05, matrix_forgetting=0.01)
    state["hearings"][2], state["spoken"][2] = 4, True
    m, x, z = state["voice"][:, :LOOKS].copy(), state["exceptions"][2].copy(), state["cores"][2]
    level = levels(state)[2]
    error = cells(word) - level.clip(-1, 1) - matrix.EXCESS * (level - level.clip(-1, 1))
    lesson, faded = likely * (0.1 + 2 / (4 + likely + 2)) * error, 0.05 * likely * x
    matrix.learn(state, settings, 2, word, likely)
    m = (1 - 0.01 * likely) * (m + np.outer(0.7 * lesson + faded, z[:LOOKS]) / LOOKS)
    assert state["voice"][:, :LOOKS] == pytest.approx(m)
    assert state["exceptions"][2] == pytest.approx(x + 0.3 * lesson - faded)


@given(seeds, words)
def test_matrix_adopts_the_first_word_that_it_hears_for_a_thing(seed, word):
    state, settings, _ = speaking(seed)
    matrix.learn(state, settings, 2, word, 0.5)
    assert matrix.say(state, settings, 2) == word


@pytest.mark.parametrize(("inhibition", "apart"), [(1.5, True), (0, False)])
def test_matrix_parts_two_things_that_are_heard_with_one_word(inhibition, apart):
    for seed in range(10):
        state, settings, _ = knowing(seed, inhibition=inhibition)
        state["cores"][1] = state["cores"][0] * [1, 1, 1, -1, -1, -1, 1, 1, 1]
        for entry in [0, 1] * 40:
            matrix.learn(state, settings, entry, 9, 1.0)
        assert (matrix.say(state, settings, 0) != matrix.say(state, settings, 1)) == apart


@pytest.mark.parametrize(("nearness_from", "kept"), [(1000, True), (0, False)])
def test_a_beginner_takes_two_words_that_are_one_bit_apart_as_they_are(nearness_from, kept):
    for seed in range(10):
        state, settings, _ = knowing(seed, nearness_from=nearness_from)
        state["cores"][1] = state["cores"][0] * [1, 1, 1, -1, -1, -1, 1, 1, 1]
        for entry, word in [(0, 8), (1, 9)] * 4:
            matrix.learn(state, settings, entry, word, 1.0)
        assert ([matrix.say(state, settings, entry) for entry in (0, 1)] == [8, 9]) == kept


def settled(seed, mode):
    rates = {"calm_rate": 0.1, "frightened_rate": 0.7, "social_rate": 0.05}
    state, settings, random = knowing(seed, **rates, forgetting=0.02, frightened_forgetting=0.01)
    axes = np.linalg.qr(random.normal(size=(CELLS, CELLS)))[0]
    state["weights"], state["mode"] = axes * random.random(CELLS) @ axes.T, mode
    state["activation"], state["heard"] = random.uniform(-1, 1, CELLS), state["cores"][0]
    return state, settings, state["weights"].copy(), np.sign(state["activation"])


modes = st.sampled_from([CALM, ALERT, FLEEING])


@given(seeds, modes, st.booleans())
def test_projection(seed, mode, seen):
    state, settings, w, x = settled(seed, mode)
    valleys.by_projection(state, settings, seen, not seen)
    rate, e = 0.05 if not seen else 0.1 if mode == CALM else 0.7, x - 0.98 * w @ x
    assert state["weights"] == pytest.approx(0.98 * w + rate * np.outer(e, e) / (e @ x))


@given(seeds, modes, st.booleans(), st.booleans())
def test_source(seed, mode, seen, heard):
    state, settings, w, x = settled(seed, mode)
    valleys.by_correlation(state, settings, seen, heard)
    rate, forgetting = (0.1, 0.02) if mode == CALM else (0.7, 0.01)
    cross = np.outer(x, state["heard"])
    lesson = rate * seen * np.outer(x, x) + 0.05 * heard * (cross + cross.T) / 2
    w = (1 - forgetting) * w + lesson / CELLS
    assert state["weights"] == pytest.approx(w / max(1, x @ w @ x / CELLS))


@given(st.lists(st.floats(0.1, 1) | st.floats(-1, -0.1), min_size=1, max_size=8))
def test_mean(feelings):
    mind, worth = born(appraisal=0.25), 0.0
    for touches, feeling in enumerate(feelings, 1):
        sense(mind, things=[(ONE, 51, 50)], food=max(0, feeling), pain=max(0, -feeling))
        worth += max(1 / touches, 0.25) * (feeling - worth)
    assert mind.state["worth"][0] == pytest.approx(worth)


@pytest.mark.parametrize(
    ("growth", "weight"), [("product", 2**0.9 * 1.5), ("sum", 2 - 0.1 + 3 * math.log(1.5))]
)
def test_growth(growth, weight):
    mind = born(growth=growth, relapse=0.1, sum_rate=3, safe_night=1.5, dangerous_night=1.5)
    mind.state["dispositions"][0], mind.state["slept"] = math.log(2), True
    sense(mind)
    assert np.exp(mind.state["dispositions"]) == pytest.approx([weight, 1, 1, 1, 1])
