from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.robot.memory import ART1, ART2, InputError


def bits(text):
    return [[int(bit) for bit in word] for word in text.split()]


def textbook_art1(X, vigilance, limit):
    """The search as it is taught: sort, try, reset. Yields the nodes tried and the label."""
    templates = []
    for x in X:
        active = {int(i) for i in np.flatnonzero(x)}
        choices = [Fraction(2 * len(t & active), 1 + len(t)) for t in templates]
        if len(templates) < limit:
            choices.append(Fraction(len(active), 1 + len(x)))
        tried, label = [], -1
        for node in sorted(range(len(choices)), key=lambda n: -choices[n]):
            tried.append(node)
            shared = templates[node] & active if node < len(templates) else active
            if len(shared) / len(active) > vigilance:
                templates[node : node + 1], label = [shared], node
                break
        yield tried, label


@st.composite
def binary_rows(draw):
    chance = np.random.default_rng(draw(st.integers(0, 10**6)))
    X = chance.random((40, draw(st.sampled_from([3, 6, 10, 64, 65, 150])))) < chance.uniform(
        0.2, 0.9
    )
    return X[X.any(axis=1)]


vigilances = st.sampled_from([0, 0.1, 0.3, 0.5, 0.6, 2 / 3, 0.7, 0.9, 0.999])


@pytest.mark.parametrize(
    ("rows", "vigilance", "labels"),
    [
        ("110 101", 0.8, [0, 1]),
        ("1100 0001 1000 0011", 0.4, [0, 1, 0, 1]),
        ("1100 0001 1000 0011", 0.7, [0, 1, 0, 2]),
        ("0001 0011", 0.5, [0, 1]),  # A match equal to the vigilance is not enough.
        ("1100 0011 0110", 0.4, [0, 1, 0]),  # A tie goes to the older node.
    ],
)
def test_known_answers(rows, vigilance, labels):
    assert ART1(vigilance).fit(bits(rows)).labels_.tolist() == labels


def test_a_four_bit_template_has_weights_of_two_fifths():
    assert ART1().fit(bits("111100")).weights_.tolist() == [[0.4, 0.4, 0.4, 0.4, 0, 0]]


@given(binary_rows(), vigilances, st.sampled_from([1, 3, 99]))
def test_one_pass_finds_what_the_sorted_search_finds(X, vigilance, limit):
    tried, labels = zip(*textbook_art1(X, vigilance, limit), strict=True)
    assert tuple(ART1(vigilance, max_nodes=limit).fit(X).labels_) == labels
    traced = ART1(vigilance, max_nodes=limit)
    assert tuple([trial.node for trial in traced.trace(x)] for x in X) == tried


def test_old_categories_stay_when_new_ones_arrive():
    chance = np.random.default_rng(0)
    old, new = (chance.random((n, 100)) < 0.3 for n in (20, 500))
    art = ART1(0.8).fit(old)
    labels, templates = art.labels_, art.templates_
    art.partial_fit(new)
    assert art.n_nodes_ > 400
    assert np.array_equal(art.predict(old), labels)
    assert np.array_equal(art.templates_[:20], templates)


@given(binary_rows(), vigilances)
def test_fast_learning_comes_to_rest(X, vigilance):
    art = ART1(vigilance, epochs=999).fit(X)
    labels, templates = art.labels_, art.templates_
    assert np.array_equal(art.predict(X), labels)
    assert np.array_equal(art.partial_fit(X).templates_, templates)


def test_with_no_free_node_a_stranger_is_unclassified_and_changes_nothing():
    art = ART1(0.7, max_nodes=2).fit(bits("1100 0001 0110"))
    assert art.labels_.tolist() == [0, 1, -1]
    assert art.templates_.tolist() == bits("1100 0001")


def test_slow_learning_forgives_a_bit_that_is_seldom_missing():
    art = ART1(0.5, rate=0.25).fit(bits("1111 1110"))
    assert art.templates_.tolist() == bits("1111")
    assert art.traces_.tolist() == [[1, 1, 1, 0.75]]
    assert art.partial_fit(bits("1110 1110")).templates_.tolist() == bits("1110")
    assert art.partial_fit(bits("1111 " * 9)).templates_.tolist() == bits("1110")


@given(binary_rows(), vigilances)
def test_slow_learning_near_rate_one_is_fast_learning(X, vigilance):
    slow, fast = ART1(vigilance, rate=0.99).fit(X), ART1(vigilance).fit(X)
    assert np.array_equal(slow.labels_, fast.labels_)
    assert np.array_equal(slow.templates_, fast.templates_)


def test_vigilance_can_change_from_row_to_row():
    X = bits("1100 0001 1000 0011")
    assert ART1(0.4).fit(X, vigilance=[0.4, 0.4, 0.4, 0.7]).labels_.tolist() == [0, 1, 0, 2]
    assert ART1(0.4).fit(X[:3]).set_params(vigilance=0.7).partial_fit(X[3]).labels_ == [2]


@pytest.mark.parametrize("art", [ART1(0.4), ART2(0.4)], ids=repr)
def test_a_punished_answer_raises_the_vigilance_just_enough(art):
    known, other = bits("111000 111100")
    assert art.fit([known]).predict(other) == 0
    assert art.punish(other) == 1
    assert art.vigilance == pytest.approx(0.75 if isinstance(art, ART1) else 0.75**0.5)
    assert art.predict([known, other]).tolist() == [0, 1]
    with pytest.raises(InputError, match="matches this row fully"):
        art.punish(known)


def test_complement_coding_parts_a_subset_from_its_superset():
    X = bits("111 100 000")
    assert ART1(0.9).fit(X[:2]).labels_.tolist() == [0, 0]
    assert ART1(0.9, complement=True).fit(X).labels_.tolist() == [0, 1, 2]


def textbook_art2(X, vigilance, rate, noise):
    def unit(x):
        return x / np.linalg.norm(x)

    templates, labels, threshold = [], [], noise / X.shape[1] ** 0.5
    for x in map(unit, X):
        x = unit(x * (abs(x) > threshold))
        node = int(np.argmax([z @ x for z in templates] or [0]))
        if templates and templates[node] @ x >= vigilance:
            z = templates[node]
            templates[node] = unit(rate * unit(x * (abs(z) > threshold)) + (1 - rate) * z)
        else:
            node = len(templates)
            templates.append(x)
        labels.append(node)
    return labels, templates


@given(st.integers(0, 999), st.floats(0.3, 0.99), st.floats(0.05, 1), st.floats(0, 0.6))
def test_art2_follows_the_formula(seed, vigilance, rate, noise):
    X = np.random.default_rng(seed).normal(0.5, 1, (40, 5))
    labels, templates = textbook_art2(X, vigilance, rate, noise)
    art = ART2(vigilance, rate=rate, noise=noise).fit(X)
    assert art.labels_.tolist() == labels
    assert np.allclose(art.templates_, templates)
    traced = ART2(vigilance, rate=rate, noise=noise)
    assert [traced.trace(x)[-1].node for x in X] == labels


def test_art2_sees_direction_and_neither_length_nor_noise():
    art = ART2(0.99, noise=0.3).fit([[3, 4, 0.1], [3e-200, 4e-200, 0], [3e99, 4e99, 0], [4, 0, 3]])
    assert art.labels_.tolist() == [0, 0, 0, 1]
    assert np.allclose(art.templates_[0], [0.6, 0.8, 0])
    assert art.predict([0, 0, 1]) == -1


def paper_art2(X, vigilance, noise):
    """The equations of 1987 with fast learning, and a free node last."""
    a, b, c, d, threshold = 10, 10, 0.1, 0.9, noise / X.shape[1] ** 0.5
    norm, weights, labels = np.linalg.norm, [], []

    def f(x):
        return x / norm(x) * (abs(x) > threshold * norm(x))

    for x in X:
        u = pattern = f(x) / norm(f(x))
        for node in np.argsort([-z @ u for z in weights]).tolist():
            p = u + d * weights[node]
            if norm(u + c * p) / (norm(u) + c * norm(p)) >= vigilance:
                break
        else:
            labels.append(len(weights))
            weights.append(u / (1 - d))
            continue
        labels.append(node)
        for _ in range(1000):
            for _ in range(2):
                v = f(pattern + a * u) + b * f(u + d * weights[node])
                u = v / norm(v)
            weights[node] = u / (1 - d)
    return labels, (1 - d) * np.array(weights)


def test_the_full_field_follows_the_paper_s_equations():
    X = np.random.default_rng(0).random((12, 5)) ** 2
    labels, templates = paper_art2(X, 0.95, 0.5)
    art = ART2(0.95, field="full", rate=1, noise=0.5).fit(X)
    assert 2 < art.n_nodes_ < 9
    assert art.labels_.tolist() == labels
    assert np.allclose(art.templates_, templates, atol=1e-3)


@given(st.integers(0, 999), st.floats(0.7, 0.98), st.sampled_from([0.5, 0.9]))
def test_with_fast_learning_the_full_field_agrees_with_2a(seed, cosine, noise):
    X = np.random.default_rng(seed).random((30, 6))
    p = np.sqrt(82 + 18 * cosine)  # |u + d z|
    vigilance = np.sqrt(2.02 + 1.98 * cosine) / (1 + 0.1 * p)
    short = ART2(cosine, rate=1, noise=noise).fit(X)
    full = ART2(vigilance, field="full", rate=1, noise=noise).fit(X)
    assert np.array_equal(full.labels_, short.labels_)
    assert np.allclose(full.templates_, short.templates_, atol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_the_full_field_moves_a_template_by_about_the_rate(rate):
    X = [[4, 3], [3, 4]]
    full, short = (ART2(0.5, field=field, rate=rate).fit(X) for field in ("full", "2a"))
    assert np.allclose(full.templates_, short.templates_, atol=0.004)
