"""Atron's work in one process, as trials of run.py. Each is measured in a fresh process.

    python benchmarks/workloads.py sweep 3        # the work, its arguments, the seconds

`sweep`, `experiment` and `crowd` also run on the first release, for comparison. `rate` is
robot-ticks a second, and `wakeups` the percepts a second.
"""

import itertools
import json
import math
import mmap
import os
import secrets
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from peers import ACTIONS, best_batch, rate

import atron

FIRST_RELEASE = "80fbd6a"
TICKS = 50_000  # of a run in a sweep, as by default


def measure(work, *arguments, seconds, checkout=None):
    environment = os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {})
    command = [sys.executable, __file__, work, *map(str, arguments), str(seconds)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout.splitlines()[-1])
    assert Path(result.pop("atron")).is_relative_to(checkout or "/"), "another Atron was measured"
    return result


@cache
def first_release(scratch):
    """Its files, out of this repository's history."""
    folder = (scratch / FIRST_RELEASE).resolve()
    folder.mkdir()
    command = ["git", "-C", Path(__file__).parents[1], "archive", FIRST_RELEASE]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
    return folder


def counted(call, warm_up, seconds):
    """Repeat `call`, and count the robot-ticks and wake-ups of all societies that it runs."""
    warm_up()
    counts = np.frombuffer(mmap.mmap(-1, 16), np.int64)  # shared with the jobs, which are forked
    if hasattr(atron, "society"):
        from atron.protocol.events import WOKE
        from atron.runner.society import Society

        def run(society, current, *rest, inner=Society._run):
            tick, row = society.tick, current.rows_in_use
            inner(society, current, *rest)
            counts[0] += (society.tick - tick) * len(society.world.names)
            counts[1] += int(np.sum(current.events["what"][row : current.rows_in_use] == WOKE))

        Society._run = run
    else:
        from atron.core_world.world import World

        def step(world, inner=World.step):
            woke = inner(world)
            counts[0] += len(world.names)
            counts[1] += len(woke)
            return woke

        World.step = step
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        call()
    assert counts.all(), "no society was counted"
    return {"rate": counts[0] / elapsed, "wakeups": counts[1] / elapsed}


def swept(ticks, robots=8, seeds=1):
    settings = {"robots": robots, "tiles": max(1, round(math.sqrt(robots / 8)))}
    drawn = [secrets.randbits(32) for _ in range(seeds)]
    table = atron.sweep(seeds=drawn, ticks=ticks, settings=settings, jobs=1)
    assert table["wakeups"].min(), table


def sweep(seconds):
    return counted(lambda: swept(TICKS, seeds=4), lambda: swept(10), seconds)


def crowd(robots, seconds):
    """The first thousand ticks at the default density, with the making of the society."""
    return counted(lambda: swept(1000, robots), lambda: swept(10), seconds)


def compare(seconds):
    def call(ticks=TICKS):
        atron.compare({"body.hearing": 30}, {}, seeds=2, ticks=ticks, jobs=1)

    return counted(call, lambda: call(500), seconds)


def experiment(name, seconds):
    no_drawn_worlds = {"worlds": 0} if hasattr(atron, "society") else {}

    def call(ticks=20_000):
        atron.experiment(name, seeds=2, ticks=ticks, jobs=1, **no_drawn_worlds)

    return counted(call, lambda: call(1000), seconds)


def young(robots, seconds):
    """Ticks 101 to 400 at the default density: the same stretch of life for every size."""
    settings = {"robots": robots, "tiles": math.ceil(math.sqrt(robots / 8))}
    runs = wakeups = elapsed = 0
    while elapsed < seconds:
        society = atron.society(seed=secrets.randbits(32), settings=settings).skip(100)
        before, start = society.measures.wakeups, time.perf_counter()
        wakeups += society.skip(300).measures.wakeups - before
        runs, elapsed = runs + 1, elapsed + time.perf_counter() - start
    return {"rate": runs * 300 * robots / elapsed, "wakeups": wakeups / elapsed}


def vector(seconds):
    """Every robot is an agent. Random moves and words are drawn at each step."""
    from atron.lab.environment import SILENT, vector_env

    def at(worlds, seconds):
        env, chance = vector_env(worlds=worlds), np.random.default_rng()
        env.reset()

        def step():
            move = chance.uniform(-1, 1, (env.num_envs, 2))
            return env.step({"move": move, "word": chance.integers(SILENT + 1, size=len(move))})[0]

        step()
        speed = rate(lambda: len(step()["awake"]), seconds)
        return {"rate": speed, "wakeups": speed * np.mean([step()["awake"] for _ in range(20)])}

    return best_batch(at, (64, 128, 256, 512), seconds)


def pettingzoo(seconds):
    """Random moves and words, drawn beforehand."""
    from atron.lab.environment import parallel_env

    def step():
        if not env.agents:
            env.reset()
        return env.step(next(actions))[0]

    env = parallel_env()
    env.reset()
    drawn = [{name: env.action_space(name).sample() for name in env.agents} for _ in range(ACTIONS)]
    actions = itertools.cycle(drawn)
    step()
    speed = rate(lambda: len(step()), seconds)
    awake = [seen["awake"] for _ in range(200) for seen in step().values()]
    return {"rate": speed, "wakeups": speed * np.mean(awake)}


WORKS = {f.__name__: f for f in (sweep, crowd, compare, experiment, young, vector, pettingzoo)}

if __name__ == "__main__":
    work, *given, seconds = sys.argv[1:]
    arguments = [int(word) if word.isdecimal() else word for word in given]
    print(json.dumps(WORKS[work](*arguments, float(seconds)) | {"atron": atron.__file__}))
