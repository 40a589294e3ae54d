"""`atron chaos`."""

import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import Progress
from typer import Exit, Option

from atron.checks.chaos import Chaos
from atron.cli import options


def chaos(
    faults: Annotated[int, Option(min=0, help="How many.")] = 1000,
    seed: Annotated[int, Option(help="It fixes the society and the order of the faults.")] = 0,
    robots: Annotated[int, Option(min=1, max=500)] = 4,
    exact: Annotated[
        bool,
        Option("--exact", help="Strike no robot alone, and demand the log of an undisturbed run."),
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep the run here; else only a damaged one is kept."),
    ] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Start a society, strike its processes, files and network at random, and check the damage."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Its society must end with it.
    folder = out or Path(tempfile.mkdtemp(prefix="atron-chaos-"))
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("faults", total=faults)
        outcome = Chaos(folder, seed, robots, exact, settings or []).run(
            faults, lambda done: bar.update(task, completed=done)
        )
    if as_json:
        print(json.dumps(vars(outcome)))
    else:
        kinds = "SIGKILL", "SIGSTOP", "cut files", "cut network"
        row = {k: sum(n for fault, n in outcome.faults.items() if k in fault) for k in kinds}
        row |= {"in mid-write": outcome.mid_write, "ticks": outcome.ticks}
        row |= {"tails set aside": outcome.set_aside, "damage": len(outcome.damage)}
        more = [f"--robots {robots}"] * (robots != 4) + [f"--set {s}" for s in settings or ()]
        words = [f"atron chaos --faults {faults} --seed {seed}", *more, *["--exact"] * exact]
        command = f"`{' '.join(words)}`"
        print("| command |", " | ".join(row), "|\n| --- |" + " ---: |" * len(row))
        print(f"| {command} |", " | ".join(f"{count:,}" for count in row.values()), "|\n")
        sound = "No lost mind, no gap, no splice, no hang and no orphan."
        print(*outcome.damage or [sound], sep="\n")
    if outcome.damage:
        print(f"The run is in {folder}.", file=sys.stderr)
        raise Exit(1)
    if out is None:
        shutil.rmtree(folder)
