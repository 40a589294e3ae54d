import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atron.robot.memory import ART1, ART2, ART3, InputError, StackedART

LEVELS = st.sampled_from(
    [
        [ART1(0.2), ART1(0.5, rate=0.4), ART1(0.8)],
        [ART2(0.5), ART2(0.8), ART2(0.95)],
        [ART1(0.3, complement=True), ART2(0.96, field="full"), ART3(0.97)],
        [ART2(0.6, max_nodes=2), ART2(0.8, max_nodes=2), ART2(0.9)],
    ]
)


def rows(seed):
    X = np.random.default_rng(seed).random((25, 8)) < 0.5
    return X[X.any(axis=1)]


def row_by_row(levels, X):
    """Each row goes down the tree, and a category is the path to it."""
    networks, numbers, found = {}, [{} for _ in levels], np.full((len(X), len(levels)), -1)
    for row, x in enumerate(X):
        path = ()
        for level, art in enumerate(levels):
            node = networks.setdefault(path, art.clone()).partial_fit(x).labels_[0]
            if node == -1:
                break
            path += (node,)
            found[row, level] = numbers[level].setdefault(path, len(numbers[level]))
    return found


@settings(max_examples=25)
@given(st.integers(0, 999), LEVELS)
def test_a_stack_sorts_as_if_each_row_went_down_the_tree_alone(seed, levels):
    X = rows(seed)
    expected = row_by_row(levels, X)
    assert np.array_equal(StackedART(levels).fit(X).levels_, expected)
    stack = StackedART(levels).fit(X[:9]).partial_fit(X[9:-3])
    assert np.array_equal(stack.levels_, expected[9:-3])
    for x, categories in zip(X[-3:], expected[-3:], strict=True):
        ends = [steps[-1].node if steps and steps[-1].resonates else -1 for steps in stack.trace(x)]
        assert ends == categories.tolist()
    assert not any(hasattr(level, "labels_") for level in levels)


@settings(max_examples=25)
@given(st.integers(0, 999), LEVELS, st.sampled_from([1, 4]))
def test_each_fine_category_has_one_parent(seed, levels, epochs):
    stack = StackedART([level.clone().set_params(epochs=epochs) for level in levels])
    stack.fit(rows(seed))
    for found in stack.levels_, stack.predict_levels(rows(seed + 1)):
        for level in (1, 2):
            known = found[found[:, level] >= 0]
            assert np.array_equal(stack.parents_[level][known[:, level]], known[:, level - 1])


def test_templates_are_numbered_as_the_categories_are():
    X = np.array([[9, 1], [1, 9], [9, 4], [4, 9]])
    stack = StackedART([ART2(0.6), ART2(0.99)]).fit(X)
    assert (
        stack.levels_.tolist()
        == stack.predict_levels(X).tolist()
        == [[0, 0], [1, 1], [0, 2], [1, 3]]
    )
    assert np.allclose(stack.templates_[1], X / np.linalg.norm(X, axis=1, keepdims=True))
    assert stack.predict_levels([[9, -2], [-1, -1]]).tolist() == [[0, -1], [-1, -1]]


def test_the_output_of_one_art3_lets_the_next_find_families():
    kinds = np.tile(np.arange(6), 3)
    X = np.hstack([np.eye(2)[kinds // 3], np.eye(6)[kinds]])  # A family's feature, and a kind's.
    stack = StackedART(
        [ART3(0.9), ART3(0.97, code="distributed", code_threshold=0.2)], feed="output"
    )
    expected = np.stack([kinds // 3, kinds], axis=1)
    assert np.array_equal(stack.fit(X).levels_, expected)
    assert np.array_equal(stack.predict_levels(X), expected)
    assert np.array_equal(stack.fit(X[:2]).partial_fit(X).levels_, expected)
    assert stack.fit(X[:, 2:]).n_nodes_ == [6, 6]  # Without the families' features there are none.


def test_choices_cannot_feed_another_level():
    with pytest.raises(InputError, match="code='distributed'"):
        StackedART([ART3(0.9), ART3(0.97)], feed="output").fit(np.eye(3))


def test_a_stack_whose_levels_have_changed_asks_for_a_new_fit():
    stack = StackedART([ART2(0.6), ART2(0.9)]).fit(np.eye(3))
    stack.levels[1].vigilance = 0.95
    for call in stack.predict, stack.partial_fit:
        with pytest.raises(InputError, match="call fit"):
            call(np.eye(3))
