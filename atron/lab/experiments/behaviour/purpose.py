"""Random action becomes a sequence of actions: a load is brought home across the river.

The field is `crossing`, with a river of the default width. A drawn world lends it its size, its
river and its western village; one without a river is left out.
"""

import numpy as np

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure, at_most
from atron.lab.experiments.case import Life
from atron.lab.experiments.observation import Observation, average, observe
from atron.lab.statistics import ratio
from atron.scenario import Scenario

TRIP, GIFTS = "ticks of a trip", "gifts"
NEW_HOME = (7, 32)
IMAGE_OFF = {"mind.world_image": False}


def across_a_river(case: Case) -> Case | None:
    if not case.drawn:
        return case.elsewhere("crossing", {"river.width": Scenario().river.width})
    world = case.world().model_dump()
    width, height = world["field"]["width"], world["field"]["height"]
    borrowed = {
        "field": world["field"],
        "river": world["river"],
        "villages.west.at": world["villages"]["west"]["at"],
        "things.nuts.area": [(0.65 * width, 0.2 * height), (0.9 * width, 0.8 * height)],
    }
    return case.elsewhere("crossing", borrowed) if world["river"]["path"] else None


def trips(*seen: Observation) -> list[np.ndarray]:
    """For each robot, rows of the tick at which it took a load, that at which it left it, and 1.

    A trip that is still under way ends with the run, and has 0 in place of the 1.
    """
    end, made = seen[-1].start + seen[-1].ticks, []
    bites, gifts = (
        np.concatenate([getattr(s, name) for s in seen]) for name in ("gathered", "gave")
    )
    for robot in range(len(seen[-1].names)):
        took, left = (events["tick"][events["robot"] == robot] for events in (bites, gifts))
        following, first = np.unique(np.searchsorted(left, took, "right"), return_index=True)
        made.append(np.c_[took[first], np.append(left, end)[following], following < len(left)])
    return made


def pace(rows: np.ndarray) -> dict[str, float]:
    """The time under load for each trip that was finished, so that a lost robot counts too."""
    laden = float((rows[:, 1] - rows[:, 0]).sum())
    return {TRIP: laden / max(rows[:, 2].sum(), 1) if len(rows) else np.nan}


def first_and_late(life: Life) -> tuple[dict[str, float], dict[str, float]]:
    made, since = trips(life.early, life.late), life.late.start + life.late.ticks // 2
    late = np.concatenate(made)
    late = late[late[:, 1] > since]
    late[:, 0] = np.where(late[:, 2], late[:, 0], late[:, 0].clip(since))
    first = average([own[0, 1] - own[0, 0] for own in made if len(own)])
    return {TRIP: first}, pace(late) | {GIFTS: len(life.late.gave)}


def new_goal(life: Life) -> dict[str, float]:
    """The village moves, and the image may learn no more. A first trip there only finds it."""
    moved = life.end({"mind.world_image_learns": False, "villages.west.at": NEW_HOME})
    return pace(np.concatenate([own[1:] for own in trips(observe(moved, life.late.ticks))]))


def trial(case: Case) -> Arms:
    if not (field := across_a_river(case)):
        return {}
    arms = {}
    for suffix, life in ("", field.life()), (", image off", field.life(IMAGE_OFF)):
        arms[f"first{suffix}"], arms[f"late{suffix}"] = first_and_late(life)
        if not case.drawn:
            arms[f"new goal{suffix}"] = new_goal(life)
    if not case.drawn:
        arms["first, wide river"], arms["late, wide river"] = first_and_late(
            case.elsewhere("crossing").life()
        )
    return arms


THIRD, IMAGE = at_most(1 / 3), ("late", "late, image off")
EXPERIMENT = Experiment(
    "Random action becomes a sequence of actions.",
    trial,
    [
        Figure("late trips, over first trips", ratio, TRIP, ("late", "first"), LOWER, THIRD, THIRD),
        *(
            Figure(f"late over first, {arm}", ratio, TRIP, (f"late, {arm}", f"first, {arm}"))
            for arm in ("image off", "wide river")
        ),
        Figure("late trips, over image off", ratio, TRIP, IMAGE, LOWER),
        Figure("gifts, over image off", ratio, GIFTS, IMAGE, HIGHER),
        Figure(
            "trips to a new goal, over image off",
            ratio,
            TRIP,
            ("new goal", "new goal, image off"),
            LOWER,
        ),
    ],
)
