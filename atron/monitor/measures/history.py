"""What the measures need to know of a run, kept up as it goes."""

import math
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from atron.monitor.measures.agreement import CurrentWords
from atron.monitor.measures.lexicon import Naming

TRIM_EVERY = 10_000  # ticks
SECOND_HALF, LAST_QUARTER = 0.5, 0.75  # where they begin, as shares of the run


class Stretch(NamedTuple):
    """In place of their records, the ticks up to `last_tick`, as arrays of whole numbers.

    In these ticks no robot comes or goes and the world is not changed. Robots are numbered as in
    the last record before them, kinds and villages as in the scenario.
    """

    last_tick: int
    wakeups: int
    said: np.ndarray  # rows of tick, robot, topic, word; the topic is -1 unless it is a naming
    hurt: np.ndarray  # the tick of each
    gathered: np.ndarray
    gave: np.ndarray  # rows of robot, village


def kinds_of(scenario: Mapping[str, Any]) -> list[str]:
    """The kinds that a world holds any of."""
    return [name for name, kind in scenario["things"].items() if kind["count"]]


def naming(event: Mapping[str, Any]) -> Naming | None:
    """What a `said` event tells of the language: nothing, unless exactly one kind was in sight."""
    return (event["robot"], event["saw"][0], event["word"]) if len(event["saw"]) == 1 else None


class History:
    """A run may end at any tick, so events are kept while they lie in its last half or quarter."""

    def __init__(self, header: Mapping[str, Any]) -> None:
        self.seed = header["seed"]
        self.scenario: Mapping[str, Any] = header["scenario"]  # as it is now
        self.tick = 0
        self.gaps: list[tuple[int, int]] = []  # the first and last tick of each
        self.counts: Counter[str] = Counter()  # of said, hurt, gathered and gave
        self.robot_ticks = self.absent_ticks = self.wakeups = 0
        self.homes: dict[str, str | None] = {}  # each robot in the world, with its village
        self.words = CurrentWords()
        self._absent = self._trimmed = 0
        self._ticks_of = {name: array("q") for name in ("hurt", "gathered", "said")}
        self._namings = array("I")  # beside the ticks of "said"
        self._numbers: dict[Naming, int] = {}
        self.kinds = kinds_of(self.scenario)

    def add(self, record: Mapping[str, Any] | Stretch) -> None:
        """Take the run's next record, or a stretch of ticks."""
        if isinstance(record, Stretch):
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
        return len(self._ticks_of[event])

    def namings(self) -> dict[Naming, int]:
        """How often each was said in the last quarter."""
        self._trim()
        counts = np.bincount(self._namings).tolist()
        return {named: count for named, count in zip(self._numbers, counts, strict=False) if count}

    def _add_tick(self, record: Mapping[str, Any]) -> None:
        tick, robots = record["tick"], record["robots"]
        if robots.keys() != self.homes.keys():
            self.homes = {
                robot: self.homes.get(robot) or self._nearest_village(at)
                for robot, at in robots.items()
            }
            self.words.restrict(tick, robots, self.kinds)
        self._absent = len(record.get("absent", ()))
        self._live_until(tick, len(record.get("woke", ())))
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
                self.scenario, self.kinds = event["scenario"], kinds_of(event["scenario"])
                self.words.restrict(tick, robots, self.kinds)

    def _add_stretch(self, stretch: Stretch) -> None:
        robots, kinds = list(self.homes), list(self.scenario["things"])
        villages = list(self.scenario["villages"])
        self._live_until(stretch.last_tick, stretch.wakeups)
        for name in "said", "hurt", "gathered", "gave":
            self.counts[name] += len(getattr(stretch, name))
        for name in "hurt", "gathered":
            self._ticks_of[name].extend(getattr(stretch, name).tolist())
        for tick, robot, topic, word in stretch.said[stretch.said[:, 2] >= 0].tolist():
            self._add_naming(tick, (robots[robot], kinds[topic], word))
        for robot, village in stretch.gave.tolist():
            self.homes[robots[robot]] = villages[village]

    def _add_naming(self, tick: int, named: Naming) -> None:
        self._ticks_of["said"].append(tick)
        self._namings.append(self._numbers.setdefault(named, len(self._numbers)))
        if named[0] in self.homes:  # A damaged log may name a robot that is not there.
            self.words.add(tick, *named)

    def _live_until(self, tick: int, wakeups: int) -> None:
        ticks, self.tick = tick - self.tick, tick
        self.robot_ticks += ticks * len(self.homes)
        self.absent_ticks += ticks * self._absent
        self.wakeups += wakeups

    def _miss_until(self, tick: int) -> None:
        if tick > self.tick:
            self.gaps.append((self.tick + 1, tick))
            self.tick = tick

    def _nearest_village(self, at: tuple[float, float]) -> str | None:
        villages = self.scenario["villages"]
        return min(villages, key=lambda name: math.dist(villages[name]["at"], at), default=None)

    def _trim(self) -> None:
        self._trimmed = self.tick
        for name, ticks in self._ticks_of.items():
            past = bisect_right(
                ticks, self.tick * (LAST_QUARTER if name == "said" else SECOND_HALF)
            )
            del ticks[:past]
            if name == "said":
                del self._namings[:past]
