"""`atron run`, `atron resume` and `atron fork`.

Each starts the supervisor before it imports the rest, so that the two load their code side by side.
"""

from pathlib import Path
from typing import Annotated

from typer import Option

from atron.cli import options
from atron.runner.defaults import DEADLINE, RESTARTS
from atron.runner.supervisor.handle import Crew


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
    with Crew(needed=not in_process) as crew:
        from atron.cli.running import show
        from atron.runner import launcher
        from atron.runner.session import Session
        from atron.scenario import parse_settings

        session = Session.plan(ticks, rate, port, listen, restarts)
        values = parse_settings(settings or ())
        charter = launcher.draw_up(
            scenario, robots, seed, values, ticks, rate, deadline, in_process
        )
        show(launcher.create(out, charter, session), session, crew, as_json)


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
    with Crew() as crew:
        from atron.cli.running import show
        from atron.runner.launcher import next_session
        from atron.runner.run_folder import RunFolder

        run = RunFolder(folder)
        show(run, next_session(run, ticks, rate, port, listen, restarts), crew, as_json)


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
    with Crew() as crew:
        from atron.cli.running import show
        from atron.runner.fork import branch
        from atron.runner.launcher import next_session
        from atron.runner.run_folder import RunFolder
        from atron.scenario import parse_settings

        source = RunFolder(folder)
        session = next_session(source, ticks, rate, port)
        show(branch(source, out, at, parse_settings(settings or ())), session, crew, as_json)
