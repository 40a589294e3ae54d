"""`atron sweep`."""

import csv
import signal
from pathlib import Path
from typing import Annotated, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Exit, Option

from atron.base.errors import AtronError
from atron.base.process import say
from atron.cli import options
from atron.lab.sweeps import sweep as sweeps
from atron.scenario import parse_settings

MOST_ROWS = 60


def sweep(
    out: Annotated[
        Path, Option(metavar="DIR", help="A folder for the results; a sweep there goes on.")
    ],
    scenario: options.Scenario = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B,C", help="Values for a key of the scenario, or for `ticks`."),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="The runs of each combination.")] = sweeps.SEEDS,
    first_seed: Annotated[int, Option(help="The seeds count up from this one.")] = 0,
    ticks: Annotated[int, Option(metavar="T", help="The length of each run.")] = sweeps.TICKS,
    robots: options.Robots = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    plot: Annotated[
        list[str] | None,
        Option(metavar="MEASURE", help="A column to plot; else lexicon_score and harm_per_food."),
    ] = None,
) -> None:
    """Run every combination of some settings with many seeds, for a table and a plot."""
    varied = _variations(vary or [])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        table = sweeps.sweep(
            scenario,
            vary=varied,
            seeds=range(first_seed, first_seed + seeds),
            ticks=ticks,
            settings=parse_settings(settings or ())
            | ({} if robots is None else {"robots": robots}),
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            plot=plot or (),
        )
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise Exit(130) from None
    _print_summary(out / "summary.csv", len(varied) + 1)
    say(f"Wrote results.csv, results.parquet, summary.csv and plot.png in {out}.")
    if failed := table["error"].count():
        say(f"{failed} of {len(table)} runs failed (column `error`). A rerun tries them again.")
        raise Exit(1)


def _variations(texts: list[str]) -> dict[str, list[Any]]:
    """Values are read as the items of a TOML array, or else as words between commas."""
    varied: dict[str, list[Any]] = {}
    for text in texts:
        key, equals, items = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise AtronError(f"--vary takes KEY=A,B,C, not {text!r}.")
        if key in varied:
            raise AtronError(f"{key} is varied twice.")
        values = parse_settings([f"{key}=[{items}]"])[key]
        if not isinstance(values, list):
            words = items.removesuffix(",").split(",")
            values = [parse_settings([f"{key}={word}"])[key] for word in words]
        varied[key] = values
    return varied


def _print_summary(path: Path, labels: int) -> None:
    """After the first `labels` columns come each measure's mean, low and high."""
    with path.open(encoding="utf-8", newline="") as file:
        names, *rows = csv.reader(file)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in [*names[:labels], *(f"{name} [95%]" for name in names[labels::3])]:
        table.add_column(Text(name), overflow="fold")
    for row in rows[:MOST_ROWS]:
        figures = [_figure(*row[first : first + 3]) for first in range(labels, len(row), 3)]
        table.add_row(*map(Text, [*row[:labels], *figures]))
    if len(rows) > MOST_ROWS:
        table.caption = f"and {len(rows) - MOST_ROWS} more in summary.csv"
    Console().print(table)


def _figure(*texts: str) -> str:
    mean, low, high = (t and format(float(t), ".3f" if float(t) < 100 else ".0f") for t in texts)
    return f"{mean} [{low}, {high}]" if low else mean or "-"
