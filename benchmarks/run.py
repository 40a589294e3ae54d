"""Every speed target, measured side by side with the peers. docs/speed.md has the method.

    uv pip install -r benchmarks/requirements.txt
    python benchmarks/run.py                    # the whole table: about ten minutes
    python benchmarks/run.py wire start         # some parts of it

A trial is one measurement of Atron or of a peer. The trials that the chosen rows need take turns,
again and again, and a row is made of their medians. The exit status is 1 if a target is missed.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import peers
import society
import sweeps
import watching

SIZES = 8, 32, 128
USUAL_TICKS = 50_000


class Trials:
    """Calling it gives a figure's median; or 1 on a dry pass, which only notes the trial."""

    def __init__(self, seconds, scratch):
        self.results = defaultdict(list)
        self._kinds = {
            "society": partial(society.speed, seconds=seconds),
            "wire": partial(society.speed, seconds=seconds, empty=True),
            "in-process": partial(society.speed, seconds=seconds, in_process=True),
            "help": society.asking_help,
            "first tick": society.first_tick,
            "sweep": sweeps.gain,
            "files": partial(watching.reading, scratch),
            **{peer: partial(peers.measure, peer, seconds=seconds) for peer in peers.PEERS},
        }

    def __call__(self, figure, *trial):
        return statistics.median([result[figure] for result in self.results[trial]] or [1])

    def take(self, repeats):
        # Those of one size follow each other, so that they meet the machine in one mood.
        order = sorted(self.results, key=lambda trial: str(trial[1:]))
        for repeat in range(1, repeats + 1):
            for kind, *arguments in order:
                if kind == "files" and repeat > 1:  # They are long, and far from any limit.
                    continue
                result = self._kinds[kind](*arguments)
                self.results[kind, *arguments].append(result)
                shown = ", ".join(f"{name} {number(value)}" for name, value in result.items())
                print(f"{repeat}/{repeats}", kind, *arguments, f"· {shown}", file=sys.stderr)


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    beside: str
    result: float
    target: float
    unit: str = "x"
    at_most: bool = False

    @property
    def met(self):
        return self.result <= self.target if self.at_most else self.result >= self.target

    def __str__(self):
        result = f"{number(self.result)}{self.unit}"
        target = f"{'≤' if self.at_most else '≥'} {self.target:g}{self.unit}"
        cells = self.work, self.ours, self.beside, result, target, "met" if self.met else "missed"
        return f"| {' | '.join(cells)} |"


def number(value):
    return f"{float(f'{value:.3g}'):,g}" if value < 10**6 else f"{value:,.0f}"


def race(median, work, ours, rivals, agents, target):
    """Our robot-ticks a second against the agent-steps a second of the best of `rivals`."""
    rate, wakeups = median("rate", *ours), median("wakeups", *ours)
    theirs = {peers.PEERS[rival]: median("rate", rival, agents) for rival in rivals}
    beside = ", ".join(f"{name} {number(value)}" for name, value in theirs.items())
    ours = f"{number(rate)} robot-ticks/s, {number(wakeups)} wake-ups/s"
    return Row(work, ours, beside, rate / max(theirs.values()), target)


def default_society(median):
    for n in SIZES:
        yield race(median, f"society of {n}", ("society", n), ["osbrain", "gymnasium"], n, 2)


def wire(median):
    floors = [(n, "pyzmq", 0.8) for n in SIZES]
    for n, rival, target in *floors, (32, "osbrain", 1.3), (128, "osbrain", 2):
        yield race(median, f"wire, {n} empty minds", ("wire", n), [rival], n, target)


def in_process(median):
    for rival, target in ("mesa", 2), ("mpe2", 10):
        yield race(median, "`--in-process`, 8", ("in-process", 8), [rival], 0, target)


def start(median):
    ours, theirs = median("start", "society", 128), median("start", "osbrain", 128)
    times = f"{number(ours)} s", f"osBrain {number(theirs)} s"
    yield Row("start of 128", *times, ours / theirs, 0.2, at_most=True)
    own, whole = (median(figure, "society", 128) for figure in ("pss_robot", "pss_run"))
    yield Row("PSS of one of 128", f"{number(whole)} MiB in all", "", own, 10, " MiB", True)


def crowd(median):
    many, few = median("rate", "society", 500), median("rate", "society", 32)
    ours = f"{number(many)} robot-ticks/s, {number(median('wakeups', 'society', 500))} wake-ups/s"
    yield Row("society of 500", ours, "", many / 500, 20, " ticks/s")
    costs = f"{number(1e6 / many)} µs", f"of 32: {number(1e6 / few)} µs"
    yield Row("a robot-tick of 500", *costs, few / many, 2, at_most=True)


def sweep(median):
    one, two, loops = (median(figure, "sweep") for figure in ("one", "two", "loops"))
    beside = f"one core {number(one)} s; plain loops gain {number(loops)}x"
    yield Row(f"sweep of {sweeps.RUNS} runs", f"two cores {number(two)} s", beside, one / two, 1.8)


def commands(median):
    for work, trial, target in (
        ("`atron --help`", ["help"], 0.3),
        ("first tick, warm", ["first tick", "warm"], 2),
        ("first tick, first time ever", ["first tick", "cold"], 15),
    ):
        yield Row(work, "", "", median("seconds", *trial), target, " s", at_most=True)


def files(median):
    """Linear is read as at most ten times the time, and bounded as at most 1.5 times the memory."""
    for command in "report", "export", "view":
        for figure, unit, target in ("seconds", "s", 10), ("mebibytes", "MiB", 1.5):
            long, usual = (median(figure, "files", command, n * USUAL_TICKS) for n in (10, 1))
            sides = f"{number(long)} {unit}", f"a tenth of the log: {number(usual)} {unit}"
            work = f"`atron {command}`, {10 * USUAL_TICKS:,} ticks"
            yield Row(work, *sides, long / usual, target, at_most=True)


PARTS = {
    "society": default_society,
    "wire": wire,
    "in-process": in_process,
    "start": start,
    "crowd": crowd,
    "sweep": sweep,
    "commands": commands,
    "files": files,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=3.0, help="of one measurement of a rate")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.names) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Else no start, ours or a peer's, is warm.

    def table():
        return [row for name in given.names or PARTS for row in PARTS[name](trials)]

    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(given.seconds, Path(scratch))
        table()  # the dry pass
        society.first_tick("warm")  # The kernels are compiled now, if ever.
        trials.take(given.repeats)
    rows = table()
    print(
        "| work | Atron | beside it | result | target | |\n| --- | --- | --- | ---: | ---: | --- |"
    )
    print(*rows, sep="\n")
    print(
        "\nThe peers exchange a message, or run an agent, at every step; Atron only at a wake-up."
    )
    sys.exit(not all(row.met for row in rows))


if __name__ == "__main__":
    main()
