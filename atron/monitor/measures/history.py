"""What the measures need to know of a run, kept up as it goes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from atron.monitor.measures.agreement import CurrentWords
from atron.monitor.measures.lexicon import Naming
from atron.monitor.measures.recent_events import RecentEvents
from atron.protocol.events import GATHERED, GAVE, HURT, NAMES, NO_TOPIC, WOKE, Stretch

Point = Sequence[float]

TRIM_EVERY = 10_000  # ticks
SECOND_HALF, LAST_QUARTER = 0.5, 0.75  # where they begin, as shares of the run


def kinds_of(scenario: Mapping[str, Any]) -> list[str]:
    """The kinds that a world holds any of."""
    return [name for name, kind in scenario["things"].items() if kind["count"]]


def naming(event: Mapping[str, Any]) -> Naming | None:
    """What a `said` event tells of the language: nothing, unless exactly one kind was in sight."""
    return (event["robot"], event["saw"][0], event["word"]) if len(event["saw"]) == 1 else None


class History:
    """A run may end at any tick, so events are kept while they lie in its last half or quarter."""

    def __init__(self, header: Mapping[str, Any], folder: Path | None = None) -> None:
        """With a `folder` the older events are kept there, and this cannot be copied."""
        self.seed = header["seed"]
        self.scenario: Mapping[str, Any] = header["scenario"]  # as it is now
        self.forks: list[dict[str, Any]] = header.get("forks", [])  # each with tick and settings
        self.tick = 0
        self.gaps: list[tuple[int, int]] = []  # the first and last tick of each
        self.counts: Counter[str] = Counter()  # of said, hurt, gathered and gave
        self.robot_ticks = self.absent_ticks = self.wakeups = 0
        self.homes: dict[str, str | None] = {}  # each robot in the world, with its village
        self.words = CurrentWords()
        self._trimmed = 0
        self._recent = {name: RecentEvents(folder) for name in ("hurt", "gathered", "said")}
        self._ticks_of = {name: events.ticks for name, events in self._recent.items()}
        self._namings = self._recent["said"].numbers
        self._numbers: dict[Naming, int] = {}
        self.kinds = kinds_of(self.scenario)

    def add(self, record: Mapping[str, Any] | Stretch) -> None:
        """Take the run's next record, or a stretch of ticks."""
        if isinstance(record, Stretch):
            self._miss_until(record.first - 1)
            self._add_stretch(record)
        elif record["kind"] == "tick":
            self._miss_until(record["tick"] - 1)
            self._add_tick(record)
        elif record["kind"] == "gap":
            self._miss_until(record["to"])
        if self.tick >= self._trimmed + TRIM_EVERY:
            self._trim()

    def late(self, event: str) -> int:
        """The number of `hurt` or `gathered` events in the second half."""
        self._trim()
        return len(self._recent[event])

    def namings(self) -> dict[Naming, int]:
        """How often each was said in the last quarter."""
        self._trim()
        counts = self._recent["said"].counts()
        return {named: count for named, count in zip(self._numbers, counts, strict=False) if count}

    def _add_tick(self, record: Mapping[str, Any]) -> None:
        tick, robots = record["tick"], record["robots"]
        if robots.keys() != self.homes.keys():
            self._admit(tick, robots)
        self._live_until(tick, len(record.get("absent", ())), len(record.get("woke", ())))
        for event in record["events"]:
            name = event["event"]
            self.counts[name] += 1
            if name == "said":
                if named := naming(event):
                    self._add_naming(tick, named)
            elif name in self._ticks_of:
                self._ticks_of[name].append(tick)
            elif name == "gave" and "village" in event and event["robot"] in robots:
                self.homes[event["robot"]] = event["village"]
            elif "scenario" in event:
                self._change(tick, event["scenario"])

    def _add_stretch(self, stretch: Stretch) -> None:
        """A tick at which a robot comes or goes, or the world changes, must come as a record."""
        robots, kinds, events = stretch.robots, stretch.kinds, stretch.events
        what = events["what"]
        counts = np.bincount(what, minlength=GAVE + 1).tolist()
        self._live_until(stretch.last, len(stretch.absent), counts[WOKE])
        self.counts.update({name: counts[code] for code, name in NAMES.items()})
        for code in HURT, GATHERED:
            self._ticks_of[NAMES[code]].extend(events["tick"][what == code].tolist())
        namings = events.compress(events["topic"] != NO_TOPIC)
        for tick, robot, topic, word in namings[["tick", "robot", "topic", "detail"]].tolist():
            self._add_naming(tick, (robots[robot], kinds[topic], word))
        for robot, village in events.compress(what == GAVE)[["robot", "detail"]].tolist():
            self.homes[robots[robot]] = stretch.villages[village]

    def _admit(self, tick: int, robots: Mapping[str, Point]) -> None:
        """A robot's home is the village nearest to where it appears, until it gives to another."""
        villages = self.scenario["villages"]
        names, middles = [*villages], np.array([complex(*v["at"]) for v in villages.values()])

        def nearest(at: Point) -> str | None:
            return names[abs(middles - complex(*at)).argmin()] if names else None

        self.homes = {robot: self.homes.get(robot) or nearest(at) for robot, at in robots.items()}
        self.words.restrict(tick, robots, self.kinds)

    def _change(self, tick: int, scenario: Mapping[str, Any]) -> None:
        self.scenario, self.kinds = scenario, kinds_of(scenario)
        self.words.restrict(tick, self.homes, self.kinds)

    def _add_naming(self, tick: int, named: Naming) -> None:
        self._ticks_of["said"].append(tick)
        self._namings.append(self._numbers.setdefault(named, len(self._numbers)))
        if named[0] in self.homes:  # A damaged log may name a robot that is not there.
            self.words.add(tick, *named)

    def _live_until(self, tick: int, absent: int, wakeups: int) -> None:
        ticks, self.tick = tick - self.tick, tick
        self.robot_ticks += ticks * len(self.homes)
        self.absent_ticks += ticks * absent
        self.wakeups += wakeups

    def _miss_until(self, tick: int) -> None:
        if tick > self.tick:
            self.gaps.append((self.tick + 1, tick))
            self.tick = tick

    def _trim(self) -> None:
        self._trimmed = self.tick
        for name, events in self._recent.items():
            events.drop_until(self.tick * (LAST_QUARTER if name == "said" else SECOND_HALF))
