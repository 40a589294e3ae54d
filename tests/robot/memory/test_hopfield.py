from math import erfc, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from atron.robot.memory import Hopfield, correlation

patterns = arrays(np.int64, (4, 12), elements=st.sampled_from([-1, 1]), fill=st.nothing())
cues = arrays(np.int64, (5, 12), elements=st.integers(-1, 1), fill=st.nothing())
modes = st.sampled_from(["synchronous", "asynchronous"])


def hollow(matrix):
    return matrix - np.diag(np.diag(matrix))


@given(patterns, st.integers(0, 5))
def test_each_rule_makes_its_matrix(X, count):
    both = sum(np.where(np.outer(x == 1, x == 1), 1, -1) for x in X)
    assert np.array_equal(Hopfield(12).store(X, count).matrix, hollow(count * X.T @ X))
    assert np.array_equal(Hopfield(12, "coactive").store(X, count).matrix, hollow(count * both))
    assert np.allclose(Hopfield(12, "projection").store(X).matrix, hollow(np.linalg.pinv(X) @ X))


@given(patterns, cues, st.integers(1, 9), st.booleans(), st.sampled_from([1, 10**9]))
def test_synchronous_recall_follows_the_formula(X, cues, steps, clamp, count):
    memory, T, state = Hopfield(12).store(X, count), hollow(count * X.T @ X), cues
    for _ in range(steps):
        state = np.where(clamp & (cues != 0), cues, np.where(state @ T >= 0, 1, -1))
    assert np.array_equal(memory.recall(cues, steps=steps, clamp=clamp), state)
    assert np.array_equal(memory.field(cues), cues @ T)
    assert memory.energy(cues[0]) == -0.5 * cues[0] @ T @ cues[0]


@given(patterns, cues)
def test_asynchronous_recall_runs_downhill_to_a_fixed_point(X, cues):
    memory = Hopfield(12).store(X)
    energies = [memory.energy(memory.recall(cues, "asynchronous", steps=n)) for n in (1, 2, 3, 99)]
    assert (np.diff([memory.energy(cues), *energies], axis=0) <= 0).all()
    rest = memory.recall(cues, "asynchronous")
    assert np.array_equal(np.where(memory.field(rest) >= 0, 1, -1), rest)


@given(patterns, cues, modes)
def test_a_cue_gets_the_same_answer_alone_and_is_left_as_it_was(X, cues, mode):
    memory, cues = Hopfield(12).store(X), cues.astype(np.int8)
    before = cues.copy()
    assert np.array_equal(memory.recall(cues, mode), [memory.recall(cue, mode) for cue in cues])
    assert np.array_equal(cues, before)


def test_the_seed_fixes_the_order_of_turns():
    def answer(seed):
        return tuple(Hopfield(2, random_state=seed).store([1, 1]).recall([1, -1], "asynchronous"))

    assert [answer(seed) for seed in range(20)] == [answer(seed) for seed in range(20)]
    assert {answer(seed) for seed in range(20)} == {(1, 1), (-1, -1)}


def test_a_mask_clamps_only_its_cells():
    memory = Hopfield(6).store([1] * 6)
    answer = memory.recall([-1, -1, 1, 1, 1, 1], clamp=np.arange(6) == 0)
    assert answer.tolist() == [-1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(("load", "known"), [(0.138, 0.0036), (0.37, 0.05)])
def test_the_one_step_error_is_as_predicted(load, known):
    predicted = erfc(sqrt(1 / (2 * load))) / 2
    assert predicted == pytest.approx(known, rel=0.02)
    X = np.random.default_rng(1).choice([-1, 1], (3, round(load * 1000), 1000))
    wrong = [(Hopfield(1000).store(x).recall(x, steps=1) != x).mean() for x in X]
    assert np.mean(wrong) == pytest.approx(predicted, rel=0.1)


@given(patterns, modes)
def test_the_projection_rule_keeps_every_pattern(X, mode):
    assert np.array_equal(Hopfield(12, "projection").store(X).recall(X, mode), X)


def test_projection_keeps_six_similar_cores_that_hebb_loses():
    cores = ["AD", "ACF", "ACE", "BCD", "BF", "BCE"]
    X = np.array([[1 if bit in core else -1 for bit in "ABCDEF"] for core in cores])
    X = np.hstack([X, np.repeat(X[:, :1], 3, axis=1)])
    kept = {
        rule: (Hopfield(9, rule).store(X).recall(X) == X).all(axis=1).sum()
        for rule in ("hebb", "projection")
    }
    assert kept["hebb"] < kept["projection"] == 6


@given(patterns, st.floats(0.01, 1))
def test_a_projection_step_learns_its_share_of_what_is_missing(X, rate):
    W = np.zeros((12, 12))
    for x in X.astype(np.int8):
        missing = x - W @ x
        correlation.project(W, x, rate, np.empty(12))
        assert np.allclose(x - W @ x, (1 - rate) * missing, atol=1e-4)
    assert -1e-9 <= np.linalg.eigvalsh(W)[0] <= np.linalg.eigvalsh(W)[-1] <= 1 + 1e-6
