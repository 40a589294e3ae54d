"""What an open mind view costs the world: `python benchmarks/mind_view.py [ROBOTS...]`.

A society runs at full speed, with the view in Chromium on the same machine. Stretches in which the
view follows the mind alternate with stretches in which it is held, and asks for nothing.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

from atron.runner import admin
from atron.runner.run_folder import RunFolder

ATRON = [sys.executable, "-m", "atron"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def processor_seconds(leave_out: psutil.Process) -> float:
    """Of this script's other descendants: the view's server and reader, and the browser."""
    family = {*psutil.Process().children(True)} - {leave_out, *leave_out.children(True)}
    return sum(sum(process.cpu_times()[:2]) for process in family)


def measure(browser: Browser, run: Path, robots: int, pairs: int, seconds: float) -> str:
    command = [*ATRON, "run", f"--robots={robots}", f"--ticks={10**9}", f"--out={run}"]
    processes = [society := psutil.Popen(command, **QUIET)]

    def stretch() -> tuple[float, float]:
        """Ticks a second, and the share of a core that the view takes."""
        page.keyboard.press("Space")
        time.sleep(2)  # A view that goes on first catches up.
        marks = []
        for pause in seconds, 0:
            tick = admin.status(RunFolder(run))["tick"]
            marks.append((time.monotonic(), tick, processor_seconds(society)))
            time.sleep(pause)
        elapsed, ticks, used = (after - before for before, after in zip(*marks, strict=True))
        return ticks / elapsed, used / elapsed

    try:
        while not (run / "robots/r1/kept/1000.atron").exists():
            assert society.poll() is None, "the run has ended"
            time.sleep(0.5)
        view = psutil.Popen([*ATRON, "mind", run, "r1"], **QUIET | {"stdout": subprocess.PIPE})
        processes.append(view)
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.goto(view.stdout.readline().decode().strip())
        page.locator("#entries tr").first.wait_for(timeout=300_000)
        held, opened = zip(*((stretch(), stretch()) for _ in range(pairs)), strict=True)
        page.close()
    finally:
        for process in processes:
            process.terminate()
            process.wait()
    losses = [1 - after[0] / before[0] for before, after in zip(held, opened, strict=True)]
    error = statistics.stdev(losses) / pairs**0.5
    rates = [statistics.mean(rate for rate, _ in side) for side in (held, opened)]
    return (
        f"| {robots} | {rates[0]:,.0f} | {rates[1]:,.0f} | {statistics.mean(losses):.1%} ± "
        f"{error:.1%} | {statistics.mean(share for _, share in opened):.0%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", type=int, nargs="*", default=[8, 32])
    parser.add_argument("--pairs", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=5.0)
    asked = parser.parse_args()
    print("| robots | ticks/s, held | ticks/s, open | loss ± s.e. | view and browser, of a core |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for robots in asked.robots:
            with tempfile.TemporaryDirectory() as folder:
                row = measure(browser, Path(folder, "run"), robots, asked.pairs, asked.seconds)
            print(row, flush=True)


if __name__ == "__main__":
    main()
