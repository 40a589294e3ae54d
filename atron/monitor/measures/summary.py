"""A run's measures, kept up from its public records one at a time."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from typing import Any

from atron.monitor.measures.lexicon import (
    Naming,
    common_words,
    distinct_words,
    lexicon_score,
    word_table,
)

TIDY_EVERY = 10_000  # ticks


def kinds_of(scenario: Mapping[str, Any]) -> list[str]:
    """The kinds that a world holds any of."""
    return [name for name, kind in scenario["things"].items() if kind["count"]]


def naming(event: Mapping[str, Any]) -> Naming | None:
    """What a `said` event tells of the language: nothing, unless exactly one kind was in sight."""
    return (event["robot"], event["saw"][0], event["word"]) if len(event["saw"]) == 1 else None


def ratio(hurt: int, gathered: int) -> float | None:
    """Harm per food. With no food there is no such figure."""
    return hurt / gathered if gathered else None


class Measures:
    """A run may end at any tick, so events are kept while they lie in its last half or quarter."""

    def __init__(self, header: Mapping[str, Any]) -> None:
        self.seed = header["seed"]
        self.kinds = kinds_of(header["scenario"])
        self.tick = 0
        self._robot_ticks = self._wakeups = self._missed = 0
        self._counts: Counter[str] = Counter()
        self._robots: Mapping[str, Any] = {}
        self._ticks_of = {name: array("Q") for name in ("hurt", "gathered", "said")}
        self._namings = array("I")  # beside the ticks of "said"
        self._numbers: dict[Naming, int] = {}

    def add(self, record: Mapping[str, Any]) -> None:
        if record["kind"] != "tick":
            return
        tick = record["tick"]
        self._missed += tick - self.tick - 1
        self.tick, self._robots = tick, record["robots"]
        self._robot_ticks += len(self._robots)
        self._wakeups += len(record.get("woke", ()))
        for event in record["events"]:
            name = event["event"]
            self._counts[name] += 1
            if name == "said":
                if named := naming(event):
                    self._ticks_of[name].append(tick)
                    self._namings.append(self._numbers.setdefault(named, len(self._numbers)))
            elif name in self._ticks_of:
                self._ticks_of[name].append(tick)
            elif "scenario" in event:
                self.kinds = kinds_of(event["scenario"])
        if tick % TIDY_EVERY == 0:
            self._tidy()

    def summary(self) -> dict[str, Any]:
        self._tidy()
        by_number = list(self._numbers)
        namings = {by_number[number]: count for number, count in Counter(self._namings).items()}
        late = {name: len(self._ticks_of[name]) for name in ("hurt", "gathered")}
        early = {name: self._counts[name] - late[name] for name in late}
        return {
            "seed": self.seed,
            "ticks": self.tick,
            "missed_ticks": self._missed,
            "robots": list(self._robots),
            "kinds": self.kinds,
            "lexicon_score": lexicon_score(namings, self.kinds),
            "distinct_words": distinct_words(namings),
            "harm_per_food": ratio(**late),
            "early": {**early, "harm_per_food": ratio(**early)},
            "late": {**late, "harm_per_food": ratio(**late)},
            "said": self._counts["said"],
            "gave": self._counts["gave"],
            "robot_ticks": self._robot_ticks,
            "wakeups": self._wakeups,
            "common_words": common_words(namings),
            "words": word_table(namings),
        }

    def _tidy(self) -> None:
        for name, ticks in self._ticks_of.items():
            past = bisect_right(ticks, self.tick * (0.75 if name == "said" else 0.5))
            del ticks[:past]
            if name == "said":
                del self._namings[:past]
