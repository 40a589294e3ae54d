"""A run, or two side by side, as one HTML file: the page, with a digest of each log inside."""

from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from atron.base.errors import AtronError
from atron.base.storage import write_whole
from atron.base.web.page import as_one_file
from atron.monitor.log import Log
from atron.monitor.log.lines import Record
from atron.monitor.web.replay import MOST_FRAMES, STATIC, Replay, frame, places_in
from atron.monitor.web.timeline import MOST_MARKS, Moment, Timeline

# A digest's size is bounded by how many places of robots and things it holds.
PLACES_OF_MOMENTS = 50_000
PLACES_OF_ENDING = 25_000
DETAIL_BYTES = 1_500_000  # of words and traits, over all moments


def write_report(
    logs: Sequence[Log], out: Path, read: Callable[[Log], Iterable[Record]] = Log.records
) -> Path:
    """`read` gives a log's records, for a caller who wants to see them go by."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise AtronError(f"a report's name must end in .html, and {out} does not.")
    timelines = [Timeline(log) for log in logs]
    for timeline in timelines:
        timeline.space_for(max(log.last_tick for log in logs))
        timeline.take(read(timeline.log))
        if not _last_logged(timeline):
            raise AtronError(f"{timeline.log.path} holds no tick yet, so there is no report.")
    moments, clips = _choose(timelines)
    runs = [_digest(timeline, own, clips) for timeline, own in zip(timelines, moments, strict=True)]
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AtronError(f"cannot write {out}: {error.strerror}.") from None
    write_whole(out, as_one_file(STATIC, {"version": version("atron"), "runs": runs}))
    return out


def _choose(timelines: list[Timeline]) -> tuple[list[list[Moment]], set[tuple[int, int]]]:
    """Each run's moments, and the first and last tick of each clip. Two runs get the same ticks."""
    moments = [timeline.so_far() for timeline in timelines]
    endings = [_last_logged(timeline) for timeline in timelines]
    places = max(
        places_in(next(t.log.ticks(end))) for t, end in zip(timelines, endings, strict=True)
    )
    size = max(len(own[-1].json) for own in moments)
    room = max(1, min(DETAIL_BYTES // size, PLACES_OF_MOMENTS // (2 * places)))
    longest = max(moments, key=lambda own: own[-1].tick)
    ticks = {moment.tick for moment in longest[:: -(1 + len(longest) // room)]}
    ticks |= {own[-1].tick for own in moments}
    length = max(2, min(MOST_FRAMES, PLACES_OF_MOMENTS // (len(ticks) * places)))
    clips = {(max(1, tick + 1 - length), tick) for tick in (1, *ticks)}
    clips |= {(max(1, end - PLACES_OF_ENDING // places), end) for end in endings}
    return [[moment for moment in own if moment.tick in ticks] for own in moments], clips


def _last_logged(timeline: Timeline) -> int:
    """The last tick that has a record."""
    tick = timeline.tick
    for first, last in reversed(timeline.measures.gaps):
        tick = first - 1 if last == tick else tick
    return tick


def _digest(timeline: Timeline, moments: list[Moment], clips: set[tuple[int, int]]) -> Any:
    log, last = timeline.log, timeline.tick
    replay = Replay(log)
    replay.search(last)
    frames = {
        record["tick"]: frame(record)
        for start, stop in clips
        for record in log.ticks(start, min(stop, last))
    }
    changes = [
        {"tick": tick, **event}
        for tick in replay.changes[-MOST_MARKS:]
        for event in frame(next(log.ticks(tick)))["events"]
        if event["event"] == "changed"
    ]
    return {
        "last": last,
        "summary": timeline.measures.summary(),
        "changes": changes,
        "scenarios": {"start": replay.scenario_file(0), "end": replay.scenario_file(last)},
        "timeline": timeline.outline(0, replay.changes),
        "moments": [orjson.Fragment(moment.json) for moment in moments],
        "setups": [replay.setup(tick) for tick in sorted(set(map(replay.setup_at, frames)))],
        "frames": [frames[tick] for tick in sorted(frames)],
    }
