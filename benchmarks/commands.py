"""Every command and Python entry point that run.py leaves out, on a small and a large input.

    python benchmarks/commands.py

Each is timed whole, start of Python included, and the best of two goes. Inputs are drawn anew.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from society import ATRON, full_speed, running

from atron.cli import COMMANDS

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
STEPS = """from atron.lab.environment import parallel_env
env = parallel_env("default", max_cycles={0}); env.reset(seed=0)
actions = {{agent: env.action_space(agent).sample() for agent in env.agents}}
while env.agents: env.step(actions)"""

# what, its input, the command with {} for the size, and the two sizes
OFFLINE = [
    ("`memory`", "{} commands", "memory script-{}", 10, 10_000),
    ("`som`, colours", "{} steps", "som --steps {} --out som.png", 1000, 1_000_000),
    ("`som FILE`", "{} rows of 20", "som real-{}.csv --csv o.csv --out som.png", 200, 200_000),
    ("`art FILE`, ART-1", "{} rows of 20", "art bits-{}.csv --csv o.csv", 200, 200_000),
    ("`art FILE`, ART-2", "{} rows of 20", "art real-{}.csv --csv o.csv", 200, 200_000),
    ("`atra hear`", "{} pixels square", "atra hear {}.jpg word", 200, 4000),
    ("`atra leak`", "{} pixels square", "atra leak {}.jpg", 200, 4000),
    ("`scenario check`", "{}² tiles", "scenario check default --set tiles={}", 1, 16),
    ("`resume`, to where it is", "{} ticks", "resume run-{}", 20_000, 200_000),
    ("`fork`", "{} ticks", "fork run-{} --out NEW", 20_000, 200_000),
    ("`inspect`", "{} ticks old", "inspect run-{}/robots/r1/snapshot.atron", 20_000, 200_000),
    (
        "`experiment language`",
        "2 seeds, {} ticks",
        "experiment language --seeds 2 --ticks {}",
        1000,
        10_000,
    ),
    ("`atron.run`", "{} ticks", "import atron; atron.run(ticks={}, out='NEW')", 2000, 20_000),
    ("`atron.tables`", "{} ticks", "import atron; atron.tables('run-{}')", 20_000, 200_000),
    ("`parallel_env`", "{} steps of 8", STEPS, 2000, 20_000),
]
LIVE = "status {}", "kill {} r1", "respawn {} r1", "invite {} ada", "add {} NEW"
CROWDS = 8, 128


def seconds(text, folder, times=2):
    """NEW stands for a name that is not taken yet."""
    best = float("inf")
    for _ in range(times):
        fresh = text.replace("NEW", f"n{time.monotonic_ns()}")
        code = [sys.executable, "-c", fresh]
        command = code if "import " in text else [*ATRON, *shlex.split(fresh)]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        best = min(best, time.perf_counter() - start)
    return best


def prepare(folder):
    chance = np.random.default_rng()
    header = {"header": ",".join(f"c{n}" for n in range(20)), "comments": "", "delimiter": ","}
    for rows in 200, 200_000:
        real = chance.normal(size=(8, 20))[chance.integers(8, size=rows)]
        real += chance.normal(0, 0.3, real.shape)
        np.savetxt(folder / f"real-{rows}.csv", real, "%.4f", **header)
        np.savetxt(
            folder / f"bits-{rows}.csv", real > np.median(real, axis=1)[:, None], "%d", **header
        )
    for count in 10, 10_000:
        (folder / f"script-{count}").write_text("store random\nrecall random\n" * (count // 2))
    for side in 200, 4000:
        blots = Image.fromarray(chance.integers(256, size=(12, 12, 3), dtype=np.uint8))
        blots.resize((side, side)).save(folder / f"{side}.jpg")
    for ticks in 20_000, 200_000:
        seed = chance.integers(10**6)
        seconds(f"run --ticks {ticks} --seed {seed} --out run-{ticks}", folder, times=1)


def row(what, inputs, times):
    print(f"| {what} | {inputs} | {times[0]:.2f} | {times[-1]:.2f} |", flush=True)


def main():
    print("| what | inputs | small, s | large, s |\n| --- | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        for what, unit, text, *sizes in OFFLINE:
            inputs = unit.format(" and ".join(f"{size:,}" for size in sizes))
            row(what, inputs, [seconds(text.format(size), scratch) for size in sizes])
        live = []
        for robots in CROWDS:
            with running(*full_speed(robots), "--rate=20") as (folder, _, _):
                live.append([seconds(text.format(folder.path), scratch) for text in LIVE])
        for text, *times in zip(LIVE, *live, strict=True):
            row(f"`{text.split()[0]}`", "{} and {} robots".format(*CROWDS), times)
        check = f"check-robot -- {sys.executable} {EXAMPLES / 'bare_robot.py'}"
        row("`check-robot`", "the bare example", [seconds(check, scratch)])
        helps = sorted((seconds(f"{name} --help", scratch), name) for name in COMMANDS)
        row("`COMMAND --help`", f"`{helps[0][1]}` and `{helps[-1][1]}`", [s for s, _ in helps])


if __name__ == "__main__":
    main()
