"""Any moment of a log, as the page draws it.

A scene is the few ticks up to it. A setup is the run's name, seed, forks and scenario at that time.
"""

import bisect
import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w

from atron.base.errors import AtronError
from atron.monitor.log import Log, scenario_at
from atron.monitor.log.lines import Record

STATIC = Path(__file__).with_name("static")
MOST_FRAMES = 36  # enough for a trail
MOST_PLACES = 4000  # of robots and things, in all the frames of one answer
PRELUDE = 6  # the events told after a jump reach back so many trails
_STRIDE = 5000  # ticks searched for interventions between two looks at the clock


def frame(record: Record) -> Record:
    """A tick record without what the page does not draw."""
    events = [{key: event[key] for key in event if key != "scenario"} for event in record["events"]]
    return {key: record[key] for key in record if key != "woke"} | {"events": events}


def places_in(record: Record) -> int:
    return 1 + len(record["robots"]) + len(record["things"])


def trail_length(record: Record) -> int:
    """How many frames like `record` go into one answer."""
    return max(2, min(MOST_FRAMES, MOST_PLACES // places_in(record)))


def encodable(text: str) -> str:
    """`text` with a mark for each byte of a path that is not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


class Replay:
    """It keeps the ticks of the interventions, and reads all else from the log when asked."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.changes: list[int] = []
        with reading_scenario(log):
            self.forks: list[dict[str, Any]] = [
                {"tick": int(fork["tick"]), "settings": dict(fork["settings"])}
                for fork in log.header.get("forks", ())
            ]
        # the ticks at which the scenario changed
        self.setups = sorted({0, *(fork["tick"] + 1 for fork in self.forks)})
        self._worlds: list[int] = []  # those at which the log holds a new world
        self.searched = 0

    def search(self, last: int, seconds: float = float("inf")) -> bool:
        """Look for interventions up to tick `last`. Returns whether the time was enough."""
        deadline = time.monotonic() + seconds
        while self.searched < last and time.monotonic() < deadline:
            stop = min(last, self.searched + _STRIDE) if seconds < float("inf") else last
            for record in self.log.mentioning("changed", self.searched + 1, stop):
                changes = [event for event in record["events"] if event["event"] == "changed"]
                if changes:
                    self.changes.append(record["tick"])
                if any("scenario" in change for change in changes):
                    bisect.insort(self.setups, record["tick"])
                    self._worlds.append(record["tick"])
            self.searched = stop
        return self.searched >= last

    def scene(self, tick: int, after: int) -> dict[str, Any]:
        """What a page that has the ticks up to `after` needs, to show `tick`."""
        scene: dict[str, Any] = {}
        record = next(self.log.records(tick, tick), None)
        if record and record["kind"] == "gap":
            scene = {"gap": [record["from"], record["to"]], "next": record["to"] + 1}
            tick = record["from"] - 1
        frames = self._frames(tick, after)
        if frames and frames[0]["tick"] != after + 1:
            scene["prelude"] = self._prelude(frames[0], after)
        return scene | {"setup": self.setup_at(tick), "frames": frames}

    def _frames(self, tick: int, after: int) -> list[Record]:
        """The frames that lead up to `tick` without a hole, leaving out those up to `after`."""
        last = None if tick == after else next(self.log.ticks(tick, tick), None)
        if last is None:
            return []
        start = max(tick + 1 - trail_length(last), after + 1 if after < tick else 1)
        frames: list[Record] = []
        for record in self.log.ticks(start, tick):
            if frames and record["tick"] != frames[-1]["tick"] + 1:
                frames.clear()
            frames.append(frame(record))
        return frames

    def _prelude(self, first: Record, after: int) -> list[Record]:
        """What happened shortly before the frame `first`, for a stream of events after a jump."""
        tick = first["tick"]
        start = max(tick - PRELUDE * trail_length(first), after + 1 if after < tick else 1)
        told = ("tick", "weather", "night", "events")
        return [
            {key: each[key] for key in told} for each in map(frame, self.log.ticks(start, tick - 1))
        ]

    def setup_at(self, tick: int) -> int:
        return self.setups[bisect.bisect(self.setups, tick) - 1]

    def scenario(self, tick: int) -> dict[str, Any]:
        """The run's scenario, with the world and the minds' settings as they were at `tick`."""
        scenario = dict(scenario_at(self.log.header, tick))
        for changed in self._worlds[: bisect.bisect(self._worlds, tick)][-1:]:
            for event in next(self.log.ticks(changed))["events"]:
                scenario |= event.get("scenario", {}) if event["event"] == "changed" else {}
        return scenario

    def setup(self, tick: int) -> dict[str, Any]:
        return {
            "tick": self.setup_at(tick),
            "name": encodable(self.log.folder.resolve().name),
            "forks": self.forks,
            "seed": str(self.log.header["seed"]),  # JavaScript would round a large one
            "scenario": self.scenario(tick) | {"schedule": []},
        }

    def scenario_file(self, tick: int) -> str:
        """That scenario as TOML which `atron run` loads."""
        scenario = self.scenario(tick)
        with reading_scenario(self.log):
            scenario["schedule"] = [  # What has changed this world must not change it again.
                entry
                for entry in scenario.get("schedule", ())
                if entry["tick"] > tick or entry["change"] not in ("drop", "set")
            ]
            return tomli_w.dumps(_without_none(scenario))


@contextlib.contextmanager
def reading_scenario(log: Log) -> Iterator[None]:
    """The monitor has no schema of a scenario, so a damaged one shows only as it is used."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        raise AtronError(f"cannot read {log.path}: a scenario in it is damaged.") from None


def _without_none(value: Any) -> Any:
    """TOML has no null; a key that is left out means the same."""
    if isinstance(value, dict):
        return {key: _without_none(inner) for key, inner in value.items() if inner is not None}
    return [_without_none(inner) for inner in value] if isinstance(value, list) else value
