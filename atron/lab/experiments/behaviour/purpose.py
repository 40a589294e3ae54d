"""Random action becomes a sequence of actions: a load is brought home across the river."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from atron.lab.experiments.design import Experiment, Trial, compare
from atron.lab.experiments.watching import Record, branch, society

NEW_HOME = (7, 32)


def trips(records: Iterable[Record]) -> dict[str, list[tuple[int, int]]]:
    """Each robot's trips, as the tick at which it took a load and that at which it left it."""
    loaded: dict[str, int] = {}
    done = defaultdict(list)
    for record in records:
        for event in record["events"]:
            if event["event"] == "gathered":
                loaded.setdefault(event["robot"], record["tick"])
            elif event["event"] == "gave" and event["robot"] in loaded:
                done[event["robot"]].append((loaded.pop(event["robot"]), record["tick"]))
    return done


def mean_ticks(some: Iterable[tuple[int, int]]) -> dict[str, float]:
    return {"ticks of a trip": fmean([end - start for start, end in some] or [math.nan])}


def trial(seed: int, ticks: int) -> Trial:
    arms = {}
    for suffix, image in ("", True), (", image off", False):
        running = society(seed, {"mind.world_image": image}, "crossing")
        made = trips(running.run(ticks)).values()
        arms[f"first{suffix}"] = mean_ticks(own[0] for own in made)
        arms[f"late{suffix}"] = mean_ticks(t for own in made for t in own if t[1] > 0.75 * ticks)

        # The village moves, and the image may learn no more. A robot's first trip there only
        # finds the new store; the later ones show whether it can put a new way together.
        moved = branch(running, {"mind.world_image_learns": False})
        moved.world.change({"change": "set", "values": {"villages.west.at": NEW_HOME}})
        made = trips(moved.run(ticks // 2)).values()
        arms[f"new goal{suffix}"] = mean_ticks(trip for own in made for trip in own[1:])
    return arms


TRIP = "ticks of a trip"
EXPERIMENT = Experiment(
    "Random action becomes a sequence of actions.",
    trial,
    [
        compare("late trips, over first trips", TRIP, "late", "first", toward=-1, most=1 / 3),
        compare(
            "late trips, over image off", TRIP, "late", "late, image off", toward=-1, most=1 / 3
        ),
        compare(
            "trips to a new goal, over image off",
            TRIP,
            "new goal",
            "new goal, image off",
            toward=-1,
        ),
    ],
)
