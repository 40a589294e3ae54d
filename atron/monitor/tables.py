"""A run's log as tidy tables: data frames for Python, CSV or Parquet files for all else.

frames = tables("runs/first")
frames["utterances"].group_by("topic", "syllables").len()
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson
import polars as pl

from atron.base.errors import AtronError
from atron.base.plain_text import FORMULA
from atron.monitor.log import Log
from atron.monitor.log.lines import Record
from atron.monitor.measures.lexicon import syllables

Row = tuple[Any, ...]
BATCH = 50_000  # rows held in memory while exporting
USUAL = ("positions", "utterances", "events", "ticks")
_SYLLABLES = [syllables(word) for word in range(32)]


def _positions(record: Record) -> Iterable[Row]:
    tick, robots, absent = record["tick"], record["robots"], record.get("absent", ())
    loads = record.get("loads", ())
    loads = loads if len(loads) == len(robots) else [None] * len(robots)
    return [
        (tick, robot, x, y, load, robot not in absent)
        for (robot, (x, y)), load in zip(robots.items(), loads, strict=True)
    ]


def _utterances(record: Record) -> Iterable[Row]:
    for event in record["events"]:
        if event["event"] == "said":
            word, saw = event["word"], event["saw"]
            sight = saw[0] if saw else None, len(saw), "|".join(saw) or None
            hearers = len(event.get("heard", ()))
            yield record["tick"], event["robot"], word, _SYLLABLES[word], *sight, hearers


def _hearings(record: Record) -> Iterable[Row]:
    for event in record["events"]:
        if event["event"] == "said":
            for hearer in event.get("heard", ()):
                yield record["tick"], event["robot"], hearer, event["word"]


def _events(record: Record) -> Iterable[Row]:
    columns = ("event", "robot", "thing", "village", "amount")
    for event in record["events"]:
        if event["event"] != "said":
            rest = {key: event[key] for key in event if key not in (*columns, "scenario")}
            detail = orjson.dumps(rest).decode() if rest else None
            yield record["tick"], *map(event.get, columns), detail


def _ticks(record: Record) -> Iterable[Row]:
    return [(record["tick"], record["weather"], record["night"])]


def _things(record: Record) -> Iterable[Row]:
    return [(record["tick"], *thing) for thing in record["things"]]


class Table(NamedTuple):
    rows: Callable[[Record], Iterable[Row]]
    columns: dict[str, type]  # after `tick`

    def frame(self, rows: list[Row]) -> pl.DataFrame:
        schema = {"tick": int, **self.columns}
        columns = dict(zip(schema, zip(*rows, strict=True), strict=True)) if rows else None
        return pl.DataFrame(columns, schema, strict=False)


TABLES = {
    "positions": Table(
        _positions, {"robot": str, "x": float, "y": float, "load": float, "present": bool}
    ),
    "utterances": Table(
        _utterances,
        {
            "robot": str,
            "word": int,
            "syllables": str,
            "topic": str,
            "kinds": int,
            "saw": str,
            "hearers": int,
        },
    ),
    "events": Table(
        _events,
        {"event": str, "robot": str, "thing": str, "village": str, "amount": float, "detail": str},
    ),
    "ticks": Table(_ticks, {"weather": str, "night": bool}),
    "hearings": Table(_hearings, {"speaker": str, "hearer": str, "word": int}),
    "things": Table(_things, {"thing": str, "x": float, "y": float}),
}


def tables(
    folder: str | os.PathLike[str],
    names: Sequence[str] = USUAL,
    start: int = 1,
    stop: int | None = None,
) -> dict[str, pl.DataFrame]:
    """The named tables of a run as Polars data frames, for the ticks from `start` to `stop`."""
    parts: dict[str, list[pl.DataFrame]] = {name: [] for name in names}
    for name, batch in _batches(Log(folder).records(start, stop), names):
        parts[name].append(batch)
    return {name: pl.concat(batches, rechunk=True) for name, batches in parts.items()}


def write_tables(
    records: Iterable[Record],
    out: Path,
    names: Sequence[str] = USUAL,
    kind: Literal["csv", "parquet"] = "csv",
) -> list[Path]:
    """Write OUT/NAME.csv or .parquet for each table. A file appears whole or not at all."""
    batches = _batches(records, names)
    files = {name: f"{name}.{kind}" for name in names}
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".export-") as scratch:
            drafts = Path(scratch)
            for number, (name, batch) in enumerate(batches):
                if kind == "csv":
                    with (drafts / files[name]).open("ab") as file:
                        harmless(batch).write_csv(file, include_header=file.tell() == 0)
                else:
                    batch.write_parquet(drafts / f"{name}-{number:09}", compression="lz4")
            for name, file_name in files.items():
                if kind == "parquet":
                    parts = sorted(drafts.glob(f"{name}-*"))
                    pl.scan_parquet(parts, glob=False).sink_parquet(drafts / file_name)
                (drafts / file_name).replace(out / file_name)
    except (OSError, pl.exceptions.ComputeError) as error:
        raise AtronError(
            f"cannot write to {out}: {getattr(error, 'strerror', None) or error}."
        ) from None
    return [out / file_name for file_name in files.values()]


def _batches(records: Iterable[Record], names: Sequence[str]) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table in pieces, the last of which may be empty."""
    for name in names:
        if name not in TABLES:
            raise AtronError(f"there is no table {name!r}; there are {', '.join(TABLES)}.")
    waiting: dict[str, list[Row]] = {name: [] for name in names}
    for record in records:
        for name, rows in waiting.items():
            if record["kind"] == "tick":
                rows += TABLES[name].rows(record)
            elif name == "events":
                rows.append((record["from"], "gap", *[None] * 4, f'{{"to":{record["to"]}}}'))
            if len(rows) >= BATCH:
                yield name, TABLES[name].frame(rows)
                rows.clear()
    for name, rows in waiting.items():
        yield name, TABLES[name].frame(rows)


def harmless(batch: pl.DataFrame) -> pl.DataFrame:
    """With no cell that a spreadsheet would run."""
    return batch.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}"))
