"""`atron run`, `atron resume` and `atron fork`."""

import contextlib
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from atron.base.process import say
from atron.cli import options
from atron.runner import launcher
from atron.runner.defaults import RESTARTS
from atron.runner.result import Result, RobotsLostError, Stopped

_STOPPED = "Stopped. `atron resume {}` goes on."


def run(
    scenario: options.Scenario = None,
    robots: options.Robots = None,
    ticks: options.Ticks = None,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A folder for the run; else one in ./runs.")
    ] = None,
    settings: options.Settings = None,
    rate: options.Rate = None,
    port: options.Port = None,
    in_process: Annotated[
        bool, Option("--in-process", help="Run all in one process: the same records, faster.")
    ] = False,
    deadline: options.Deadline = None,
    listen: options.Listen = None,
    restarts: options.Restarts = RESTARTS,
    as_json: options.Json = False,
) -> None:
    """Start a society. Without --ticks it runs at 20 ticks a second, with a page, until Ctrl-C."""
    start = partial(launcher.run, scenario, robots=robots, seed=seed, settings=settings, out=out)
    start = partial(start, ticks=ticks, rate=rate, port=port, in_process=in_process)
    _show(partial(start, deadline=deadline, listen=listen, restarts=restarts), as_json)


def resume(
    folder: options.Run,
    ticks: options.Ticks = None,
    rate: options.Rate = None,
    port: options.Port = None,
    listen: options.Listen = None,
    restarts: options.Restarts = RESTARTS,
    as_json: options.Json = False,
) -> None:
    """Go on with a stopped or crashed run, exactly as if it had never stopped."""
    start = partial(launcher.resume, folder, ticks=ticks, rate=rate, port=port)
    _show(partial(start, listen=listen, restarts=restarts), as_json)


def fork(
    folder: options.Run,
    out: Annotated[Path, Option(metavar="DIR", help="A folder for the branch.")],
    at: Annotated[int | None, Option(help="The tick of a checkpoint; else the last.")] = None,
    settings: options.Settings = None,
    ticks: options.Ticks = None,
    rate: options.Rate = None,
    port: options.Port = None,
    as_json: options.Json = False,
) -> None:
    """Branch a run at a checkpoint, with settings of the world or the minds changed, and run it."""
    start = partial(launcher.fork, folder, out, at=at, settings=settings)
    _show(partial(start, ticks=ticks, rate=rate, port=port), as_json)


def _show(start: Callable[..., Result], as_json: bool) -> None:
    """The run's progress, and then its summary."""
    ends: list[int | None] = []

    @contextlib.contextmanager
    def progress(folder: Path, until: int | None) -> Iterator[Callable[[int], None]]:
        from rich import progress as bars
        from rich.console import Console

        ends.append(until)
        say(f"The run is in {folder}." + (" Ctrl-C stops it." if until is None else ""))
        counter = bars.TextColumn("tick {task.completed:,}")
        columns = [bars.SpinnerColumn(), counter, bars.TimeElapsedColumn()]
        if until is not None:
            left = bars.TimeRemainingColumn(elapsed_when_finished=True)
            columns = [bars.BarColumn(), counter, left]
        with bars.Progress(*columns, console=Console(stderr=True), refresh_per_second=5) as bar:
            task = bar.add_task("", total=until)
            yield lambda tick: bar.update(task, completed=tick)

    try:
        result, code = start(progress=progress), 0
        last_words = "" if ends[0] is not None else _STOPPED.format(result.folder)
    except Stopped as stop:
        result, code, last_words = stop.result, 130, _STOPPED.format(stop.result.folder)
    except RobotsLostError as error:
        result, code, last_words = error.result, 1, f"atron: {error}"
    if as_json:
        print(json.dumps(result.summary))
    else:
        from atron.monitor.summary import print_summary

        print_summary(result.summary)
    if last_words:
        say(last_words)
    raise Exit(code)
