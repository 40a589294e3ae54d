"""The self-organising map beside MiniSom and xpysom: its speed, quality and memory."""

import contextlib
import io
import time
import tracemalloc
from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale

from atron.robot.memory import SOM

from .race import Race
from .tables import colours, digits


def errors(weights, X):
    """Quantisation and topographic error of any library's map, by one plain formula."""
    cols, flat = weights.shape[1], weights.reshape(-1, weights.shape[2]).astype(float)
    squares = (X**2).sum(1)[:, None] - 2 * X @ flat.T + (flat**2).sum(1)
    first, second = np.argpartition(squares, 1, axis=1)[:, :2].T
    apart = np.maximum(abs(first // cols - second // cols), abs(first % cols - second % cols)) > 1
    return np.linalg.norm(X - flat[first], axis=1).mean(), apart.mean()


def map_errors(X, ours, theirs):
    (q, t), (peer_q, peer_t) = errors(ours, X), errors(theirs, X)
    return f"quantisation {q:.3f} / {peer_q:.3f}, topographic {t:.3f} / {peer_t:.3f}"


def our_map(X, shape, **settings):
    return SOM(*shape, **settings).fit(X).weights_


def minisom_map(X, shape, radius, steps, random_state=0):
    from minisom import MiniSom

    som = MiniSom(*shape, X.shape[1], sigma=radius, learning_rate=0.5, random_seed=random_state)
    som.pca_weights_init(X)
    som.train(X, steps, random_order=True)
    return som.get_weights()


def som_online(name, data, side, steps):
    X, settings = data(), {"shape": (side, side), "radius": side / 4, "steps": steps}
    return Race(
        f"online SOM, {side}×{side}, {name}, {steps:,} steps",
        "MiniSom",
        10,
        partial(our_map, X, **settings),
        partial(minisom_map, X, **settings),
        partial(map_errors, X),
    )


def som_batch(name, data, side, epochs=10):
    with contextlib.redirect_stdout(io.StringIO()):  # It announces that there is no GPU.
        from xpysom import XPySom
    X = data()

    def theirs():
        # Its Gaussian has the deviation std_coeff · sigma.
        settings = {"sigma": side / 4, "sigmaN": 1, "std_coeff": 1, "random_seed": 0}
        som = XPySom(side, side, X.shape[1], xp=np, **settings)
        som.train(X, epochs)
        return som.get_weights()

    settings = {"method": "batch", "epochs": epochs, "radius": side / 4, "final_radius": 1}
    return Race(
        f"batch SOM, {side}×{side}, {name}, {epochs} epochs",
        "xpysom",
        2,
        partial(our_map, X, (side, side), **settings),
        theirs,
        partial(map_errors, X),
    )


def quality(seeds=range(10, 15)):
    """Both errors beside MiniSom's, with the same map, steps, start, rate and radii."""
    tables = {
        "iris": scale(datasets.load_iris().data),
        "wine": scale(datasets.load_wine().data),
        "digits": digits(),
        "colours": colours(2000),
    }
    for name, X in tables.items():
        for shape, radius in (((10, 10), 1), ((11, 7), 2), ((7, 11), 3), ((20, 20), 4)):
            settings = {"shape": shape, "radius": radius, "steps": 5000}
            (q, t), (peer_q, peer_t) = (
                np.mean([errors(train(X, random_state=s, **settings), X) for s in seeds], axis=0)
                for train in (our_map, minisom_map)
            )
            print(
                f"{name:8} {shape[0]:2}×{shape[1]:<2} σ {radius}   quantisation {q:.3f} /"
                f" {peer_q:.3f}   topographic {t:.3f} / {peer_t:.3f}"
            )


def memory():
    """Peak memory beyond the data itself, on a 30×30 map with 16 features."""
    for method in ("online", "batch"):
        som = SOM(30, 30, method=method, epochs=3)
        warm = np.eye(16)
        som.fit(warm).topographic_error(warm)
        for count in (10_000, 100_000, 1_000_000):
            X = np.random.default_rng(0).random((count, 16))
            tracemalloc.start()
            start = time.perf_counter()
            som.fit(X).topographic_error(X)
            seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(
                f"{method:6} {count:9,} rows: data {X.nbytes / 1e6:5.1f} MB, peak {peak / 1e6:5.1f}"
                f" MB, {seconds:.2f} s (rows × cells would be {count * 900 * 8 / 1e6:,.0f} MB)"
            )


RACES = {
    "som-online-colours": partial(som_online, "colours", colours, 30, 100_000),
    "som-online-digits": partial(som_online, "digits", digits, 20, 20_000),
    "som-batch-colours": partial(som_batch, "colours", colours, 30),
    "som-batch-digits": partial(som_batch, "digits", digits, 20),
}
