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


def view(
    folder: options.Run,
    port: Annotated[
        int | None, typer.Option(help="The page's port; else 8000, or a free one if that is taken.")
    ] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 shows it to other machines.")] = "127.0.0.1",
) -> None:
    """Replay a finished, running or crashed run in the browser, until Ctrl-C."""
    from atron.monitor.web.live import LivePage

    log = Log(folder)
    try:
        page = LivePage(folder, None, 8000 if port is None else port, host)
    except AtronError:
        if port is not None:
            raise
        page = LivePage(folder, None, 0, host)  # The run's own live page may well have 8000.
    print(f"Replaying {log.last_tick:,} ticks. Ctrl-C stops.", file=sys.stderr)
    print(page.server.address if page.server.access.loopback else page.url, flush=True)
    page.server.run()


def report(
    folder: options.Run,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The file; DIR/report.html if left out.")
    ] = None,
) -> None:
    """Write a run as one HTML file that needs no server and no network."""
    from atron.monitor.web.report import write_report

    log = Log(folder)
    print(write_report(log, out or log.folder / "report.html", _with_progress(log)))


def export(
    folder: options.Run,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The folder; DIR/tables if left out.")
    ] = None,
    kind: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.CSV,
    table: Annotated[
        list[str] | None,
        typer.Option(
            help="A table to write; repeat it for more. positions, utterances, events and ticks "
            "if left out; there are also hearings and things."
        ),
    ] = None,
    start: Annotated[int, typer.Option("--from", min=1, help="The first tick.")] = 1,
    stop: Annotated[int | None, typer.Option("--to", min=1, help="The last tick.")] = None,
) -> None:
    """Write a run as tidy tables."""
    from atron.monitor.tables import USUAL, write_tables

    log = Log(folder)
    if start > min(stop or start, max(log.last_tick, 1)):
        raise AtronError(f"--from {start} lies past --to or the log's last tick, {log.last_tick}.")
    records = _with_progress(log, start, stop)
    for path in write_tables(records, out or log.folder / "tables", table or USUAL, kind.value):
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
