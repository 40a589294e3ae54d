"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Run = Annotated[Path, Argument(metavar="DIR", help="The run's folder.")]
Robot = Annotated[str, Argument(metavar="NAME", help="The robot's name.")]
Scenario = Annotated[
    str | None, Argument(envvar="ATRON_SCENARIO", help="A TOML file or a built-in name.")
]
Robots = Annotated[
    int | None, Option(envvar="ATRON_ROBOTS", help="The founders r1, r2, ...; 8 by default.")
]
Ticks = Annotated[
    int | None, Option(envvar="ATRON_TICKS", help="The tick to reach, at full speed; else no end.")
]
Seed = Annotated[int, Option(envvar="ATRON_SEED", help="It fixes the whole run.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", envvar="ATRON_SET", metavar="KEY=VALUE", help="Change a key of the scenario."),
]
Rate = Annotated[
    float | None, Option(envvar="ATRON_RATE", metavar="HZ", help="Ticks a second; 0 is full speed.")
]
Port = Annotated[
    int | None, Option(envvar="ATRON_PORT", help="Serve the live page here; 0 finds a free port.")
]
Deadline = Annotated[
    float | None,
    Option(
        envvar="ATRON_DEADLINE",
        help="The seconds after which a silent robot is absent: 2, or with --ticks 60 for one "
        "whose process lives on this machine. Unless it is given, a guest's shorter waits add up.",
    ),
]
Listen = Annotated[
    str | None,
    Option(envvar="ATRON_LISTEN", metavar="HOST:PORT", help="Admit invited robots over TCP too."),
]
Address = Annotated[
    str | None,
    Option(
        "--address",
        envvar="ATRON_ADDRESS",
        metavar="HOST:PORT",
        help="Where the invited reach the world's --listen; else they are on this machine.",
    ),
]
Invitation = Annotated[
    str | None,
    Option(
        "--invitation",
        envvar="ATRON_INVITATION",
        metavar="FILE",
        help="From `atron invite`; the file is waited for. The variable may hold the text itself.",
    ),
]
RunToJoin = Annotated[
    Path | None,
    Option(envvar="ATRON_RUN", metavar="DIR", help="A run on this machine; it is waited for."),
]
Restarts = Annotated[int, Option(min=0, help="The restarts in a row that a crashing process gets.")]
Origin = Annotated[
    Path | None, Option("--from", metavar="SNAPSHOT", help="A mind to use in place of its own.")
]
Drift = Annotated[float, Option(help="Noise on the weights, as a multiple of their spread.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="J", help="Runs at a time; else one a core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
