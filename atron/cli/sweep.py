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
from atron.base.plain_text import masked
from atron.base.process import say
from atron.cli import options
from atron.lab.jobs import DEADLINE
from atron.lab.sweeps import sweep as sweeps
from atron.lab.sweeps.folder import PRODUCTS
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
    worlds: Annotated[
        int | None, Option(metavar="N", help="Run each combination in the first N drawn worlds.")
    ] = None,
    first_world: Annotated[int, Option(help="The drawn worlds count up from this one.")] = 0,
    seeds: Annotated[int, Option(metavar="N", help="The runs of each combination.")] = sweeps.SEEDS,
    first_seed: Annotated[int, Option(help="The seeds count up from this one.")] = 0,
    ticks: Annotated[int, Option(metavar="T", help="The length of each run.")] = sweeps.TICKS,
    measure: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]MODULE:FUNCTION", help="A column: your function of the records."),
    ] = None,
    every: Annotated[
        int | None, Option(metavar="T", help="Measure every T ticks, and plot over time.")
    ] = None,
    robots: options.Robots = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    deadline: Annotated[
        float, Option(help="The seconds for which your code may stand still before its run fails.")
    ] = DEADLINE,
    plot: Annotated[
        list[str] | None,
        Option(metavar="MEASURE", help="A column to plot; else the main ones and your own."),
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
            worlds=None if worlds is None else range(first_world, first_world + worlds),
            ticks=ticks,
            measures=_measures(measure or []),
            every=every,
            deadline=deadline,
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
    _print_summary(out / "summary.csv")
    if worlds and varied:
        _print_summary(out / "effects.csv", "Each less the first, paired by world")
    say(f"Wrote {', '.join(PRODUCTS[:-1])} and {PRODUCTS[-1]} in {out}.")
    runs = table.filter(tick=table["ticks"]) if every else table
    if failed := runs["error"].count():
        say(f"{failed} of {len(runs)} runs failed (column `error`). A rerun tries them again.")
        raise Exit(1)


def _measures(texts: list[str]) -> dict[str, str]:
    """One without a name takes that of its function."""
    measures: dict[str, str] = {}
    for text in texts:
        name, _, function = (part.strip() for part in text.rpartition("="))
        if ":" not in function:
            raise AtronError(f"--measure takes MODULE:FUNCTION, not {text!r}.")
        if (name := name or function.rpartition(":")[2]) in measures:
            raise AtronError(f"two measures are named {name}; write NAME=MODULE:FUNCTION.")
        measures[name] = function
    return measures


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


def _print_summary(path: Path, title: str = "") -> None:
    """Of each combination, the last tick. After `runs` come four columns for each measure."""
    with path.open(encoding="utf-8", newline="") as file:
        names, *rows = csv.reader(file)
    labels = names.index("runs") + 1
    if "tick" in names[:labels]:
        rows = list({tuple(row[: names.index("tick")]): row for row in rows}.values())
    more, rows = len(rows) - MOST_ROWS, rows[:MOST_ROWS]
    front = [[names[at], *(row[at] for row in rows)] for at in range(labels)]
    figures = [
        [f"{names[at]} [95%]", *(_figure(row[labels - 1], *row[at : at + 4]) for row in rows)]
        for at in range(labels, len(names), 4)
    ]
    console = Console(highlight=False)
    while rows and figures:  # As many measures side by side as fit.
        count = len(figures)
        while count > 1 and _width(front + figures[:count]) > console.width:
            count -= 1
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for heading, *_ in (columns := front + figures[:count]):
            table.add_column(Text(masked(heading)), overflow="fold")
        for cells in [*zip(*columns, strict=True)][1:]:
            table.add_row(*(Text(masked(cell)) for cell in cells))
        table.caption = f"and {more} more in {path.name}" if more > 0 else None
        console.print(*[f"{title}:"] * bool(title), table, "")
        figures, title = figures[count:], ""


def _width(columns: list[list[str]]) -> int:
    return sum(max(map(len, column)) + 2 for column in columns) - 2


def _figure(runs: str, *texts: str) -> str:
    """A mean that leaves out the runs with no such figure says how many it has."""
    *figures, counted = texts
    mean, low, high = (
        t and f"{float(t):{'.3g' if abs(float(t)) < 100 else '.0f'}}" for t in figures
    )
    interval = f" [{low}, {high}]" * bool(low)
    return mean + interval + f" in {counted}" * (counted != runs) if mean else "-"
