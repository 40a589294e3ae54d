"""`atron mind`."""

import signal
import time
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from atron.base.errors import AtronError
from atron.base.process import Signalled, say
from atron.cli import options
from atron.mind_view.server import MindPage
from atron.mind_view.stored import homes_in, scenario_around
from atron.robot.snapshot import Snapshot
from atron.scenario import load_scenario, parse_settings


def mind(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder, or a robot's home.")],
    name: Annotated[str | None, Argument(help="A robot of that run; else the first.")] = None,
    port: Annotated[int, Option(help="Serve the page here; 0 finds a free port.")] = 0,
    host: Annotated[str, Option(help="The page's address. Off loopback it needs its token.")] = (
        "127.0.0.1"
    ),
    scenario: Annotated[
        str | None,
        Option(envvar="ATRON_SCENARIO", help="For a home outside a run: as the robot was given."),
    ] = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
) -> None:
    """Watch a mind at work, in the browser. It only reads the robot's home."""
    known, run_seed = scenario_around(folder)
    if known:
        seed = run_seed
    elif scenario or settings:
        known = load_scenario(scenario, parse_settings(settings or ()))
    homes = partial(homes_in, folder)
    if (folder / "snapshot.atron").exists():
        homes = partial(dict, {Snapshot.read(folder / "snapshot.atron").name: folder})
    if not (names := [*homes()]):
        raise AtronError(f"{folder} is no robot's home, and no run in which a robot has one.")
    if name and name not in names:
        raise AtronError(f"no robot {name} has its home in {folder}, only {', '.join(names)}.")
    with (
        Signalled(signal.SIGINT, signal.SIGTERM) as stop,
        MindPage(homes, name or names[0], known, seed, port, host) as page,
    ):
        print(page.address, flush=True)
        say(f"Showing the mind of {name or names[0]}. Ctrl-C stops.")
        while not stop.yes:
            time.sleep(0.1)
