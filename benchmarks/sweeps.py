"""How much faster is `atron sweep` on all cores than on one? The whole command is timed.

    python benchmarks/sweeps.py [--seeds 20] [--ticks 20000] [--repeats 3]

Beside it stands what the machine allows: as many plain Python loops at once, against one.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from atron.lab.engine import cores


def sweep(jobs, seeds, ticks):
    """The seconds of the command, and its table."""
    with tempfile.TemporaryDirectory() as out:
        options = {"--seeds": seeds, "--ticks": ticks, "--jobs": jobs, "--out": out}
        command = [sys.executable, "-m", "atron", "sweep", "--vary", "body.hearing=10,20,30,40"]
        command += [str(word) for pair in options.items() for word in pair]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start, Path(out, "results.csv").read_bytes()


def loops(count):
    start = time.perf_counter()
    command = [sys.executable, "-c", "for number in range(500_000): str({number: [number] * 4})"]
    for process in [subprocess.Popen(command) for _ in range(count)]:
        process.wait()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in ("--seeds", 20), ("--ticks", 20_000), ("--repeats", 3):
        parser.add_argument(name, type=int, default=default)
    given, many = parser.parse_args(), cores()
    sweep(1, 1, 1)  # The kernels are compiled now, if ever.
    print(f"{4 * given.seeds} runs of {given.ticks:,} ticks")
    print(f"start, tables and plot: {sweep(1, given.seeds, 1)[0]:.1f} s")
    gains = []
    for _ in range(given.repeats):
        (slow, table), (fast, same) = (sweep(jobs, given.seeds, given.ticks) for jobs in (1, many))
        if table != same:
            sys.exit("the tables differ")
        gains.append(slow / fast)
        allowed = many * loops(1) / loops(many)
        print(f"1 core {slow:.1f} s, {many} {fast:.1f} s: {gains[-1]:.2f}x (loops {allowed:.2f}x)")
    print(f"median {statistics.median(gains):.2f}x")


if __name__ == "__main__":
    main()
