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
from atron.monitor.measures.catalog import MEASURES
from atron.monitor.measures.character import Character
from atron.monitor.measures.summary import Measures
from atron.monitor.web.replay import reading_scenario

MOST_MOMENTS = 256
FIRST_SPACING = 50  # ticks
PER = 1000  # Rates are given for so many ticks, and averaged over at least as many.
RATES = {"harm": "hurt", "food": "gathered"}  # a chart, and the event that it counts
MOST_MARKS = 100
CROWD = 32  # robots
# Ticks between two samples of where robots stand, which cost the square of their number.
SAMPLING, SAMPLING_OF_A_CROWD = 21, 147
REUSE = 50  # The newest moment is worked out again only after so many times what it took.


def charts() -> list[dict[str, Any]]:
    """What the page can chart: every headline measure, and the rates."""
    measures = [
        {key: getattr(measure, key) for key in ("name", "label", "description", "whole", "scale")}
        for measure in MEASURES.values()
        if measure.headline
    ]
    rates = [
        {"name": name, "label": name.capitalize(), "whole": True, "unit": f"per {PER:,} ticks"}
        for name in RATES
    ]
    return [*measures, *rates]


class Moment(NamedTuple):
    tick: int
    missed: int  # ticks, up to here
    counts: dict[str, int]  # of the events of RATES, up to here
    figures: dict[str, float | None]  # one for each chart, the tick, and the number of kinds
    json: bytes  # those, with the language and each robot's traits


class Timeline:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.tick = 0
        self.fault: str | None = None  # why `read` can go no further
        self.moments: list[Moment] = []
        self._charts = charts()
        self._spacing = FIRST_SPACING
        self._due = FIRST_SPACING
        self._newest: Moment | None = None
        self._fresh_until = 0.0
        with reading_scenario(log):
            crowded = log.header["scenario"].get("robots", 0) > CROWD
            self.measures = Measures(log.header)
            self._character = Character(log.header, SAMPLING_OF_A_CROWD if crowded else SAMPLING)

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
        self.space_for(self.log.last_tick)
        with reading_scenario(self.log):
            for record in records:
                self._add(record)
                if self.tick % 16 == 0 and time.thread_time() > deadline:
                    return False
        return True

    def so_far(self) -> list[Moment]:
        """The moments, ending with one at or near the last tick read."""
        newest, began = self._newest, time.monotonic()
        if self.measures.tick > (newest.tick if newest else 0) and began >= self._fresh_until:
            with reading_scenario(self.log):
                newest = self._newest = self._now()
            self._fresh_until = began + REUSE * (time.monotonic() - began)
        if newest and newest.tick > (self.moments[-1].tick if self.moments else 0):
            return [*self.moments, newest]
        return self.moments

    def outline(self, tick: int, changes: list[int]) -> dict[str, Any]:
        """What the page shows: the curves, the interventions' ticks, and the moment at `tick`."""
        moments = self.so_far()
        count = bisect.bisect(moments, tick, key=lambda moment: moment.tick)
        names = ["tick", "kinds", *(chart["name"] for chart in self._charts)]
        return {
            "read": self.tick,
            "charts": self._charts,
            "series": {name: [moment.figures[name] for moment in moments] for name in names},
            "changes": changes[-MOST_MARKS:],
            "gaps": self.measures.gaps[-MOST_MARKS:],
            "moment": orjson.Fragment(moments[count - 1].json) if count else None,
        }

    def space_for(self, last: int) -> None:
        """Keep as few moments as a run of `last` ticks would."""
        while last > MOST_MOMENTS * self._spacing:
            self._spacing *= 2
            firsts = {m.tick // self._spacing: m for m in reversed(self.moments)}
            self.moments = list(reversed(firsts.values()))

    def _add(self, record: Record) -> None:
        self.tick = span(record)[1]
        self.measures.add(record)
        self._character.add(record)
        if self.tick >= self._due:
            self.moments.append(self._now())
            self.space_for(self.tick)
            self._due = (self.tick // self._spacing + 1) * self._spacing

    def _now(self) -> Moment:
        summary = self.measures.summary()
        tick, missed, over_gap = summary["ticks"], summary["missed_ticks"], summary["over_gap"]
        counts = {name: self.measures.counts[event] for name, event in RATES.items()}
        since = tick - max(PER, 4 * self._spacing)
        start = Moment(0, 0, dict.fromkeys(RATES, 0), {}, b"")
        before = next((m for m in reversed(self.moments) if m.tick <= since), start)
        seen = tick - before.tick - (missed - before.missed)
        values: dict[str, Any] = summary | {
            name: PER * (counts[name] - before.counts[name]) / seen if seen else None
            for name in RATES
        }
        figures = {"tick": tick, "kinds": len(summary["kinds"])} | {
            (name := chart["name"]): values[name] and round(values[name], 4)
            for chart in self._charts
        }
        traits = {
            robot: {trait: round(value, 3) for trait, value in own.items()}
            for robot, own in self._character.traits().items()
            if robot in summary["words"]
        }
        detail = {
            "tick": tick,
            "figures": figures,
            "over_gap": [*over_gap, *RATES] if missed > before.missed else over_gap,
            "traits": traits,
            **{key: summary[key] for key in ("words", "common_words", "villages", "grammar")},
        }
        return Moment(tick, missed, counts, figures, orjson.dumps(detail))
