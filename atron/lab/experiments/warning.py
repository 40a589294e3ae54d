"""A word alone makes a hearer flee what it has not seen."""

import math
from collections import defaultdict

from atron.lab.experiments.design import Experiment, Trial, compare, difference
from atron.lab.experiments.watching import Record, outcome, share, society
from atron.scenario import Scenario

NEAR = 15.0  # a cry this near is about a danger to the bystander too
AFTER = 6  # ticks


class Flight:
    """How far bystanders who can see no danger draw back from one who names it."""

    def __init__(self, scenario: Scenario, start: int) -> None:
        self._harmful = {name for name, kind in scenario.things.items() if kind.harm}
        self._sight, self._start = scenario.body.sight, start
        self._due: dict[int, list[tuple[str, tuple[float, float], float]]] = defaultdict(list)
        self.cases, self.distance = 0, 0.0

    def add(self, record: Record) -> None:
        if record["tick"] < self._start:
            return
        for robot, cry, before in self._due.pop(record["tick"], ()):
            if not self._could_see(record, robot):
                self.cases += 1
                self.distance += math.dist(record["robots"][robot], cry) - before
        for event in record["events"]:
            if event["event"] == "said" and event["saw"] and event["saw"][0] in self._harmful:
                cry = record["robots"][event["robot"]]
                for robot, at in record["robots"].items():
                    gap = math.dist(at, cry)
                    if (
                        robot != event["robot"]
                        and gap < NEAR
                        and not self._could_see(record, robot)
                    ):
                        self._due[record["tick"] + AFTER].append((robot, cry, gap))

    def _could_see(self, record: Record, robot: str) -> bool:
        at = record["robots"][robot]
        threats = (thing[1:] for thing in record["things"] if thing[0] in self._harmful)
        return any(math.dist(at, threat) <= self._sight for threat in threats)


def trial(seed: int, ticks: int) -> Trial:
    arms = {}
    for channel in "open", "scrambled", "muted":
        running = society(seed, {"channel": channel})
        flight = Flight(running.scenario, ticks // 2)
        harm = outcome(running, ticks, flight)["harm per food"]
        arms[channel] = {"harm per food": harm, "flight": share(flight.distance, flight.cases)}
    return arms


EXPERIMENT = Experiment(
    "A word alone makes a hearer flee what it has not seen.",
    trial,
    [
        figure
        for c in ("scrambled", "muted")
        for figure in (
            compare(f"harm per food, over {c}", "harm per food", "open", c, toward=-1, most=0.7),
            compare(f"flight from a cry, less {c}", "flight", "open", c, toward=1, by=difference),
        )
    ],
)
