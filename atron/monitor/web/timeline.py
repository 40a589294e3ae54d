"""The society's measures over time, from one pass through its log.

They are noted at evenly spaced moments. When there are too many, every other one is dropped,
so a long run takes no more room than a short one.
"""

import bisect
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

from atron.base.errors import AtronError
from atron.monitor.log import Log
from atron.monitor.log.lines import Record, span
from atron.monitor.measures.character import Character
from atron.monitor.measures.summary import Measures
from atron.monitor.web.replay import trusting_scenario

MOST_MOMENTS = 256
FIRST_SPACING = 50  # ticks
PER = 1000  # harm and food are given for so many ticks, and averaged over at least as many
SERIES = ("tick", "score", "distinct", "harm", "food")
MOST_MARKS = 100
CROWD = 32  # robots
# Ticks between two looks at where robots stand, which cost the square of their number.
GLANCE, GLANCE_AT_A_CROWD = 21, 147
THRIFT = 50  # the newest moment is worked out again only after so many times what it took


class Moment(NamedTuple):
    tick: int
    totals: tuple[int, int, int]  # ticks seen, times hurt, times gathered
    point: tuple[float, ...]  # of SERIES
    json: bytes  # those, with each robot's words and traits


class Chronicle:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.tick = 0
        self.fault: str | None = None  # why `read` can go no further
        self.moments: list[Moment] = []
        self._spacing = FIRST_SPACING
        self._due = FIRST_SPACING
        self._words: dict[str, dict[str, int]] = {}
        self._common: dict[str, int] = {}
        self._newest: Moment | None = None
        self._fresh_until = 0.0
        with trusting_scenario(log):
            crowded = log.header["scenario"].get("robots", 0) > CROWD
            self.measures = Measures(log.header)
            self._character = Character(log.header, GLANCE_AT_A_CROWD if crowded else GLANCE)

    def read(self, seconds: float) -> bool:
        """Read on for so much processor time. Returns whether all that can be read has been."""
        deadline = time.thread_time() + seconds
        try:
            return bool(self.fault) or self.take(self.log.records(self.tick + 1), deadline)
        except AtronError as error:
            self.fault = str(error)
            return True

    def take(self, records: Iterable[Record], deadline: float = float("inf")) -> bool:
        """Add the log's next records. Returns whether they ended before the deadline."""
        self._space_for(self.log.last_tick)
        with trusting_scenario(self.log):
            for record in records:
                self.tick = span(record)[1]
                if record["kind"] == "tick":
                    self._add(record)
                if self.tick % 16 == 0 and time.thread_time() > deadline:
                    return False
        return True

    def _add(self, record: Record) -> None:
        self.measures.add(record)
        self._character.add(record)
        if self.tick >= self._due:
            self.moments.append(self._now())
            self._space_for(self.tick)
            self._due = (self.tick // self._spacing + 1) * self._spacing

    def so_far(self) -> list[Moment]:
        """The moments, ending with one at or near the last tick read."""
        newest, began = self._newest, time.monotonic()
        if self.measures.tick > (newest.tick if newest else 0) and began >= self._fresh_until:
            newest = self._newest = self._now()
            self._fresh_until = began + THRIFT * (time.monotonic() - began)
        if newest and newest.tick > (self.moments[-1].tick if self.moments else 0):
            return [*self.moments, newest]
        return self.moments

    def outline(self, tick: int, changes: list[int]) -> dict[str, Any]:
        """What the page shows: the series, the interventions' ticks, and the moment at `tick`."""
        moments = self.so_far()
        count = bisect.bisect(moments, tick, key=lambda moment: moment.tick)
        return {
            "read": self.tick,
            "fault": self.fault,
            "series": {key: [m.point[i] for m in moments] for i, key in enumerate(SERIES)},
            "changes": changes[-MOST_MARKS:],
            "moment": orjson.Fragment(moments[count - 1].json) if count else None,
        }

    def _space_for(self, last: int) -> None:
        while last > MOST_MOMENTS * self._spacing:
            self._spacing *= 2
            firsts = {m.tick // self._spacing: m for m in reversed(self.moments)}
            self.moments = list(reversed(firsts.values()))

    def _now(self) -> Moment:
        summary = self.measures.summary()
        tick, early, late = summary["ticks"], summary["early"], summary["late"]
        totals = (
            tick - summary["missed_ticks"],
            early["hurt"] + late["hurt"],
            early["gathered"] + late["gathered"],
        )
        since = tick - max(PER, 4 * self._spacing)
        before = next((m.totals for m in reversed(self.moments) if m.tick <= since), (0, 0, 0))
        seen, hurt, gathered = (now - then for now, then in zip(totals, before, strict=True))
        rates = (round(PER * count / max(seen, 1), 1) for count in (hurt, gathered))
        point = (tick, round(summary["lexicon_score"], 4), summary["distinct_words"], *rates)

        # A robot that has not named a kind lately keeps the word that it last had for it.
        self._common |= summary["common_words"]
        self._words = {
            robot: self._words.get(robot, {}) | summary["words"].get(robot, {})
            for robot in summary["robots"]
        }
        traits = {
            robot: {trait: round(value, 3) for trait, value in own.items()}
            for robot, own in self._character.traits().items()
            if robot in self._words
        }
        detail = {"words": self._words, "common": self._common, "traits": traits}
        return Moment(
            tick, totals, point, orjson.dumps(dict(zip(SERIES, point, strict=True)) | detail)
        )
