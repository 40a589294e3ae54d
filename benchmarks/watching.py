"""What watching costs: python benchmarks/watching.py [frames cost seek disk memory]

It drives the `atron` command and Chromium (through playwright) as a user would. With no part
named it runs them all, which takes about 40 minutes and 2 GB of scratch space. `frames`, `cost`
and `seek` print rows for the table in docs/watching.md, and `memory` a table of its own.
"""

import argparse
import contextlib
import math
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from devtools import bare_tab
from playwright.sync_api import sync_playwright
from society import ATRON, MIB

from atron.monitor.log import Log, LogWriter, encode
from atron.runner.society import Society
from atron.scenario import load_scenario

READINGS = 10  # of memory
# Counts the pictures of the field that are really drawn: each begins by clearing the canvas.
COUNT_PICTURES = """
window.pictures = 0;
const clear = CanvasRenderingContext2D.prototype.clearRect;
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  if (this.canvas.id === "field") pictures++;
  clear.apply(this, area);
};
"""
# Milliseconds from a move of the scrubber until that tick has been drawn.
SEEK = """async (wanted) => {
  const began = performance.now();
  scrubber.value = wanted;
  scrubber.dispatchEvent(new Event("input"));
  while (tick.textContent !== wanted.toLocaleString("en")) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


@contextlib.contextmanager
def serving(*arguments):
    command = [*ATRON, *map(str, arguments), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            addresses = filter(None, (re.search(r"http://\S+", line) for line in process.stdout))
            yield next(addresses)[0], psutil.Process(process.pid)
        finally:
            process.terminate()
            process.communicate()


@contextlib.contextmanager
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(600_000)
        page.add_init_script(COUNT_PICTURES)
        yield page


def show(page, url):
    page.goto(url)
    page.wait_for_function("tick.textContent !== '0'")


def await_charts(page, ticks):
    page.get_by_text(f"at tick {ticks:,}").wait_for()


def recorded(folder, ticks):
    """The log of a default run of that length; it is made once."""
    if not (folder / "world.jsonl").exists() or Log(folder).last_tick != ticks:
        shutil.rmtree(folder, ignore_errors=True)
        society = Society(load_scenario(None), 1)
        with LogWriter(folder, society.header()) as writer:
            for record in society.run(ticks):
                writer.append(encode(record))
    return folder


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def crowd(options, folder):
    """A live run with as much room for each robot as in the default world."""
    tiles = f"tiles={math.ceil(math.sqrt(options.robots / 8))}"
    sizes = "--robots", options.robots, "--set", tiles, "--rate", options.rate
    return serving("run", *sizes, "--out", folder)


def frames(options, scratch):
    def measure(view):
        clocks = "[pictures, scrubber.valueAsNumber, performance.now()]"
        before = page.evaluate(clocks)
        time.sleep(3 * options.seconds)
        drawn, ticks, taken = (b - a for a, b in zip(before, page.evaluate(clocks), strict=True))
        rates = f"{1000 * drawn / taken:.0f} frames/s at {1000 * ticks / taken:.0f} ticks/s"
        row(f"{options.robots} robots, {view}", rates)

    folder = scratch / "frames"
    with tab() as page:
        with crowd(options, folder) as (url, _):
            show(page, url)
            time.sleep(2)
            measure("live, the whole field")
            page.keyboard.press("f")
            measure("following one")
            page.get_by_title("Call thunder").click()
            measure("and in thunder")
        with serving("view", folder, folder) as (url, _):
            show(page, f"{url}?beside=1&tick=1")
            page.click("#play")
            measure("two replays side by side")


def cost(options, scratch):
    folder = scratch / "cost"
    speeds = {"no page": [], "open page": [], "stalled page": []}
    with serving("run", "--ticks", 10**9, "--out", folder) as (url, _), tab() as page:

        def measure(state, settling):
            time.sleep(settling)
            tick, began = Log(folder).last_tick, time.perf_counter()
            time.sleep(options.seconds)
            speeds[state].append((Log(folder).last_tick - tick) / (time.perf_counter() - began))

        debugger = page.context.new_cdp_session(page)
        for _ in range(options.repeats):
            show(page, url)
            measure("open page", 1.5)
            debugger.send("Debugger.enable")
            debugger.send("Debugger.pause")
            measure("stalled page", 2)
            debugger.send("Debugger.disable")
            page.goto("about:blank")
            measure("no page", 1)
    for state, own in speeds.items():
        shares = [speed / alone for speed, alone in zip(own, speeds["no page"], strict=True)]
        spread = (
            f"{statistics.median(shares):.2f} of no page ({min(shares):.2f} to {max(shares):.2f})"
        )
        row(f"a world at full speed, {state}", f"{statistics.median(own):,.0f} ticks/s; {spread}")


def seek(options, scratch):
    ticks = 20 * options.usual
    folder = recorded((options.logs or scratch) / str(ticks), ticks)
    chance = random.Random(1)

    def seeks(when):
        times = [page.evaluate(SEEK, chance.randint(1, ticks)) for _ in range(40)]
        row(
            f"a seek {when}", f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        )

    with tab() as page:
        began = time.perf_counter()
        with serving("view", folder) as (url, server):
            show(page, url)
            row(f"{ticks:,} ticks: the first picture", f"{time.perf_counter() - began:.1f} s")
            seeks("while the charts fill")
            page.click("#now")
            await_charts(page, ticks)
            row("the whole charts", f"{time.perf_counter() - began:.1f} s")
            seeks("afterwards")
            row("memory of `atron view`", f"{server.memory_info().rss / MIB:.0f} MiB")


def reading(scratch, command, ticks):
    """For benchmarks/run.py: what `view`, `report` or `export` takes for a log of that length."""
    folder = recorded(scratch / str(ticks), ticks)
    if command == "view":
        with tab() as page:
            began = time.perf_counter()
            with serving("view", folder) as (url, server):
                show(page, url)
                await_charts(page, ticks)
                memory = server.memory_info().rss
                return {"seconds": time.perf_counter() - began, "mebibytes": memory / MIB}
    began, peak = time.perf_counter(), 0
    out = folder / ("report.html" if command == "report" else "tables")
    arguments = [*ATRON, command, folder, "--out", out]
    with psutil.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    return {"seconds": time.perf_counter() - began, "mebibytes": peak / MIB}


def disk(options, scratch):
    """The log's growth, and a log whose ticks have all gone into a compressed segment."""
    for robots, tiles in (8, 1), (128, 4):
        folder, ticks = scratch / str(robots), options.usual * 8 // robots
        society = Society(load_scenario(None, {"robots": robots, "tiles": tiles}), 1)
        lines = [encode(record) for record in society.run(ticks)]
        plain, began = sum(map(len, lines)), time.perf_counter()
        with LogWriter(folder, society.header(), segment_bytes=plain) as writer:
            for line in lines:
                writer.append(line)
        taken = time.perf_counter() - began
        packed = sum(path.stat().st_size for path in folder.glob("segments/*.zst"))
        began = time.perf_counter()
        assert next(Log(folder).ticks(ticks // 2))["tick"] == ticks // 2
        print(
            f"{robots} robots: {plain / ticks:,.0f} bytes a tick, {packed / ticks:,.0f} packed; "
            f"written and packed at {plain / MIB / taken:.0f} MiB/s; "
            f"a seek takes {1000 * (time.perf_counter() - began):.1f} ms"
        )


def memory(options, scratch):
    """Each reading follows a garbage collection. The browser's is of all its processes, as PSS."""
    with (
        crowd(options, scratch / "memory") as (url, run),
        bare_tab(url, scratch / "profile") as page,
    ):
        while not page.evaluate("scrubber.valueAsNumber > 1"):
            time.sleep(1)
        page.evaluate(COUNT_PICTURES)
        (monitor,) = (
            child
            for child in run.children(recursive=True)
            if any(link.laddr.port == urlsplit(url).port for link in child.net_connections("tcp"))
        )
        memories = [f"{name}, MiB" for name in ("JS heap", "DOM heap", "browser", "monitor")]
        row("minute", "tick shown", "frames drawn", "DOM nodes", *memories)
        row(*["---:"] * 8)
        for reading in range(1, READINGS + 1):
            time.sleep(options.minutes * 60 / READINGS)
            page.send("HeapProfiler.collectGarbage")
            heap = page.send("Runtime.getHeapUsage")
            counts = page.evaluate("pictures"), page.send("Memory.getDOMCounters")["nodes"]
            browser = [page.browser, *page.browser.children(recursive=True)]
            sizes = (
                heap["usedSize"],
                heap["embedderHeapUsedSize"],
                sum(process.memory_full_info().pss for process in browser),
                monitor.memory_info().rss,
            )
            row(
                f"{reading * options.minutes / READINGS:g}",
                page.evaluate("tick.textContent"),
                *(f"{count:,}" for count in counts),
                *(f"{size / MIB:.1f}" for size in sizes),
            )


def main():
    parts = {part.__name__: part for part in (frames, cost, seek, disk, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seconds", type=float, default=3, help="of one measurement")
    parser.add_argument("--repeats", type=int, default=9, help="of the cost's three states")
    parser.add_argument("--minutes", type=float, default=30, help="of `memory`")
    parser.add_argument("--robots", type=int, default=128, help="in `frames` and `memory`")
    parser.add_argument("--rate", type=float, default=20, help="their ticks a second")
    parser.add_argument("--usual", type=int, default=50_000, help="the ticks of a usual run")
    parser.add_argument("--logs", type=Path, help="a folder that keeps the long logs for next time")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options, Path(scratch))


if __name__ == "__main__":
    main()
