"""Where a tick's processor time goes: to the world, which machines cannot share, or to robots.

    python benchmarks/scaling.py [--tiles 1 2 4 8] [--seconds 3]

Each tile is the default field with its eight robots, so the density stays the same.
"""

import argparse
import time

import psutil
from society import full_speed, running

from atron.monitor.log import Log, encode
from atron.runner import admin
from atron.runner.society import Society
from atron.scenario import load_scenario


def spent(pids):
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def reading(folder):
    status = admin.status(folder)
    robots = [robot["pid"] for robot in status["robots"].values()]
    return status["tick"], spent([status["world"]["pid"]]), spent(robots)


def physics(tiles):
    """The seconds of a tick of the world by itself: moving and sensing, with no socket or log."""
    society = Society(load_scenario(None, {"tiles": tiles, "robots": 8 * tiles**2}), 0)
    society.skip(50).world.step()
    start = time.process_time()
    for _ in range(50):
        society.world.step()
    return (time.process_time() - start) / 50


def row(tiles, seconds):
    robots = 8 * tiles**2
    with running(*full_speed(robots)) as (folder, launcher, _):
        time.sleep(seconds / 3)
        before = reading(folder)
        time.sleep(seconds)
        after = reading(folder)
        launcher.terminate()
        launcher.wait()
        ticks, world, minds = (b - a for a, b in zip(before, after, strict=True))
        records = Log(folder.path).ticks(before[0] + 1, after[0])
        sizes = [(len(record["woke"]), len(encode(record))) for record in records]
    woken, size = (sum(column) / ticks for column in zip(*sizes, strict=True))
    return (
        f"| {robots} | {woken:.0f} | {1000 * world / ticks:.2f} | {1000 * physics(tiles):.2f} "
        f"| {1000 * minds / ticks:.2f} | {size / 1000:.1f} | {ticks / world:,.0f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tiles", type=int, nargs="+", default=[1, 2, 4, 8])
    parser.add_argument("--seconds", type=float, default=3.0)
    given = parser.parse_args()
    print("| robots | wake-ups | world, ms | of that physics, ms | all robots, ms ", end="")
    print("| record, kB | ceiling, ticks/s |")
    print("| ---: " * 7 + "|")
    for tiles in given.tiles:
        print(row(tiles, given.seconds), flush=True)


if __name__ == "__main__":
    main()
