"""What the terminal shows of a run: its progress, and then its summary."""

import json

from rich import progress as bars
from rich.console import Console
from typer import Exit

from atron.base.process import say
from atron.monitor.summary import print_summary
from atron.runner import launcher
from atron.runner.run_folder import RunFolder
from atron.runner.session import Session
from atron.runner.supervisor.handle import Crew


def show(folder: RunFolder, session: Session, crew: Crew, as_json: bool) -> None:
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
        print(json.dumps(result.summary))
    else:
        print_summary(result.summary)
    result.warn()
    if until is None or result.summary["ticks"] < until:
        say(f"Stopped. `atron resume {folder.path}` goes on.")
        raise Exit(0 if until is None else 130)
