"""`atron sweep` on two cores and on one. The whole command is timed, tables and plot included."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from society import ATRON

HEARINGS, SEEDS, TICKS = (10, 20, 30, 40), 20, 20_000
RUNS = len(HEARINGS) * SEEDS


def gain():
    """The seconds of each, and what the machine allows: two plain Python loops against one."""
    (one, table), (two, same) = sweep(1), sweep(2)
    assert table == same, "the tables differ"
    return {"one": one, "two": two, "loops": 2 * loops(1) / loops(2)}


def sweep(jobs):
    """The seconds of the command, and its table."""
    with tempfile.TemporaryDirectory() as out:
        command = [*ATRON, "sweep", f"--vary=body.hearing={','.join(map(str, HEARINGS))}"]
        command += [f"--seeds={SEEDS}", f"--ticks={TICKS}", f"--jobs={jobs}", f"--out={out}"]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start, Path(out, "results.csv").read_bytes()


def loops(count):
    start = time.perf_counter()
    command = [sys.executable, "-c", "for number in range(500_000): str({number: [number] * 4})"]
    for process in [subprocess.Popen(command) for _ in range(count)]:
        process.wait()
    return time.perf_counter() - start
