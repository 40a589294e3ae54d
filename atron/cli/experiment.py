"""`atron experiment`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import orjson
from rich import box
from rich.console import Console
from rich.table import Table
from typer import Argument, Option

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import write_whole
from atron.cli import options
from atron.lab import experiments
from atron.lab.experiments.picture import picture


def experiment(
    name: Annotated[str, Argument(help=f"One of: {', '.join(experiments.NAMES)}.")],
    seeds: Annotated[int, Option(metavar="N", help="The number of seeds.")] = experiments.SEEDS,
    first_seed: Annotated[int, Option(metavar="S", help="The seeds count up from this one.")] = 0,
    ticks: Annotated[int, Option(metavar="T", help="The length of a run.")] = experiments.TICKS,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="The PNG to write; else one named after the run.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Test a claim: treatment and control on the same seeds, the effect, a verdict and a plot."""
    plot = plot or Path(f"{name}-seeds{first_seed}-{first_seed + seeds - 1}-ticks{ticks}.png")
    experiments.find(name)
    if plot.is_dir() or not plot.parent.is_dir():
        raise AtronError(f"cannot write the plot {plot}: name a file in a folder that exists.")
    result = experiments.experiment(
        name, seeds=seeds, first_seed=first_seed, ticks=ticks, jobs=jobs, scheduler=scheduler
    )
    if json:
        print(orjson.dumps(result | {"plot": str(plot)}).decode())
    else:
        _print(result)
    write_whole(plot, picture(result))
    say(f"Wrote {plot}.")


def _print(result: Mapping[str, Any]) -> None:
    table = Table("", "value", "95% interval", "target", "effect", box=box.SIMPLE_HEAD)
    for row in result["figures"]:
        bounds = ("≥", row["at_least"]), ("≤", row["at_most"])
        target = "".join(f"{sign} {bound:.2g} " for sign, bound in bounds if bound is not None)
        table.add_row(
            row["figure"],
            _number(row["value"]),
            " to ".join(map(_number, row["interval"])),
            target + {True: "[green]met", False: "[red]missed", None: ""}[row["target_met"]],
            {True: "[green]shown", False: "[red]not shown", None: ""}[row["effect_shown"]],
        )
    how = f"Seeds {result['seeds'][0]} to {result['seeds'][-1]}, {result['ticks']:,} ticks."
    Console(highlight=False).print(f"{result['claim']} {how}", table, result["verdict"])


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"
