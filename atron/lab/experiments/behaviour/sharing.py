"""Giving, returning to good places and fleeing home are possible. Do they happen?"""

import math
import random
from collections import Counter, defaultdict, deque

from atron.lab.experiments.design import Experiment, Figure, Trial, difference, mean
from atron.lab.experiments.watching import nearest_village, share, skip, society
from atron.protocol.senses import LONGEST_SLEEP, Act, Percept
from atron.runner.society import Society

NEAR = 10.0
MEALS = 4  # how many of a robot's last meals count as places where it has succeeded
SAME_MEAL = 50  # ticks
AFTER = 10  # ticks


class RandomWalker:
    """The control: it drifts at random, turns about when stopped, and says nothing."""

    def __init__(self, seed: int) -> None:
        self._seed, self._heading = seed, 0.0

    def step(self, percept: Percept) -> Act:
        turn = random.Random(self._seed + percept.tick).uniform(-math.pi, math.pi)
        self._heading += turn if percept.blocked else turn / 4
        x, y = percept.position
        stride = LONGEST_SLEEP + 1
        return Act((x + stride * math.cos(self._heading), y + stride * math.sin(self._heading)))

    def save(self) -> bytes:
        return self._heading.hex().encode()

    def load(self, saved: bytes) -> None:
        self._heading = float.fromhex(saved.decode())


def habits(running: Society, ticks: int) -> dict[str, float]:
    scenario = running.header()["scenario"]
    born = {name: nearest_village(scenario, at) for name, at in running.step()["robots"].items()}
    meals: dict[str, deque[tuple[float, float]]] = defaultdict(lambda: deque(maxlen=MEALS))
    last_bite: Counter[str] = Counter()
    frights: dict[int, list[tuple[str, tuple[float, float], float]]] = defaultdict(list)
    counts: Counter[str] = Counter()
    homeward = 0.0
    for record in skip(running, ticks // 2).run(ticks // 2):
        tick = record["tick"]
        for robot, village, before in frights.pop(tick, ()):
            counts["frights"] += 1
            homeward += before - math.dist(record["robots"][robot], village)
        for event in record["events"]:
            robot = event["robot"]
            at = record["robots"][robot]
            if event["event"] == "gave":
                counts["gifts"] += 1
                counts["abroad"] += event["village"] != born[robot]
            elif event["event"] == "gathered":
                if tick - last_bite[robot] > SAME_MEAL:
                    counts["meals"] += 1
                    counts["again"] += any(math.dist(at, old) < NEAR for old in meals[robot])
                    meals[robot].append(at)
                last_bite[robot] = tick
            elif event["event"] == "hurt":
                village = scenario["villages"][nearest_village(scenario, at)]["at"]
                frights[tick + AFTER].append((robot, village, math.dist(at, village)))
    return {
        "gifts per 1,000 ticks": share(1000 * counts["gifts"], ticks // 2),
        "share of gifts at the other village": share(counts["abroad"], counts["gifts"]),
        "share of meals near a recent one": share(counts["again"], counts["meals"]),
        "way made toward a village when hurt": share(homeward, counts["frights"]),
    }


def trial(seed: int, ticks: int) -> Trial:
    robots = society(seed)
    walkers = dict.fromkeys(robots.scenario.founders, f"{__name__}:{RandomWalker.__name__}")
    return {
        "robots": habits(robots, ticks),
        "random walkers": habits(society(seed, {"minds": walkers}), ticks),
    }


EXPERIMENT = Experiment(
    "Giving is possible and never forced. This reports what happens.",
    trial,
    [
        figure
        for measure in (
            "gifts per 1,000 ticks",
            "share of gifts at the other village",
            "share of meals near a recent one",
            "way made toward a village when hurt",
        )
        for figure in (
            Figure(measure, mean, measure, ["robots"]),
            Figure("  less a random walker's", difference, measure, ["robots", "random walkers"]),
        )
    ],
)
