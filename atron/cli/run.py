"""`atron run`, `atron resume` and `atron fork`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from rich import progress as bars
from rich.console import Console
from typer import Exit, Option

from atron.cli import options
from atron.lab import launcher
from atron.lab.crew import Crew
from atron.lab.run_folder import DEADLINE, RunFolder
from atron.lab.session import RESTARTS, Session
from atron.monitor.summary import print_summary
from atron.process import say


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
    deadline: options.Deadline = DEADLINE,
    listen: options.Listen = None,
    restarts: options.Restarts = RESTARTS,
    as_json: options.Json = False,
) -> None:
    """Start a society. Without --ticks it runs at 20 ticks a second, with a page, until Ctrl-C."""
    session = Session.plan(ticks, rate, port, listen, restarts)
    with Crew(needed=not in_process) as crew:
        from atron.lab.scenario import parse_settings

        values = parse_settings(settings or ())
        charter = launcher.draw_up(
            scenario, robots, seed, values, ticks, rate, deadline, in_process
        )
        _carry_on(launcher.create(out, charter, session), session, crew, as_json)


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
    run = RunFolder(folder)
    session = launcher.next_session(run, ticks, rate, port, listen, restarts)
    with Crew(needed=not run.charter.in_process) as crew:
        _carry_on(run, session, crew, as_json)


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
    from atron.lab.branch import branch
    from atron.lab.scenario import parse_settings

    source = RunFolder(folder)
    session = launcher.next_session(source, ticks, rate, port)
    with Crew(needed=not source.charter.in_process) as crew:
        _carry_on(branch(source, out, at, parse_settings(settings or ())), session, crew, as_json)


def _carry_on(folder: RunFolder, session: Session, crew: Crew, as_json: bool) -> None:
    until = session.until
    say(f"The run is in {folder.path}." + (" Ctrl-C stops it." if until is None else ""))
    counter = bars.TextColumn("tick {task.completed:,}")
    columns = [bars.SpinnerColumn(), counter, bars.TimeElapsedColumn()]
    if until is not None:
        columns = [bars.BarColumn(), counter, bars.TimeRemainingColumn(elapsed_when_finished=True)]
    with bars.Progress(*columns, console=Console(stderr=True), refresh_per_second=5) as bar:
        task = bar.add_task("", total=until)
        result = launcher.carry_on(folder, session, crew, lambda n: bar.update(task, completed=n))
    if as_json:
        json.dump(result.summary, sys.stdout)
        print()
    else:
        print_summary(result.summary)
    if until is None or result.summary["ticks"] < until:
        say(f"Stopped. `atron resume {folder.path}` goes on.")
        raise Exit(0 if until is None else 130)
