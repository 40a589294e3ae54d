"""Nothing is innate: robots do as well when things mean something else."""

import math
from typing import Any

from atron.core_world.scenario import WorldScenario
from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, mean, ratio
from atron.lab.experiments.language import dealt
from atron.lab.experiments.watching import outcome, skip, society

NEWBORNS = 8
GAP = 7.0  # between a newborn and the thing that it is shown


def first_step(seed: int, kind: str) -> float:
    """How much nearer a newborn comes to a motionless thing, the first that it ever sees."""
    still = WorldScenario().things[kind].model_dump() | {"count": 0, "speed": 0}
    running = society(seed, {"robots": 1, "things": {kind: still}})
    x, y = next(iter(running.scenario.villages.values())).at
    running.world.change({"change": "drop", "thing": kind, "at": (x + GAP, y)})
    return GAP - math.dist(skip(running, 3).step()["robots"]["r1"], (x + GAP, y))


def trial(seed: int, ticks: int) -> Trial:
    things = WorldScenario().things
    worlds: dict[str, dict[str, Any]] = {
        "default": {},
        "swapped": {
            f"things.{kind}.{key}": getattr(things[other], key)
            for kind, other in (("lion", "rabbit"), ("rabbit", "lion"))
            for key in ("harm", "food")
        },
        "dealt anew": {
            f"things.{kind}.attributes": looks
            for kind, looks in zip(things, dealt(seed, len(things)), strict=True)
        },
        "no learning": {"mind.learning": False},
    }
    arms = {arm: outcome(society(seed, settings), ticks) for arm, settings in worlds.items()}
    births = range(seed * NEWBORNS, (seed + 1) * NEWBORNS)
    arms["newborns"] = {
        "flee nuts": sum(first_step(birth, "nuts") < 0 for birth in births) / NEWBORNS,
        "approach lions": sum(first_step(birth, "lion") > 0 for birth in births) / NEWBORNS,
    }
    return arms


HARM, SCORE = "harm per food", "lexicon score"
EXPERIMENT = Experiment(
    "No meaning is innate.",
    trial,
    [
        compare(
            "harm per food, over no learning", HARM, "default", "no learning", toward=-1, most=0.5
        ),
        *(
            figure
            for arm in ("swapped", "dealt anew")
            for figure in (
                Figure(
                    f"harm per food, {arm} over default", ratio, HARM, [arm, "default"], most=1.2
                ),
                Figure(
                    f"score, {arm} less default", difference, SCORE, [arm, "default"], least=-0.03
                ),
            )
        ),
        Figure("share of newborns that flee nuts", mean, "flee nuts", ["newborns"], least=0.1),
        Figure("share that approach lions", mean, "approach lions", ["newborns"], least=0.1),
    ],
)
