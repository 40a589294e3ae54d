"""Nothing is innate: robots learn, and do as well when things mean something else.

A mind that cannot learn also lacks a home and is caught on barred ground. It does worse than a
random walker, so the walker is the control.
"""

import math

from numpy import mean

from atron.lab.experiments import LOWER, Arms, Case, Experiment, Figure, at_least, at_most
from atron.lab.experiments.case import Changes
from atron.lab.experiments.harm import HARM, harm, less_harm
from atron.lab.experiments.observation import average, observe
from atron.lab.experiments.speech.words import SCORE, language
from atron.lab.experiments.worlds import RANDOM_WALKERS, random_looks
from atron.lab.statistics import difference, geometric
from atron.runner.society import Society

NEWBORNS = 8
GAP = 7.0  # between a newborn and the thing that it is shown


def first_step(case: Case, birth: int, kind: str) -> float:
    """How much nearer a newborn comes to a motionless thing, the first that it ever sees."""
    still = case.world().things[kind].model_dump() | {"count": 0, "speed": 0}
    society = Society(
        case.world({"robots": 1, "things": {kind: still}}), case.seed * NEWBORNS + birth
    )
    x, y = next(iter(society.scenario.villages.values())).at
    society.world.change({"change": "drop", "thing": kind, "at": (x + GAP, y)})
    return GAP - math.dist([*society.run(4)][-1]["robots"]["r1"], (x + GAP, y))


def trial(case: Case) -> Arms:
    things = case.world().things
    looks = zip(things, random_looks(case.seed, len(things)), strict=True)
    worlds: dict[str, Changes] = {"default": {}}
    if not case.drawn:  # A drawn world's looks are dealt at random already.
        worlds["dealt anew"] = {f"things.{kind}.attributes": new for kind, new in looks}
        worlds["swapped"] = {
            f"things.{kind}.{key}": getattr(things[other], key)
            for kind, other in (("lion", "rabbit"), ("rabbit", "lion"))
            for key in ("harm", "food")
        }
    lives = {arm: case.life(settings) for arm, settings in worlds.items()}
    arms = {arm: harm(life.late) | {SCORE: language(life).score} for arm, life in lives.items()}
    for arm, settings in ("walkers", RANDOM_WALKERS), ("no learning", {"mind.learning": False}):
        arms[arm] = harm(observe(case.society(settings), case.life().late.ticks))
    if not case.drawn:
        arms["newborns"] = {
            "flee nuts": average([first_step(case, n, "nuts") < 0 for n in range(NEWBORNS)]),
            "approach lions": average([first_step(case, n, "lion") > 0 for n in range(NEWBORNS)]),
        }
    return arms


HALF, SOME = at_most(0.5), at_least(0.1)
EXPERIMENT = Experiment(
    "No meaning is innate.",
    trial,
    [
        *less_harm("over a random walker", ("default", "walkers"), HALF, HALF),
        Figure(
            "harm per food, over no learning", geometric, HARM, ("default", "no learning"), LOWER
        ),
        *(
            figure
            for pair in (("swapped", "default"), ("dealt anew", "default"))
            for figure in (
                Figure(
                    f"harm per food, {pair[0]} over default", geometric, HARM, pair, 0, at_most(1.2)
                ),
                Figure(
                    f"score, {pair[0]} less default", difference, SCORE, pair, 0, at_least(-0.03)
                ),
            )
        ),
        Figure("share of newborns that flee nuts", mean, "flee nuts", ["newborns"], target=SOME),
        Figure("share that approach lions", mean, "approach lions", ["newborns"], target=SOME),
    ],
)
