"""Each robot's character, as its behaviour in the public records shows it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

Point = Sequence[float]

TRAITS = {
    "home": "share of its time spent in a village",
    "caution": "mean distance that it runs from an alarm nearby",
    "curiosity": "mean distance from the nearest village, when out",
    "company": "share of its time out in which it heads for the nearest robot",
    "giving": "gifts for each bite gathered",
}
NEARBY = 14.0  # an alarm, a word said in sight of harm, counts for those who hear it this near
FLIGHT = 40  # ticks after an alarm at which that distance is taken
STRAIGHT = 0.95  # the cosine of 18°
SAMPLE_EVERY = 7  # ticks; it shares no factor with the length of a day


class Character:
    """Add the records of any stretch of a run, then ask for the traits."""

    def __init__(self, header: Mapping[str, Any], every: int = SAMPLE_EVERY) -> None:
        self._every = every
        self._sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._alarms: dict[str, tuple[int, Point]] = {}  # the tick and place of one under way
        self._before: Mapping[str, Point] = {}
        self._absent: set[str] = set()
        self._read(header["scenario"])

    def add(self, record: Mapping[str, Any]) -> None:
        if record["kind"] != "tick":
            return
        for event in record["events"]:
            name = event["event"]
            if name in ("gave", "gathered"):
                self._sums[event["robot"]][name] += 1
            elif name == "said" and self._harmful.intersection(event["saw"][:1]):
                cry = record["robots"][event["robot"]]
                for robot in event["robot"], *event.get("heard", ()):
                    if math.dist(cry, record["robots"][robot]) < NEARBY:
                        self._alarms.setdefault(robot, (record["tick"], cry))
            elif name == "absent":
                self._absent.add(event["robot"])
            elif name in ("returned", "joined"):
                self._absent.discard(event["robot"])
            elif "scenario" in event:
                self._read(event["scenario"])
        for robot, (tick, at) in list(self._alarms.items()):
            if record["tick"] - tick >= FLIGHT:
                del self._alarms[robot]
                self._sums[robot]["alarms"] += 1
                self._sums[robot]["caution"] += math.dist(at, record["robots"].get(robot, at))
        if record["tick"] % self._every == 0:
            self._sample(record)
        self._before = record["robots"]

    def traits(self) -> dict[str, dict[str, float]]:
        """Each of TRAITS for each robot; 0 where there was nothing to measure."""
        return {
            robot: {
                "home": 1 - sums["out"] / sums["samples"],
                "caution": sums["caution"] / max(sums["alarms"], 1),
                **{t: sums[t] / max(sums["out"], 1) for t in ("curiosity", "company")},
                "giving": sums["gave"] / max(sums["gathered"], 1),
            }
            for robot, sums in self._sums.items()
            if sums["samples"]
        }

    def _read(self, scenario: Mapping[str, Any]) -> None:
        self._villages = [(v["at"], v["radius"]) for v in scenario["villages"].values()]
        self._harmful = {name for name, kind in scenario["things"].items() if kind["harm"]}

    def _sample(self, record: Mapping[str, Any]) -> None:
        present = {name: at for name, at in record["robots"].items() if name not in self._absent}
        for robot, at in present.items():
            sums = self._sums[robot]
            sums["samples"] += 1
            gaps = [(math.dist(at, middle), radius) for middle, radius in self._villages]
            if any(gap <= radius for gap, radius in gaps):
                continue
            sums["out"] += 1
            sums["curiosity"] += min(gaps, default=(0, 0))[0]
            others = [there for name, there in present.items() if name != robot]
            if others and robot in self._before:
                nearest = min(others, key=lambda there: math.dist(at, there))
                sums["company"] += heads_for(self._before[robot], at, nearest)


def heads_for(before: Point, now: Point, goal: Point) -> bool:
    """Whether the step from `before` to `now` went nearly straight toward `goal`."""
    step = math.dist(before, now)
    return step > 0 and math.dist(before, goal) - math.dist(now, goal) > STRAIGHT * step
