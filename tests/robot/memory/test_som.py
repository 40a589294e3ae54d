import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.robot.memory import SOM

sides = st.integers(1, 7)
topologies = st.sampled_from(["rectangular", "hexagonal"])
seeds = st.integers(0, 999)
COLOURS = np.random.default_rng(0).random((1000, 3))


def gaps(rows, cols, topology):
    """The distance on the map between every two cells."""
    row, col = np.divmod(np.arange(rows * cols), cols)
    places = (
        col + 1j * row if topology == "rectangular" else col + row % 2 / 2 + 0.75**0.5 * 1j * row
    )
    return abs(places[:, None] - places)


def neighbourhood(kind, distances, radius):
    return (
        np.exp(-(distances**2) / (2 * radius**2)) if kind == "gaussian" else 1.0 * (distances < 1.5)
    )


def nearest(weights, X):
    return np.linalg.norm(X[:, None] - weights.reshape(-1, X.shape[1]), axis=2).argsort(
        axis=1, kind="stable"
    )


@given(sides, sides, topologies, st.sampled_from(["gaussian", "box"]), st.floats(0.2, 4), seeds)
def test_both_methods_follow_their_formulas(rows, cols, topology, kind, radius, seed):
    chance = np.random.default_rng(seed)
    start, X = chance.random((rows, cols, 3)), chance.random((30, 3))
    som = SOM(rows, cols, topology=topology, neighbourhood=kind, init=start, rate=0.3, epochs=1)
    som.set_params(radius=radius, final_radius=radius)
    h = neighbourhood(kind, gaps(rows, cols, topology), radius)[nearest(start, X)[:, 0]]
    w = start.reshape(-1, 3)

    online = som.partial_fit(X[0]).weights_.reshape(-1, 3)
    assert np.allclose(online, w + 0.3 * h[0][:, None] * (X[0] - w), atol=0.3 * np.exp(-8))

    batch, reached = som.set_params(method="batch").fit(X).weights_.reshape(-1, 3), h.sum(0) > 1e-60
    assert np.allclose(batch[reached], (h.T @ X)[reached] / h.sum(0)[reached, None])


@given(sides, sides, topologies, seeds)
def test_the_measures_follow_their_formulas(rows, cols, topology, seed):
    X = np.random.default_rng(seed).random((50, 4))
    som = SOM(rows, cols, topology=topology, steps=20, init="random", random_state=seed).fit(X)
    w, order = som.weights_.reshape(-1, 4), nearest(som.weights_, X)[:, :2]
    touching = gaps(rows, cols, topology) < 1.5
    apart = np.linalg.norm(w[:, None] - w, axis=2)
    assert np.array_equal(som.labels_, order[:, 0])
    assert som.quantisation_error(X) == pytest.approx(
        np.linalg.norm(X - w[order[:, 0]], axis=1).mean()
    )
    assert som.topographic_error(X) == np.mean(~touching[order[:, 0], order[:, -1]])
    expected = (apart * touching).sum(1) / np.maximum(touching.sum(1) - 1, 1)
    assert np.allclose(som.u_matrix(), expected.reshape(rows, cols))


@pytest.mark.parametrize(
    "X",
    [
        COLOURS,
        COLOURS + 1e9,
        COLOURS * 1e-100,
        COLOURS * 1e100,
        COLOURS * [1e6, 1, 1e-6],
        COLOURS + 1e6 * (np.arange(1000) % 2)[:, None],
        COLOURS.round(),
        np.ones((300, 2)),
    ],
)
def test_many_rows_get_the_cells_that_each_would_get_alone(X):
    som = SOM(9, 6, method="batch").fit(X)
    assert som.labels_.tolist() == som.predict(X).tolist() == [som.predict(x) for x in X]


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize("shape", [(11, 7), (7, 11), (1, 3)])
def test_a_map_of_any_shape_spreads_in_order_over_data_of_that_shape(shape, method):
    X = COLOURS[:, :2] * shape
    som = SOM(*shape, method=method).fit(X)
    assert som.weights_.shape == (*shape, 2)
    assert np.array_equal(som.transform(X), np.stack(np.divmod(som.labels_, shape[1]), axis=1))
    # Evenly spread cells would be 0.38 from a row, on average.
    assert som.quantisation_error(X) < 0.5
    assert som.topographic_error(X) < 0.02


def test_the_classroom_map_brings_like_colours_together():
    start = np.random.default_rng(1).random((10, 10, 3))
    som = SOM(neighbourhood="box", rate=0.1, final_rate=0.1, init=start)
    before = som.partial_fit(COLOURS[0]).u_matrix().mean()
    assert som.partial_fit(COLOURS[1:]).u_matrix().mean() < before / 3


def test_learning_row_by_row_is_learning_all_at_once():
    settings = {"init": COLOURS[:12].reshape(3, 4, 3), "steps": 50}
    slowly = SOM(3, 4, **settings)
    for x in COLOURS[:80]:
        slowly.partial_fit(x)
    assert np.allclose(slowly.weights_, SOM(3, 4, **settings).partial_fit(COLOURS[:80]).weights_)


def test_a_lifelong_map_starts_from_one_row_and_follows_a_world_that_moves():
    som = SOM(5, 5, steps=1000).partial_fit(COLOURS[0]).partial_fit(np.tile(COLOURS, (5, 1)))
    settled = som.quantisation_error(COLOURS)
    assert settled < 0.3
    som.partial_fit(np.tile(COLOURS + 0.5, (30, 1)))
    assert som.quantisation_error(COLOURS + 0.5) < 1.2 * settled


def test_the_seed_fixes_the_map():
    one, again, other = (SOM(4, 4, random_state=s).fit(COLOURS).weights_ for s in (1, 1, 2))
    assert np.array_equal(one, again)
    assert not np.allclose(one, other)


@pytest.mark.parametrize("method", ["online", "batch"])
def test_memory_follows_the_data_and_not_rows_times_cells(method):
    X = np.random.default_rng(0).random((25_000, 32))
    som = SOM(30, 30, method=method, epochs=1, steps=2000)
    som.fit(X[:300]).topographic_error(X[:300])
    tracemalloc.start()
    som.fit(X).topographic_error(X)
    som.quantisation_error(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes
