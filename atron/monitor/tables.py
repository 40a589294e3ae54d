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
from atron.base.settings import whole_number
from atron.monitor.log import Log
from atron.monitor.log.lines import Record, span
from atron.monitor.measures.catalog import MEASURES
from atron.monitor.measures.lexicon import syllables
from atron.monitor.measures.summary import Measures
from atron.protocol.senses import WORD_BITS

Row = tuple[Any, ...]
Reader = Callable[[Log, int, int | None], Iterable[Record]]
BATCH = 50_000  # rows held in memory while exporting
USUAL = ("measures", "positions", "utterances", "events", "ticks")
EVERY = 500  # ticks between two rows of `measures`
_SYLLABLES = [syllables(word) for word in range(2**WORD_BITS)]


def _measures(record: Record, run: Measures) -> Iterable[Row]:
    return [(run.tick, *run.figures().values(), "|".join(run.over_gap()) or None)]


def _positions(record: Record, run: Measures) -> Iterable[Row]:
    tick, robots, absent = record["tick"], record["robots"], record.get("absent", ())
    loads = record.get("loads", ())
    loads = loads if len(loads) == len(robots) else [None] * len(robots)
    return [
        (tick, robot, x, y, load, robot not in absent)
        for (robot, (x, y)), load in zip(robots.items(), loads, strict=True)
    ]


def _utterances(record: Record, run: Measures) -> Iterable[Row]:
    for event in record["events"]:
        if event["event"] == "said":
            word, saw = event["word"], event["saw"]
            sight = saw[0] if saw else None, len(saw), "|".join(saw) or None
            hearers = len(event.get("heard", ()))
            yield record["tick"], event["robot"], word, _SYLLABLES[word], *sight, hearers


def _hearings(record: Record, run: Measures) -> Iterable[Row]:
    # The first release, whose bodies had no `mishearing`, did not log what a scrambled word became.
    lost = run.scenario["channel"] == "scrambled" and "mishearing" not in run.scenario["body"]
    for event in record["events"]:
        if event["event"] == "said":
            said, misheard = event["word"], event.get("misheard", {})
            for hearer in event.get("heard", ()):
                word = None if lost and not misheard else misheard.get(hearer, said)
                yield record["tick"], event["robot"], hearer, word, said


def _events(record: Record, run: Measures) -> Iterable[Row]:
    columns = ("event", "robot", "thing", "village", "amount")
    for event in *_changes_of_minds(run.forks, record["tick"]), *record["events"]:
        if event["event"] != "said":
            rest = {key: event[key] for key in event if key not in (*columns, "scenario")}
            detail = orjson.dumps(rest).decode() if rest else None
            yield record["tick"], *map(event.get, columns), detail


def _changes_of_minds(forks: Iterable[Record], tick: int) -> Iterator[Record]:
    """The world logs a fork's other settings, but never learns of these."""
    for fork in forks:
        if fork["tick"] + 1 == tick and (
            values := {k: v for k, v in fork["settings"].items() if k.split(".")[0] == "mind"}
        ):
            yield {"event": "changed", "change": "set", "values": values}


def _ticks(record: Record, run: Measures) -> Iterable[Row]:
    return [(record["tick"], record["weather"], record["night"])]


def _things(record: Record, run: Measures) -> Iterable[Row]:
    return [(record["tick"], *thing) for thing in record["things"]]


class Table(NamedTuple):
    rows: Callable[[Record, Measures], Iterable[Row]]
    columns: dict[str, type]  # after `tick`
    follows_run: bool = False  # Its rows depend on earlier ticks.

    def frame(self, rows: list[Row]) -> pl.DataFrame:
        schema = {"tick": int, **self.columns}
        columns = dict(zip(schema, zip(*rows, strict=True), strict=True)) if rows else None
        return pl.DataFrame(columns, schema, strict=False)


TABLES = {
    "measures": Table(
        _measures,
        {name: int if each.whole else float for name, each in MEASURES.items()} | {"over_gap": str},
        follows_run=True,
    ),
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
    "hearings": Table(
        _hearings, {"speaker": str, "hearer": str, "word": int, "said": int}, follows_run=True
    ),
    "things": Table(_things, {"thing": str, "x": float, "y": float}),
}


def tables(
    folder: str | os.PathLike[str],
    names: Sequence[str] = USUAL,
    start: int = 1,
    stop: int | None = None,
    every: int = EVERY,
) -> dict[str, pl.DataFrame]:
    """The named tables of a run as Polars data frames, for the ticks from `start` to `stop`.

    `measures` has a row for every `every` ticks, and for the last.
    """
    parts: dict[str, list[pl.DataFrame]] = {name: [] for name in names}
    for name, batch in _batches(Log(folder), names, start, stop, every, Log.records):
        parts[name].append(batch)
    return {name: pl.concat(batches, rechunk=True) for name, batches in parts.items()}


def write_tables(
    log: Log,
    out: Path,
    names: Sequence[str] = USUAL,
    kind: Literal["csv", "parquet"] = "csv",
    start: int = 1,
    stop: int | None = None,
    every: int = EVERY,
    read: Reader = Log.records,
) -> list[Path]:
    """Write OUT/NAME.csv or .parquet for each table. A file appears whole or not at all."""
    batches = _batches(log, names, start, stop, every, read)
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


def _batches(
    log: Log, names: Sequence[str], start: int, stop: int | None, every: int, read: Reader
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table in pieces, the last of which may be empty."""
    for name in names:
        if name not in TABLES:
            raise AtronError(f"there is no table {name!r}; there are {', '.join(TABLES)}.")
    every = whole_number("every", every, 1, 10**9)
    waiting: dict[str, list[Row]] = {name: [] for name in names}
    run, follows = Measures(log.header), any(TABLES[name].follows_run for name in names)
    last = log.last_tick if stop is None else min(stop, log.last_tick)
    for record in read(log, 1 if follows else start, last):
        if follows:
            run.add(record)
        if (tick := span(record)[1]) < start:
            continue
        for name, rows in waiting.items():
            if name == "measures":
                if tick % every == 0 or tick >= last:
                    rows += _measures(record, run)
            elif record["kind"] == "tick":
                rows += TABLES[name].rows(record, run)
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
