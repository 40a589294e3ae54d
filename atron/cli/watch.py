"""`atron view`, `atron report` and `atron export`: looking at a run's log."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from atron.base.errors import AtronError
from atron.cli import options
from atron.monitor.log import Log
from atron.monitor.log.lines import Record, span


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"


Beside = Annotated[
    Path | None,
    typer.Argument(metavar="[OTHER]", help="A second run to show beside it, such as its branch."),
]


def view(
    folder: options.Run,
    beside: Beside = None,
    port: Annotated[
        int | None, typer.Option(help="The page's port; else 8000, or a free one if that is taken.")
    ] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 shows it to other machines.")] = "127.0.0.1",
) -> None:
    """Replay a finished, running or crashed run in the browser, or two in step, until Ctrl-C."""
    from atron.monitor.web.live import LivePage

    ticks = max(Log(path).last_tick for path in (folder, beside) if path)
    try:
        page = LivePage(folder, None, 8000 if port is None else port, host, beside=beside)
    except AtronError:
        if port is not None:
            raise
        page = LivePage(folder, None, 0, host, beside=beside)  # A live page may well have 8000.
    print(f"Replaying {ticks:,} ticks. Ctrl-C stops.", file=sys.stderr)
    print(page.server.address if page.server.access.loopback else page.url, flush=True)
    page.server.run()


def report(
    folder: options.Run,
    beside: Beside = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="The file; else DIR/report.html, or OTHER/beside.html."),
    ] = None,
) -> None:
    """Write a run, or two side by side, as one HTML file that needs no server and no network."""
    from atron.monitor.web.report import write_report

    logs = [Log(path) for path in (folder, beside) if path]
    usual = logs[-1].folder / ("beside.html" if beside else "report.html")
    print(write_report(logs, out or usual, _with_progress))


def export(
    folder: options.Run,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The folder; DIR/tables if left out.")
    ] = None,
    kind: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.CSV,
    table: Annotated[
        list[str] | None,
        typer.Option(
            help="A table to write; repeat it for more. measures, positions, utterances, events "
            "and ticks if left out; there are also hearings and things."
        ),
    ] = None,
    start: Annotated[int, typer.Option("--from", min=1, help="The first tick.")] = 1,
    stop: Annotated[int | None, typer.Option("--to", min=1, help="The last tick.")] = None,
    every: Annotated[int, typer.Option(min=1, help="The ticks between rows of measures.")] = 500,
) -> None:
    """Write a run as tidy tables."""
    from atron.monitor.tables import USUAL, write_tables

    log = Log(folder)
    if start > min(stop or start, max(log.last_tick, 1)):
        raise AtronError(f"--from {start} lies past --to or the log's last tick, {log.last_tick}.")
    names, to = table or USUAL, out or log.folder / "tables"
    for path in write_tables(log, to, names, kind.value, start, stop, every, _with_progress):
        print(path)


def _with_progress(log: Log, start: int = 1, stop: int | None = None) -> Iterator[Record]:
    """The records that are there now, however the run goes on."""
    last = min(log.last_tick, stop or sys.maxsize)
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as progress:
        task = progress.add_task("Reading the log", total=last - start)
        for count, record in enumerate(log.records(start, last)):
            if count % 1000 == 0:
                progress.update(task, completed=span(record)[1] - start)
            yield record
