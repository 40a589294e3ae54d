"""Running a society for an experiment, and reading stretches of its public records."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from atron.monitor.measures.lexicon import Naming
from atron.monitor.measures.summary import Measures, naming
from atron.runner.society import Society
from atron.scenario import load_scenario

Record = Mapping[str, Any]


def society(seed: int, settings: Mapping[str, Any] = {}, scenario: str = "default") -> Society:
    return Society(load_scenario(scenario, settings), seed)


def branch(grown: Society, settings: Mapping[str, Any] = {}) -> Society:
    """A copy that goes on from here, with these settings of the minds or the schedule."""
    return Society.load(grown.scenario.changed(settings), grown.seed, grown.save())


def skip(running: Society, ticks: int) -> Society:
    for _ in range(ticks):
        running.step()
    return running


def feed(records: Iterable[Record], *observers: Any) -> None:
    for record in records:
        for observer in observers:
            observer.add(record)


def outcome(running: Society, ticks: int, *observers: Any) -> dict[str, float]:
    """The standard measures of a whole run. Each observer's `add` gets every record too."""
    measures = Measures(running.header())
    feed(running.run(ticks), measures, *observers)
    summary = measures.summary()
    harm = summary["harm_per_food"]
    return {
        "lexicon score": summary["lexicon_score"],
        "distinct words": summary["distinct_words"],
        "harm per food": math.nan if harm is None else harm,
    }


class Tally:
    """Counts of the events in a stretch of records."""

    def __init__(self, records: Iterable[Record] = (), until: float = math.inf) -> None:
        self._until = until
        self.namings: Counter[Naming] = Counter()  # in the order first heard
        self.events: Counter[tuple[str, str]] = Counter()  # of (event, robot)
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        for event in record["events"] if record["tick"] <= self._until else ():
            self.events[event["event"], event.get("robot", "")] += 1
            if event["event"] == "said" and (named := naming(event)):
                self.namings[named] += 1

    def count(self, event: str, robot: str | None = None) -> int:
        return sum(n for (e, who), n in self.events.items() if e == event and robot in (None, who))


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def nearest_village(scenario: Mapping[str, Any], at: tuple[float, float]) -> str:
    villages: Mapping[str, Any] = scenario["villages"]
    return min(villages, key=lambda name: math.dist(villages[name]["at"], at))
