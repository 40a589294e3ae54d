"""Every command and Python entry point, on a small and a large input. It prints Markdown.

    python benchmarks/commands.py                    # all of them: about six minutes
    python benchmarks/commands.py fork atron.society # the rows that begin with these names

Each is timed whole, start of Python included, and the best of two goes. One that serves a page is
timed until the page has been fetched. Inputs and seeds are drawn anew.
"""

import argparse
import math
import re
import secrets
import shlex
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
from PIL import Image
from society import ATRON, full_speed, running

import atron
from atron.cli import COMMANDS

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
TICKS = 10_000, 100_000  # of the stored runs
ROWS, CROWDS = (200, 200_000), (8, 128)
SNAPSHOT = "run-{}/robots/r1/snapshot.atron"
STEPS = """from atron.lab.environment import parallel_env
env = parallel_env(max_cycles={}); env.reset()
actions = dict((agent, env.action_space(agent).sample()) for agent in env.agents)
while env.agents: env.step(actions)"""
WORLDS = """from atron.lab.environment import vector_env
env = vector_env(worlds={}); env.reset()
for _ in range(200): env.step(env.action_space.sample())"""
CROWD = "society(seed=SEED, settings=dict(robots={0}, tiles=round(({0} / 8) ** 0.5)))"
FIT = """import numpy, atron.robot.memory as m
X = numpy.random.default_rng().random(({}, 20))
for memory in m.SOM(10, 10), m.ART2(0.8), m.ART3(0.8): memory.fit(X).predict(X)"""
READ = "from atron.monitor.log import Log; all(Log('run-{}').ticks())"
TWO_ARMS = "compare --treatment body.hearing=30 --seeds 2 --first-seed SEED --ticks {}"

# Its name, its input, the command or code with {} for the size, and the two sizes. NEW stands for a
# name that is not taken yet, and SEED for a random seed.
OFFLINE = [
    ("run", "{} ticks", "run --ticks {} --seed SEED --out NEW", 2000, 20_000),
    ("run --in-process", "{} ticks", "run --in-process --ticks {} --seed SEED --out NEW", *TICKS),
    ("world", "{} ticks, no robot", "world --robots 0 --ticks {} --out NEW", 1000, 50_000),
    ("resume", "{} ticks, to where it is", "resume run-{}", *TICKS),
    ("fork", "at tick {}, for 100 more", "fork run-{0} --at {0} --ticks {1} --out NEW", *TICKS),
    ("inspect", "{} ticks old", f"inspect {SNAPSHOT}", *TICKS),
    ("mind", "{} ticks old", "mind run-{} r1 --port 0", *TICKS),
    ("view", "{} ticks", "view run-{} --port 0", *TICKS),
    ("report", "{} ticks", "report run-{} --out NEW.html", *TICKS),
    ("export", "{} ticks", "export run-{} --out NEW", *TICKS),
    ("sweep", "{} runs", "sweep --seeds {} --first-seed SEED --out NEW", 2, 100),
    ("compare", "2 pairs, {} ticks", TWO_ARMS, 2000, 200_000),
    (
        "experiment",
        "2 seeds and worlds, {} ticks",
        "experiment language --seeds 2 --worlds 2 --ticks {}",
        1000,
        50_000,
    ),
    ("scenario check", "{} tiles each way", "scenario check default --set tiles={}", 1, 36),
    ("chaos", "{} faults", "chaos --faults {} --seed SEED --out NEW", 1, 10),
    ("check-robot", "{} robot", f"check-robot -- {sys.executable} {EXAMPLES / 'bare_robot.py'}", 1),
    ("memory", "{} commands", "memory script-{}", 10, 10_000),
    ("som", "{} steps on colours", "som --steps {} --out NEW.png", 1000, 1_000_000),
    ("som FILE", "{} rows of 20", "som real-{}.csv --csv NEW.csv --out NEW.png", *ROWS),
    ("art FILE", "{} rows of 20 bits", "art bits-{}.csv --csv NEW.csv", *ROWS),
    ("art FILE", "{} rows of 20", "art real-{}.csv --csv NEW.csv", *ROWS),
    ("art FILE --kind art3", "{} rows of 20", "art real-{}.csv --kind art3 --csv NEW.csv", *ROWS),
    ("atra hear", "{} pixels square", "atra hear {}.jpg word --memory atra.npz", 200, 4000),
    ("atra leak", "{} pixels square", "atra leak {}.jpg --memory atra.npz", 200, 4000),
    ("atron.run", "{} ticks", "run(ticks={}, seed=SEED, out='NEW')", 2000, 20_000),
    ("atron.resume", "{} ticks, to where it is", "resume('run-{}')", *TICKS),
    ("atron.fork", "at tick {}, for 100 more", "fork('run-{0}', 'NEW', at={0}, ticks={1})", *TICKS),
    ("atron.tables", "{} ticks", "tables('run-{}')", *TICKS),
    ("atron.monitor.log.Log", "{} ticks", READ, *TICKS),
    ("atron.sweep", "{} runs, 20 rows each", "sweep(seeds={}, every=500)", 2, 100),
    (
        "atron.compare",
        "2 pairs, {} ticks",
        "compare(dict(channel='muted'), dict(), seeds=2, ticks={})",
        2000,
        200_000,
    ),
    (
        "atron.experiment",
        "2 seeds and worlds, {} ticks",
        "experiment('warning', seeds=2, worlds=2, ticks={})",
        1000,
        50_000,
    ),
    ("atron.society skip", "{} ticks", "society(seed=SEED).skip({}).summary()", 1000, 1_000_000),
    ("atron.society run", "{} ticks", "all(society(seed=SEED).run({}))", 1000, 100_000),
    (
        "atron.society copy",
        "{} robots, 10 ticks, a picture",
        f"{CROWD}.skip(10).copy().picture()",
        8,
        10_000,
    ),
    ("atron.lab.environment.parallel_env", "{} steps", STEPS, 2000, 50_000),
    ("atron.lab.environment.vector_env", "{} worlds, 200 steps", WORLDS, 4, 4096),
    ("atron.robot.memory", "SOM, ART-2 and ART-3 on {} rows", FIT, 200, 20_000),
]
# In a run that is under way. Those that stay are timed until they have done their first work.
LIVE = {
    "status": "status {}",
    "page": "page {}",
    "kill": "kill {} r1",
    "respawn": "respawn {} r1",
    "invite": "invite {} NEW",
    "add": "add {} NEW",
    "play": "play NEW --run {} --port 0",
    "robot": "robot NEW --run {} --home NEW",
    "monitor": "monitor {} --out NEW --port 0 --quiet",
}

failed = []


def seconds(name, text, folder, times=2):
    """NaN if it fails, so that the other rows are still measured."""
    try:
        return min(once(name, text, Path(folder)) for _ in range(times))
    except (AssertionError, OSError) as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        failed.append(name)
        return math.nan


def once(name, text, folder):
    new = f"n{time.monotonic_ns()}"
    text = text.replace("NEW", new).replace("SEED", str(secrets.randbelow(10**6)))
    if name.startswith("atron."):
        used = ", ".join(word for word in atron.__all__ if re.search(rf"\b{word}\(", text))
        command = [sys.executable, "-c", f"from atron import {used}\n{text}" if used else text]
    else:
        command = [*ATRON, *shlex.split(text)]
    start, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        try:
            if "--port 0" in text:
                fetch_page(process)
            elif "--home" in text:
                while not (folder / new / "snapshot.atron").exists():
                    assert process.poll() is None, process.stdout.read()
                    time.sleep(0.005)
            else:
                said = process.stdout.read()
                # An experiment's status is 1 if so few seeds do not show its claim.
                assert process.wait() in (0, name == "experiment"), said
            return time.perf_counter() - start
        finally:
            process.terminate()
            process.communicate()


def fetch_page(process):
    said = ""
    while not (address := re.search(r"http://127\.0\.0\.1\S+", said)):
        said += (line := process.stdout.readline())
        assert line, said
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    with urllib.request.build_opener(*handlers).open(address[0], timeout=60) as page:
        page.read()


def prepare(folder, texts, sizes):
    """Only the inputs that these commands read."""
    chance = np.random.default_rng()
    header = {"header": ",".join(f"c{n}" for n in range(20)), "comments": "", "delimiter": ","}
    for rows in ROWS[:sizes] if ".csv" in texts else ():
        real = chance.normal(size=(8, 20))[chance.integers(8, size=rows)]
        real += chance.normal(0, 0.3, real.shape)
        real -= real.min()  # ART-3 takes no negative values.
        np.savetxt(folder / f"real-{rows}.csv", real, "%.4f", **header)
        bits = real > np.median(real, axis=1)[:, None]
        np.savetxt(folder / f"bits-{rows}.csv", bits, "%d", **header)
    for count in 10, 10_000:
        (folder / f"script-{count}").write_text("store random\nrecall random\n" * (count // 2))
    for side in 200, 4000:
        blots = Image.fromarray(chance.integers(256, size=(12, 12, 3), dtype=np.uint8))
        blots.resize((side, side)).save(folder / f"{side}.jpg")
    for ticks in TICKS[:sizes] if "run-" in texts else ():
        once("run", f"run --ticks {ticks} --seed SEED --out run-{ticks}", folder)


def row(name, inputs, times):
    print(f"| `{name}` | {inputs} | {times[0]:.2f} | {times[-1]:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--small", action="store_true", help="try each once, on its small input")
    given = parser.parse_args()
    known = {*(name.split()[0] for name, *_ in OFFLINE), *LIVE, "--help"}
    functions = (f"atron.{name}" for name in atron.__all__ if name.islower())
    untimed = {*COMMANDS, *functions} - known
    assert not untimed, f"no row for {untimed}"
    if unknown := set(given.names) - known:
        parser.error(f"there is no row {unknown.pop()!r}")
    chosen, times = set(given.names) or known, 1 if given.small else 2
    offline = [entry for entry in OFFLINE if entry[0].split()[0] in chosen]
    live = {name: text for name, text in LIVE.items() if name in chosen}

    print("| what | inputs | small, s | large, s |\n| --- | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch), " ".join(text for _, _, text, *_ in offline), times)
        for name, unit, text, *sizes in offline:
            sizes = sizes[:times]
            inputs = unit.format(" and ".join(f"{size:,}" for size in sizes))
            row(
                name,
                inputs,
                [seconds(name, text.format(n, n + 100), scratch, times) for n in sizes],
            )
        spent = {name: [] for name in live}
        for robots in CROWDS[:times] if live else ():
            with running(*full_speed(robots), "--rate=20", "--port=0") as (folder, _, _):
                for name, text in live.items():
                    spent[name].append(seconds(name, text.format(folder.path), scratch, times))
        for name in live:
            row(name, " and ".join(map(str, CROWDS[:times])) + " robots", spent[name])
        if "--help" in chosen:
            helps = sorted(
                (seconds(name, f"{name} --help", scratch, times), name) for name in COMMANDS
            )
            row("COMMAND --help", f"`{helps[0][1]}` and `{helps[-1][1]}`", [s for s, _ in helps])
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
