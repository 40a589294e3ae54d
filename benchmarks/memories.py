"""The memories beside their peers, in one process, with the repeats interleaved.

    uv pip install -r benchmarks/requirements.txt
    python benchmarks/memories.py                 # everything
    python benchmarks/memories.py art1 --repeats 9
    python benchmarks/memories.py art             # all whose names begin so

`rows()` gives the speed comparisons to another program. Each side is timed through its public
interface, from the constructor on, with input checks included and compile time left out. The
time is CPU time, of all threads and child processes, so other work on the machine counts little.
"""

import argparse
import contextlib
import inspect
import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale

from atron.robot.memory import ART1, ART2, ART3, SOM, Hopfield, StackedART

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain_art3 import plain_art3


@dataclass(frozen=True)
class Race:
    job: str
    peer: str
    target: float
    ours: Callable[[], object]
    theirs: Callable[[], object]
    compare: Callable[[object, object], str]  # What shows that both did the same job.


def colours(count=10_000):
    return np.random.default_rng(0).random((count, 3))


def digits():
    return datasets.load_digits().data / 16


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


def art1(rho=0.2):
    from artlib.optimized.backends.cpp.ART1 import ART1 as Peer  # noqa: N811

    X = (digits() >= 0.5).astype(np.int16)

    def theirs():
        return len(Peer(rho=rho, L=2.0).fit(X).W)

    # Its vigilance is a share of the row's length, ours of the row's ones: match the counts.
    wanted = theirs()
    vigilance = min(np.arange(0, 1, 0.005), key=lambda v: abs(ART1(v).fit(X).n_nodes_ - wanted))
    return Race(
        f"ART-1, digits, about {wanted} categories",
        "artlib (C++)",
        10,
        lambda: ART1(vigilance).fit(X).n_nodes_,
        theirs,
        categories,
    )


def directions(name):
    """Rows of length 1 without negative values, as artlib wants them.

    Both sides learn fast, since artlib's slow learning lets templates shrink and so makes more of
    them. The full ART-2, which artlib lacks, has its default rate.
    """
    if name == "iris":
        X = datasets.load_iris().data
    elif name == "digits":
        X = digits() + 0.01  # A zero in a template stays zero in ART 2-A, but not in artlib.
    else:
        X = datasets.make_blobs(20_000, 16, centers=30, center_box=(8, 40), random_state=0)[0]
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def our_art2(X, vigilances, **settings):
    levels = [ART2(vigilance, noise=0, **settings) for vigilance in vigilances]
    return (StackedART(levels) if len(levels) > 1 else levels[0]).fit(X).n_nodes_


def artlib_art2(X, vigilances):
    from artlib import ART2A, SMART

    warnings.filterwarnings("ignore", "Do Not Use ART2")  # Its own view of its ART2A.
    settings = {"alpha": 0.0, "beta": 1.0}
    if len(vigilances) == 1:
        return ART2A(vigilances[0], **settings).fit(X).n_clusters
    # With its default match tracking it would make many more categories, and take longer.
    stack = SMART(ART2A, vigilances, settings).fit(X, match_tracking="MT~")
    return [level.n_clusters for level in stack.modules]


def categories(ours, theirs):
    return f"categories {ours} / {theirs}"


def art2(name, *vigilances, field="2a"):
    X, stacked = directions(name), len(vigilances) > 1
    own = vigilances
    if field == "full":  # The same cosine, as a match |r|.
        own = [(2.02 + 1.98 * c) ** 0.5 / (1 + 0.1 * (82 + 18 * c) ** 0.5) for c in vigilances]
    kind = (
        f"stack of {len(own)} ART 2-A"
        if stacked
        else {"2a": "ART 2-A", "full": "full ART-2"}[field]
    )
    return Race(
        f"{kind}, {name}, {len(X):,} × {X.shape[1]}",
        "artlib SMART" if stacked else "artlib ART2A",
        10,
        partial(our_art2, X, own, field=field, rate=1 if field == "2a" else 0.1),
        partial(artlib_art2, X, vigilances),
        categories,
    )


def art3(nodes, cells, steps=400):
    chance = np.random.default_rng(0)
    weights, inputs = chance.random((nodes, cells)) ** 4, chance.random((4, cells)) ** 4
    inputs, vigilances = inputs.repeat(steps // 4, axis=0), np.full(steps, 0.95)
    return Race(
        f"ART-3, {nodes} nodes × {cells} cells, {steps} steps",
        "plain numpy",
        20,
        lambda: ART3.from_weights(weights, noise=0.5).simulate(inputs, vigilances).resets,
        lambda: plain_art3(weights, inputs, vigilances, threshold=0.5 / cells**0.5)[2],
        lambda ours, theirs: f"resets {ours.sum()} / {theirs.sum()}",
    )


def command(name, *vigilances):
    """From the start of a process to its end, each side reading a CSV file and printing JSON."""
    folder, X = tempfile.TemporaryDirectory(), directions(name)

    def run(*arguments):
        return json.loads(subprocess.check_output([sys.executable, *arguments], cwd=folder.name))

    np.savetxt(Path(folder.name, "rows.csv"), X, delimiter=",")
    options = [f"--vigilance={vigilance}" for vigilance in vigilances]
    program = (
        "import json, warnings, numpy\n"
        f"{inspect.getsource(artlib_art2)}\n"
        f"print(json.dumps(artlib_art2(numpy.loadtxt('rows.csv', delimiter=','), {vigilances})))"
    )

    def ours():
        templates = run("-m", "atron", "art", "rows.csv", "--json", "--rate=1", *options)[
            "templates"
        ]
        return list(map(len, templates)) if len(options) > 1 else len(templates)

    return Race(
        f"`atron art`, {'stack' if len(options) > 1 else 'with its sweep'}, {name}",
        f"a script with artlib {'SMART' if len(options) > 1 else 'ART2A'}",
        10,
        ours,
        partial(run, "-c", program),
        categories,
    )


def hopfield(mode, target, size=1024, stored=50, count=1000, noise=0.1):
    from hopfieldnetwork import HopfieldNetwork

    chance = np.random.default_rng(0)
    patterns = chance.choice(np.int8([-1, 1]), (stored, size))
    wanted = patterns[np.arange(count) % stored]
    cues = np.where(chance.random(wanted.shape) < noise, -wanted, wanted)
    memory, peer = Hopfield(size).store(patterns), HopfieldNetwork(size)
    for pattern in patterns:
        peer.train_pattern(pattern)

    def settle(cue):
        # Floats spare it a conversion for every cell; with 0 iterations it only runs to rest.
        peer.set_initial_neurons_state(cue.astype(float))
        peer.update_neurons(0, mode.removesuffix("hronous"), run_max=True)
        return peer.S

    def right(answers):
        return f"{(answers == wanted).all(axis=1).mean():.1%}"

    return Race(
        f"Hopfield recall, {mode}, {size} cells, {count:,} cues",
        "hopfieldnetwork",
        target,
        lambda: memory.recall(cues, mode),
        lambda: np.array([settle(cue) for cue in cues]),
        lambda ours, theirs: f"recalled exactly {right(ours)} / {right(theirs)}",
    )


RACES = {
    "som-online-colours": partial(som_online, "colours", colours, 30, 100_000),
    "som-online-digits": partial(som_online, "digits", digits, 20, 20_000),
    "som-batch-colours": partial(som_batch, "colours", colours, 30),
    "som-batch-digits": partial(som_batch, "digits", digits, 20),
    "art1": art1,
    "art2-iris": partial(art2, "iris", 0.99),
    "art2-digits": partial(art2, "digits", 0.85),
    "art2-blobs": partial(art2, "blobs", 0.98),
    "art2-full-iris": partial(art2, "iris", 0.99, field="full"),
    "art2-full-digits": partial(art2, "digits", 0.85, field="full"),
    "art-stack-iris": partial(art2, "iris", 0.95, 0.99, 0.998),
    "art-stack-digits": partial(art2, "digits", 0.7, 0.8, 0.88),
    "art-stack-blobs": partial(art2, "blobs", 0.9, 0.98),
    "art3-small": partial(art3, 15, 15),
    "art3-medium": partial(art3, 50, 64),
    "art3-large": partial(art3, 300, 256),
    "art-command-iris": partial(command, "iris", 0.99),
    "art-command-blobs": partial(command, "blobs", 0.98),
    "art-command-stack-iris": partial(command, "iris", 0.95, 0.99, 0.998),
    "art-command-stack-blobs": partial(command, "blobs", 0.9, 0.98),
    "hopfield-synchronous": partial(hopfield, "synchronous", 5),
    "hopfield-asynchronous": partial(hopfield, "asynchronous", 100),
}


@dataclass(frozen=True)
class Row:
    job: str
    peer: str
    atron_seconds: float
    peer_seconds: float
    ratio: float
    target: float
    note: str  # Atron's figure first, then the peer's.


def rows(names: Iterable[str] = RACES, repeats: int = 3) -> Iterator[dict]:
    """Run the named comparisons; each gives a `Row` as a dict, with median times."""
    for name in names:
        race, ours, theirs = RACES[name](), [], []
        race.ours(), race.theirs()
        for _ in range(repeats):
            answers = timed(race.ours, ours), timed(race.theirs, theirs)
        own, peer = statistics.median(ours), statistics.median(theirs)
        note = race.compare(*answers)
        yield asdict(Row(race.job, race.peer, own, peer, peer / own, race.target, note))


def cpu_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(call, times):
    start = cpu_time()
    answer = call()
    times.append(cpu_time() - start)
    return answer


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


def first_call():
    """The first call in a new process: with nothing cached, and again with the cache filled."""
    calls = [
        "SOM(4, 4, steps=9).fit(X)",
        "SOM(4, 4, method='batch').fit(X)",
        "ART1().fit(X)",
        "ART2().fit(X)",
        "ART3().fit(X)",
        "Hopfield(9).store(2 * X - 1).recall(X)",
        "Associatron(9).store(X).recall(X)",
    ]
    for call in calls:
        program = (
            "import time, numpy; from atron.robot.memory import *; X = numpy.eye(9)\n"
            f"start = time.perf_counter(); {call}; print(time.perf_counter() - start)"
        )
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (
                float(subprocess.check_output([sys.executable, "-c", program], env=environment))
                for _ in range(2)
            )
        print(f"{call:42} compiling {cold:.2f} s, cached {warm:.2f} s")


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


REPORTS = {"quality": quality, "first-call": first_call, "memory": memory}


def main():
    everything = [*RACES, *REPORTS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(everything))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.names:
        if not any(each.startswith(name) for each in everything):
            parser.error(f"there is no {name!r}; choose from {', '.join(everything)}")
    chosen = [name for name in everything if name.startswith(tuple(options.names or [""]))]
    if races := [name for name in chosen if name in RACES]:
        print(
            "| job | Atron | peer | its time | ratio | target | Atron / peer |\n"
            + "| --- " * 7
            + "|"
        )
    for row in rows(races, options.repeats):
        ours, theirs = (f"{1000 * row[side]:,.1f} ms" for side in ("atron_seconds", "peer_seconds"))
        cells = row["job"], ours, row["peer"], theirs, f"{row['ratio']:.1f}×", f"{row['target']}×"
        print("|", " | ".join([*cells, row["note"]]), "|", flush=True)
    for name in chosen:
        if name in REPORTS:
            print(f"\n{REPORTS[name].__doc__}")
            REPORTS[name]()


if __name__ == "__main__":
    main()
