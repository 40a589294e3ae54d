"""ART-1 to ART-3 and `atron art`, beside artlib and plain numpy."""

import inspect
import json
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import datasets

from atron.robot.memory import ART1, ART2, ART3, StackedART

from .race import Race
from .tables import digits

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from plain_art3 import plain_art3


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


RACES = {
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
}
