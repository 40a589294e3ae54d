"""Every speed target, measured side by side with the peers. docs/speed.md has the method.

    python benchmarks/run.py                    # the table of targets: about eight minutes
    python benchmarks/run.py wire start         # some parts of it, or of the further ones

The peers are in benchmarks/requirements.txt. `--peers PYTHON` names an interpreter that has them.
A trial is one measurement of Atron or of a peer. The trials that the chosen rows need take turns,
again and again, and a row is made of their medians. The exit status is 1 if a target is missed.
"""

import argparse
import itertools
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
import workloads

SIZES = 8, 32, 128
USUAL_TICKS = 50_000


class Trials:
    """Calling it gives a figure's median; or 1 on a dry pass, which only notes the trial."""

    def __init__(self, seconds, scratch, python):
        self.results = defaultdict(list)
        self._kinds = {
            "society": partial(society.speed, seconds=seconds),
            "wire": partial(society.speed, seconds=seconds, empty=True),
            "now": partial(workloads.measure, seconds=seconds),
            "released": lambda *work: workloads.measure(
                *work, seconds=seconds, checkout=workloads.first_release(scratch)
            ),
            "help": society.asking_help,
            "first tick": society.first_tick,
            "sweep": sweeps.gain,
            "files": partial(watching.reading, scratch),
            **{
                peer: partial(peers.measure, peer, seconds=seconds, python=python)
                for peer in peers.PEERS
            },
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


def speed(median, *trial):
    rate, wakeups = median("rate", *trial), median("wakeups", *trial)
    return f"{number(rate)} robot-ticks/s, {number(wakeups)} wake-ups/s"


def race(median, work, ours, peer, agents, target):
    """Our robot-ticks a second against the peer's agent-steps a second."""
    theirs = median("rate", peer, agents)
    beside = f"{peers.PEERS[peer]} {number(theirs)}"
    return Row(work, speed(median, *ours), beside, median("rate", *ours) / theirs, target)


def progress(median, work, trial, target):
    now, then = ("now", *trial), ("released", *trial)
    beside = f"{workloads.FIRST_RELEASE}: {speed(median, *then)}"
    gain = median("rate", *now) / median("rate", *then)
    return Row(work, speed(median, *now), beside, gain, target)


def cost(median, work, many, few, target):
    """Of a robot-tick in a large society against one in a small one."""
    beside, ratio = (
        f"{few[-1]} robots: {speed(median, *few)}",
        median("rate", *few) / median("rate", *many),
    )
    return Row(work, speed(median, *many), beside, ratio, target, at_most=True)


def lab(median):
    """`warning` has 8 robots in every arm, and `language` from 2 to 32."""
    for trial in ["sweep"], ["compare"], ["experiment", "warning"], ["experiment", "language"]:
        work = ", ".join([f"`atron.{trial[0]}`", *trial[1:], "one core"])
        yield race(median, work, ("now", *trial), "mesa", 0, 15)
        if trial != ["compare"]:  # The first release had none.
            yield progress(median, work, trial, 2.5)


def large(median):
    yield progress(median, "800 robots in one process", ["crowd", 800], 3)
    sizes = [("now", "young", robots) for robots in (10_000, 128)]
    yield cost(median, "cost of a robot-tick at 10,000", *sizes, 1.5)


def environments(median):
    ours, theirs = median("worlds", "now", "vector"), median("worlds", "jaxmarl", 0)
    work = f"`vector_env`, {ours:,.0f} worlds against {theirs:,.0f}"
    yield race(median, work, ("now", "vector"), "jaxmarl", 0, 2)
    yield race(median, "`parallel_env`", ("now", "pettingzoo"), "mpe2", 0, 10)


def processes(median):
    for n in SIZES:
        yield race(median, f"a process each, {n}", ("society", n), "osbrain", n, 2)


def reaction(median):
    for n, ticks in itertools.product(SIZES, (0, 1)):
        ours = "society", n, f"--set=body.reaction={ticks}"
        yield race(median, f"a process each, {n}, `body.reaction` {ticks}", ours, "osbrain", n, 2)


def wire(median):
    for n in SIZES:
        yield race(median, f"the wire, {n} empty minds", ("wire", n), "pyzmq", n, 0.7)


def start(median):
    ours, theirs = median("start", "society", 128), median("start", "osbrain", 128)
    times = f"{number(ours)} s", f"osBrain {number(theirs)} s"
    yield Row("start of 128", *times, ours / theirs, 0.2, at_most=True)
    own, whole = (median(figure, "society", 128) for figure in ("pss_robot", "pss_run"))
    yield Row("PSS of one of 128", f"{number(whole)} MiB in all", "", own, 10, " MiB", True)


def crowd(median):
    yield cost(
        median, "cost of a robot-tick at 500 processes", ("society", 500), ("society", 32), 2
    )


def others(median):
    for n in SIZES:
        yield race(median, f"a process each, {n}", ("society", n), "gymnasium", n, 2)
    yield race(median, "`atron run --in-process`", ("society", 8, "--in-process"), "mesa", 0, 2)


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


TARGETS = {f.__name__: f for f in (lab, large, environments, processes, wire, start, crowd)}
PARTS = TARGETS | {f.__name__: f for f in (reaction, others, sweep, commands, files)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=2.0, help="of one measurement of a rate")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    given = parser.parse_args()
    if unknown := set(given.names) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Else no start, ours or a peer's, is warm.

    def table():
        return [row for name in given.names or TARGETS for row in PARTS[name](trials)]

    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(given.seconds, Path(scratch), given.peers)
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
