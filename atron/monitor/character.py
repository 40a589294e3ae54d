"""Each robot's character, as its behaviour in the public records shows it."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from typing import Any

TRAITS = {
    "home": "share of its time spent in a village",
    "caution": "mean distance kept from the nearest recent alarm, when within three sights of it",
    "curiosity": "mean distance from the nearest village, when out",
    "company": "share of its time out with another robot within sight",
    "giving": "gifts for each bite gathered",
}
RECENT = 300  # ticks for which an alarm, a word said or heard about harm, is recent
ALARMS = 8  # the most that count for one robot
SAMPLE_EVERY = 7  # ticks; it shares no factor with the length of a day


class Character:
    """Add the records of any stretch of a run, then ask for the traits."""

    def __init__(self, header: Mapping[str, Any], every: int = SAMPLE_EVERY) -> None:
        self._every = every
        self._sums: dict[str, Counter[str]] = defaultdict(Counter)
        self._alarms: dict[str, deque[tuple[int, Any]]] = defaultdict(lambda: deque(maxlen=ALARMS))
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
                for robot in event["robot"], *event.get("heard", ()):
                    self._alarms[robot].append((record["tick"], record["robots"][event["robot"]]))
            elif name == "absent":
                self._absent.add(event["robot"])
            elif name in ("returned", "joined"):
                self._absent.discard(event["robot"])
            elif "scenario" in event:
                self._read(event["scenario"])
        if record["tick"] % self._every == 0:
            self._sample(record)

    def traits(self) -> dict[str, dict[str, float]]:
        """Each of TRAITS for each robot; 0 where there was nothing to measure."""
        return {
            robot: {
                "home": 1 - sums["out"] / sums["samples"],
                "caution": sums["caution"] / max(sums["alarmed"], 1),
                **{t: sums[t] / max(sums["out"], 1) for t in ("curiosity", "company")},
                "giving": sums["gave"] / max(sums["gathered"], 1),
            }
            for robot, sums in self._sums.items()
            if sums["samples"]
        }

    def _read(self, scenario: Mapping[str, Any]) -> None:
        self._villages = [(v["at"], v["radius"]) for v in scenario["villages"].values()]
        self._harmful = {name for name, kind in scenario["things"].items() if kind["harm"]}
        self._sight = scenario["body"]["sight"]

    def _sample(self, record: Mapping[str, Any]) -> None:
        present = {name: at for name, at in record["robots"].items() if name not in self._absent}
        for robot, at in present.items():
            sums: Any = self._sums[robot]
            sums["samples"] += 1
            alarms = (cry for tick, cry in self._alarms[robot] if record["tick"] - tick < RECENT)
            berth = min((math.dist(at, cry) for cry in alarms), default=math.inf)
            if berth < 3 * self._sight:
                sums["alarmed"] += 1
                sums["caution"] += berth
            gaps = [(math.dist(at, middle), radius) for middle, radius in self._villages]
            if any(gap <= radius for gap, radius in gaps):
                continue
            sums["out"] += 1
            sums["curiosity"] += min(gaps, default=(0, 0))[0]
            sums["company"] += any(
                math.dist(at, other) <= self._sight and name != robot
                for name, other in present.items()
            )
