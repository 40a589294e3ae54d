import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_art3 import plain_art3

from atron.robot.memory import ART3, InputError
from atron.workbench.art3_example import cases, turns


@pytest.fixture(scope="module")
def paper():
    return [turns(case.run()) for case in cases()]


def tried(each):
    return list(dict.fromkeys(turn.node for turn in each))


def test_at_high_vigilance_the_search_ends_at_node_5_and_input_2_resets_it(paper):
    *search, found, last = paper[0]
    assert tried(search) == [1, 2, 4]
    assert (found.node, last.node, last.end) == (5, 1, 1)
    assert found.start == pytest.approx(0.215, abs=0.04)
    assert 0.8 < found.end < 0.9


def test_at_lower_vigilance_input_2_causes_no_reset(paper):
    found = paper[1][-1]
    assert (found.node, found.end) == (5, 1)
    assert found.start == pytest.approx(0.19, abs=0.04)
    assert found.start < paper[0][-2].start


def test_raising_the_vigilance_starts_a_search(paper):
    first, *_, found = paper[2]
    assert (first.node, first.end, found.node, found.end) == (1, 0.1, 5, 1)
    assert found.start == pytest.approx(0.19, abs=0.04)


def test_a_code_outlasts_a_sliding_input_for_a_while(paper):
    *_, found, last = paper[3]
    assert (found.node, last.node) == (5, 1)
    assert found.end == pytest.approx(1.28, abs=0.1)


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(["choice", "distributed"]), st.integers(1, 20))
def test_the_simulation_follows_the_equations(seed, code, nodes):
    chance = np.random.default_rng(seed)
    weights, inputs = chance.random((nodes, 9)) ** 3, chance.random((2, 9)).repeat(25, axis=0)
    vigilances = chance.uniform(0.9, 0.99, 5).repeat(10)
    run = ART3.from_weights(weights, code=code, noise=0.6).simulate(inputs, vigilances)
    outputs, matches, resets = plain_art3(weights, inputs, vigilances, code != "choice", 0.2)
    assert np.array_equal(run.resets, resets)
    assert np.allclose(run.outputs, outputs)
    assert np.allclose(run.matches, matches)


def clusters(seed, count=4):
    chance = np.random.default_rng(seed)
    kinds = np.tile(np.arange(count), 6)
    return np.eye(count).repeat(3, axis=1)[kinds] + 0.2 * chance.random(
        (len(kinds), 3 * count)
    ), kinds


@given(st.integers(0, 999), st.sampled_from([0.9, 0.95, 0.98]))
def test_learning_finds_clusters(seed, vigilance):
    X, kinds = clusters(seed)
    art = ART3(vigilance).fit(X)
    assert art.labels_.tolist() == art.predict(X).tolist() == kinds.tolist()
    assert art.transform(X).argmax(axis=1).tolist() == kinds.tolist()
    assert (np.count_nonzero(art.transform(X), axis=1) == 1).all()


@given(st.integers(0, 999), st.integers(2, 30), st.sampled_from([0.98, 0.995, 0.99999]))
def test_a_row_that_comes_again_joins_its_own_category_at_any_vigilance(seed, width, vigilance):
    row = np.random.default_rng(seed).random(width) ** 3
    assert ART3(vigilance).fit([row, 5 * row, row]).labels_.tolist() == [0, 0, 0]


def test_a_template_moves_toward_its_rows_and_no_other_does():
    art = ART3(0.9, rate=0.5).fit([[4, 3, 0], [0, 0, 1], [3, 4, 0]])
    assert np.allclose(art.templates_, [[0.5**0.5, 0.5**0.5, 0], [0, 0, 1]])


def test_a_stranger_is_unclassified_and_evokes_no_choice():
    art = ART3(max_nodes=1).fit([[1, 1, 0], [0, 1, 1]])
    assert (art.labels_.tolist(), art.predict([0, 1, 1])) == ([0, -1], -1)
    assert art.transform([0, 1, 1]).tolist() == [0]
    assert {(step.node, step.resonates) for step in art.trace([0, 1, 1])} == {(0, False)}


def test_a_distributed_code_has_each_node_that_is_like_the_row():
    art = ART3(code="distributed").fit(np.eye(3))
    code = art.transform([4, 3, 0])
    assert code[0] > code[1] > code[2] == 0
    assert np.count_nonzero(art.set_params(code_threshold=0.7).transform([4, 3, 0])) == 1


def test_the_trace_tells_of_a_strong_node_that_is_reset_before_a_fitting_one_wins():
    art = ART3.from_weights([[3, 0, 0], [0.5, 0.5, 0.5]])
    steps = art.trace([1, 1, 1])
    assert [(step.node, step.resonates) for step in (steps[0], steps[-1])] == [
        (0, False),
        (1, True),
    ]
    assert steps[0].match < art.vigilance <= steps[-1].match


def test_a_punished_answer_is_not_given_again():
    known, other = [1, 1, 1, 0], [1, 1, 1, 1]
    art = ART3(0.9).fit([known])
    assert (art.predict(other), art.punish(other)) == (0, 1)
    assert art.predict([known, other]).tolist() == [0, 1]
    with pytest.raises(InputError, match="matches this row fully"):
        art.punish(known)


def test_no_input_causes_neither_a_code_nor_a_reset():
    run = ART3().fit(np.eye(3)).simulate(np.zeros((9, 3)))
    assert (run.winners.tolist(), run.resets.any()) == ([-1] * 9, False)
