"""Memory and open files of every process of one long run, at a tenth of its ticks and at its end.

python benchmarks/endurance.py [--robots 8] [--ticks 1000000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import zstandard

from atron.runner import admin
from atron.runner.run_folder import RunFolder


def sample(folder: RunFolder, launcher: psutil.Process, tick: int) -> dict[str, tuple[float, int]]:
    """Resident MiB and open files at `tick`; for the robots, the greatest among them."""
    while folder.logged() < tick:
        assert launcher.status() != psutil.STATUS_ZOMBIE, "the run has failed"
        time.sleep(0.2)
    status = admin.status(folder)
    pids = {part: [status[part]["pid"]] for part in ("world", "monitor", "supervisor")}
    pids |= {"launcher": [launcher.pid], "robot": [r["pid"] for r in status["robots"].values()]}
    return {
        part: (
            max(psutil.Process(pid).memory_info().rss for pid in group) / 2**20,
            max(psutil.Process(pid).num_fds() for pid in group),
        )
        for part, group in pids.items()
    }


def mebibytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=8)
    parser.add_argument("--ticks", type=int, default=1_000_000)
    options = parser.parse_args()
    marks = options.ticks // 10, options.ticks
    with tempfile.TemporaryDirectory() as parent:
        folder = RunFolder(Path(parent, "run"))
        story = [f"--out={folder.path}", f"--robots={options.robots}", f"--ticks={10**12}"]
        command = [sys.executable, "-m", "atron", "run", *story]
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as launcher:
            try:
                early, late = (sample(folder, launcher, tick) for tick in marks)
            finally:
                launcher.terminate()
        print(f"| process | MiB at {marks[0]:,} | MiB at {marks[1]:,} | open files | and then |")
        print("| --- | ---: | ---: | ---: | ---: |")
        for part, (memory, files) in early.items():
            print(f"| {part} | {memory:.0f} | {late[part][0]:.0f} | {files} | {late[part][1]} |")
        with (folder.path / "world.jsonl").open("rb") as log:
            text = log.read(2**24)
        lines = text.count(b"\n")
        print(
            f"\nThe log takes {len(text) / lines:.0f} bytes a tick, "
            f"or about {len(zstandard.compress(text)) / lines:.0f} compressed. "
            f"world/ holds {mebibytes(folder.world):.1f} MiB, "
            f"and a home {mebibytes(folder.home('r1')):.1f} MiB."
        )


if __name__ == "__main__":
    main()
