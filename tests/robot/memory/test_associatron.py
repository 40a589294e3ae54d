from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from atron.robot.memory import Associatron, correlation


def trits(*shape):
    return arrays(np.int64, shape, elements=st.integers(-1, 1))


@given(trits(4, 9), trits(5, 9), st.integers(-300, 300))
def test_it_follows_the_formula(patterns, cues, count):
    memory = Associatron(9).store(patterns, count)
    T = count * patterns.T @ patterns
    assert np.array_equal(memory.matrix, T)
    assert np.array_equal(memory.field(cues), cues @ T)
    assert np.array_equal(memory.votes(cues), cues @ np.sign(T))
    assert np.array_equal(memory.recall(cues), np.sign(cues @ np.sign(T)))
    assert np.array_equal(memory.recall(cues[0]), memory.recall(cues)[0])


@given(trits(5), trits(3), trits(5))
def test_the_kernels_tie_patterns_of_two_lengths(x, y, cue):
    T, out = np.zeros((5, 3), np.int64), np.ones(3, np.int32)
    correlation.associate(T, x, y, -2)
    correlation.recall(T, cue, out)
    assert np.array_equal(T, -2 * np.outer(x, y))
    assert np.array_equal(out, np.sign(cue @ np.sign(T)))


@pytest.mark.parametrize(("k", "s", "known"), [(3, 5, 0.8965), (5, 5, 0.8200), (11, 21, 0.8768)])
def test_bits_are_right_as_often_as_nakano_predicts(k, s, known):
    p = 1 / 2 + comb(k - 1, (k - 1) // 2) / 2**k
    predicted = sum(comb(s, n) * p**n * (1 - p) ** (s - n) for n in range(s // 2 + 1, s + 1))
    assert predicted == pytest.approx(known, abs=5e-5)

    chance, right = np.random.default_rng(k), []
    for _ in range(3000):
        patterns = chance.choice([-1, 1], (k, s + 20))
        cues = patterns * (np.arange(s + 20) < s)
        right.append((Associatron(s + 20).store(patterns).recall(cues) == patterns)[:, s:].mean())
    assert np.mean(right) == pytest.approx(predicted, abs=4 * np.std(right) / 3000**0.5)


def test_recall_sees_what_was_stored_since_the_last_recall():
    memory = Associatron(3).store([1, 1, -1])
    assert memory.recall([1, 0, 0]).tolist() == [1, 1, -1]
    assert memory.store([1, -1, -1]).recall([1, 0, 0]).tolist() == [1, 0, -1]
    memory.reset()
    assert memory.recall([1, 0, 0]).tolist() == [0, 0, 0]


def test_a_long_pattern_does_not_overflow_the_vote():
    pattern = np.ones(300, np.int8)
    assert set(Associatron(300).store(pattern, 10**9).votes(pattern)) == {300}
