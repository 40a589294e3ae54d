"""A run as one HTML file: the live page itself, with its scripts and a digest of the log inside."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from atron.base.errors import AtronError
from atron.base.storage import write_whole
from atron.base.web.page import as_one_file
from atron.monitor.log import Log
from atron.monitor.log.lines import Record
from atron.monitor.web.replay import STATIC, Replay, frame
from atron.monitor.web.timeline import MOST_MARKS, Chronicle

# The file's size is bounded by how many places of robots and things it holds.
PLACES_OF_MOMENTS = 50_000
PLACES_OF_ENDING = 25_000
DETAIL_BYTES = 1_500_000  # of words and traits, over all moments


def write_report(log: Log, out: Path, records: Iterable[Record] | None = None) -> Path:
    """`records` are the log's own, for a caller who wants to see them go by."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise AtronError(f"a report's name must end in .html, and {out} does not.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AtronError(f"cannot write {out}: {error.strerror}.") from None
    write_whole(
        out, as_one_file(STATIC, _digest(log, log.records() if records is None else records))
    )
    return out


def _digest(log: Log, records: Iterable[Record]) -> dict[str, Any]:
    replay, chronicle = Replay(log), Chronicle(log)
    chronicle.take(records)
    replay.search(chronicle.tick)
    summary = chronicle.measures.summary()
    last = summary["ticks"]
    if not last:
        raise AtronError(f"{log.path} holds no tick yet, so there is nothing to report.")

    final = next(log.ticks(last))
    places = 1 + len(final["robots"]) + len(final["things"])
    moments = chronicle.so_far()
    room = min(DETAIL_BYTES // len(moments[-1].json), PLACES_OF_MOMENTS // (2 * places))
    moments = moments[:: -(1 + len(moments) // max(room, 1))][::-1]
    frames = {
        each["tick"]: each
        for tick in (1, *(moment.tick for moment in moments))
        for each in replay.frames(tick, places=PLACES_OF_MOMENTS // len(moments))
    }
    ending = log.ticks(max(1, last - PLACES_OF_ENDING // places), last)
    frames |= {record["tick"]: frame(record) for record in ending}
    changes = [
        {"tick": tick, **event}
        for tick in replay.changes[-MOST_MARKS:]
        for event in frame(next(log.ticks(tick)))["events"]
        if event["event"] == "changed"
    ]
    return {
        "version": version("atron"),
        "last": last,
        "summary": summary | {"missed_ticks": summary["missed_ticks"] + chronicle.tick - last},
        "changes": changes,
        "scenario": replay.scenario_file(0),
        "chronicle": chronicle.outline(0, replay.changes),
        "moments": [orjson.Fragment(moment.json) for moment in moments],
        "stages": [replay.stage(tick) for tick in sorted(set(map(replay.stage_of, frames)))],
        "frames": [frames[tick] for tick in sorted(frames)],
    }
