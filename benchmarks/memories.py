"""The memories beside their peers, in one process, with the repeats interleaved.

    uv pip install -r benchmarks/requirements.txt
    python benchmarks/memories.py                 # everything
    python benchmarks/memories.py art1 --repeats 9
    python benchmarks/memories.py art             # all whose names begin so

Each side is timed through its public interface, from the constructor on, with input checks
included and compile time left out. The time is CPU time, of all threads and child processes, so
other work on the machine counts little. The comparisons are in races/.
"""

import argparse
import os
import subprocess
import sys
import tempfile

from races import art, hopfield, som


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


RACES = som.RACES | art.RACES | hopfield.RACES
REPORTS = {"quality": som.quality, "first-call": first_call, "memory": som.memory}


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
    for name in races:
        race = RACES[name]()
        own, peer, note = race.run(options.repeats)
        ours, theirs = (f"{1000 * seconds:,.1f} ms" for seconds in (own, peer))
        cells = race.job, ours, race.peer, theirs, f"{peer / own:.1f}×", f"{race.target}×", note
        print("|", " | ".join(cells), "|", flush=True)
    for name in chosen:
        if name in REPORTS:
            print(f"\n{REPORTS[name].__doc__}")
            REPORTS[name]()


if __name__ == "__main__":
    main()
