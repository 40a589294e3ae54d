"""`atron run`, measured from outside as a user would start it. These are trials of run.py."""

import contextlib
import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from atron.monitor.log import Log
from atron.protocol.senses import Act, Percept
from atron.runner import admin
from atron.runner.run_folder import RunFolder

ATRON = [sys.executable, "-m", "atron"]
MIB = 2**20

_seeds = itertools.count()


class Empty:
    """It takes tiny steps, so it arrives and is woken at every tick."""

    def __init__(self, seed: int) -> None:
        self.step_size = 0.01

    def step(self, percept: Percept) -> Act:
        self.step_size = -self.step_size
        return Act((percept.position[0] + self.step_size, percept.position[1]))

    def save(self) -> bytes:
        return b""

    def load(self, saved: bytes) -> None:
        pass


@contextlib.contextmanager
def running(*options, **environment):
    """Gives a run's folder, its launcher, and the seconds until its first tick was in the log."""
    environment = os.environ | environment | {"PYTHONPATH": str(Path(__file__).parent)}
    with tempfile.TemporaryDirectory() as parent:
        folder, said = RunFolder(Path(parent, "run")), Path(parent, "said")
        command = [*ATRON, "run", f"--out={folder.path}", f"--seed={next(_seeds)}", *options]
        launched = time.perf_counter()
        with (
            said.open("w") as output,
            subprocess.Popen(command, env=environment, stdout=output, stderr=output) as launcher,
        ):
            try:
                while not folder.logged():
                    assert launcher.poll() is None, said.read_text()
                    time.sleep(0.02)
                yield folder, launcher, time.perf_counter() - launched
            finally:
                launcher.terminate()


def full_speed(robots):
    """The options for that many robots at the default density, for ever."""
    tiles = max(1, round(math.sqrt(robots / 8)))
    return [f"--robots={robots}", f"--set=tiles={tiles}", f"--ticks={10**9}"]


def speed(robots, *options, seconds, empty=False):
    """`rate` is the robot-ticks that reach the log in a second."""
    options = [*full_speed(robots), *options, *["--set=minds.*=society:Empty"] * empty]
    with running(*options) as (folder, launcher, start):
        time.sleep(seconds / 3)
        first, began = folder.logged(), time.perf_counter()
        time.sleep(seconds)
        last, elapsed = folder.logged(), time.perf_counter() - began
        pids = {robot["pid"] for robot in admin.status(folder)["robots"].values()}
        family = [parent := psutil.Process(launcher.pid), *parent.children(recursive=True)]
        pss = {process.pid: process.memory_full_info().pss / MIB for process in family}
        launcher.terminate()
        launcher.wait()
        wakeups = 0
        for record in Log(folder.path).ticks(first + 1, last):
            assert len(record["robots"]) == robots, "a robot is missing"
            assert not record["absent"], "a robot is absent"
            wakeups += len(record["woke"])
    return {
        "rate": (last - first) * robots / elapsed,
        "wakeups": wakeups / elapsed,
        "start": start,
        "pss_robot": sum(pss.get(pid, 0) for pid in pids) / robots,
        "pss_run": sum(pss.values()),
    }


def first_tick(cache):
    """Of a plain `atron run`, page and all. A `cold` cache holds no compiled kernel."""
    with tempfile.TemporaryDirectory() as empty:
        environment = {"NUMBA_CACHE_DIR": empty} if cache == "cold" else {}
        with running("--port=0", **environment) as (_, _, seconds):
            return {"seconds": seconds}


def asking_help():
    began = time.perf_counter()
    subprocess.run([*ATRON, "--help"], check=True, capture_output=True)
    return {"seconds": time.perf_counter() - began}
