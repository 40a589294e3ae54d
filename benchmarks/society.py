"""The speed of a society of processes, beside the floor: raw pyzmq in lockstep with empty agents.

    python benchmarks/society.py [--robots 2 8 32 128] [--seconds 3] [--repeats 3] [--json]

The floor exchanges a message with every agent at every tick. A society does so only with the robots
that wake, so wake-ups a second are shown beside robot-ticks a second. `wire` is the real world,
journal and log with empty minds that have themselves woken at every tick.
"""

import argparse
import json
import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import zmq

from atron.lab import steering
from atron.lab.run_folder import RunFolder
from atron.monitor.log import Log
from atron.protocol.senses import Act, Percept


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


def floor(agents: int, seconds: float) -> float:
    """Exchanges a second."""
    with tempfile.TemporaryDirectory() as folder:
        address = f"ipc://{folder}/floor"
        fork = multiprocessing.get_context("fork")
        echoes = [fork.Process(target=_echo, args=[address], daemon=True) for _ in range(agents)]
        for echo in echoes:
            echo.start()
        with zmq.Context() as context, context.socket(zmq.ROUTER) as router:
            router.bind(address)
            names = [router.recv_multipart()[0] for _ in echoes]
            more, percept = int(zmq.SNDMORE), bytes(200)
            ticks, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds:
                for name in names:
                    router.send(name, more)
                    router.send(percept)
                for _ in names:
                    router.recv()
                    router.recv()
                ticks += 1
        for echo in echoes:
            echo.kill()
            echo.join()
    return ticks * agents / elapsed


def _echo(address: str) -> None:
    dealer, act = zmq.Context().socket(zmq.DEALER), bytes(70)
    dealer.connect(address)
    while True:
        dealer.send(act)
        dealer.recv()


def society(robots: int, seconds: float, empty: bool = False) -> dict[str, float]:
    """`atron run` at full speed and at the default density, measured from outside."""
    options = [f"--robots={robots}", f"--ticks={10**12}", "--deadline=60", "--json"]
    options.append(f"--set=tiles={max(1, round(math.sqrt(robots / 8)))}")
    if empty:
        options += [f"--set=minds.r{n + 1}=society:Empty" for n in range(robots)]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    with tempfile.TemporaryDirectory() as parent:
        folder = RunFolder(Path(parent, "run"))
        command = [sys.executable, "-m", "atron", "run", f"--out={folder.path}", *options]
        launched = time.perf_counter()
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with psutil.Popen(command, env=environment, **silent) as launcher:
            try:
                while not folder.logged():
                    assert launcher.poll() is None, f"it has failed: {' '.join(command)}"
                    time.sleep(0.02)
                start = time.perf_counter() - launched
                time.sleep(seconds / 3)
                first, began = steering.status(folder)["tick"], time.perf_counter()
                time.sleep(seconds)
                status, elapsed = steering.status(folder), time.perf_counter() - began
                pids = [robot["pid"] for robot in status["robots"].values()]
                own, whole = _mebibytes(pids), _mebibytes([p.pid for p in _family(launcher)])
            finally:
                launcher.terminate()
        wakeups = sum(
            len(tick["woke"]) for tick in Log(folder.path).ticks(first + 1, status["tick"])
        )
    return {
        "robot_ticks": (status["tick"] - first) * robots / elapsed,
        "wakeups": wakeups / elapsed,
        "first_tick_seconds": start,
        "pss_robot": own / robots,
        "pss_whole_run": whole,
    }


def _family(launcher: psutil.Process) -> list[psutil.Process]:
    return [launcher, *launcher.children(recursive=True)]


def _mebibytes(pids: list[int]) -> float:
    return sum(psutil.Process(pid).memory_full_info().pss for pid in pids) / 2**20


def measure(robots: int, seconds: float, repeats: int) -> dict[str, float]:
    """Medians of interleaved repeats."""
    rounds = [
        {
            "floor": floor(robots, seconds),
            **society(robots, seconds),
            "wire": society(robots, seconds, empty=True)["wakeups"],
        }
        for _ in range(repeats)
    ]
    return {"robots": robots} | {
        key: statistics.median(r[key] for r in rounds) for key in rounds[0]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, nargs="+", default=[2, 8, 32, 128])
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not options.json:
        print(
            "| robots | raw pyzmq, exchanges/s | robot-ticks/s | wake-ups/s | wire, wake-ups/s "
            "| first tick, s | PSS a robot, MiB | PSS in all, MiB |\n" + "| ---: " * 8 + "|"
        )
    row = (
        "| {robots} | {floor:,.0f} | {robot_ticks:,.0f} | {wakeups:,.0f} | {wire:,.0f} "
        "| {first_tick_seconds:.1f} | {pss_robot:.1f} | {pss_whole_run:.0f} |"
    )
    for robots in options.robots:
        figures = measure(robots, options.seconds, options.repeats)
        print(json.dumps(figures) if options.json else row.format(**figures), flush=True)


if __name__ == "__main__":
    main()
