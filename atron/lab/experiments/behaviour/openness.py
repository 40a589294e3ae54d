"""Minds stay open: at half time a harmful kind turns to food, or a food to harm.

Only robots that the kind has hurt are counted, since dread of the untouched fades by another rule.
A bite may be an accident, so their stance is asked for too.
"""

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure, at_least, at_most
from atron.lab.experiments.case import Changes, Life
from atron.lab.experiments.harm import HARM, HURTS, harm
from atron.lab.experiments.minds import minds_of
from atron.lab.experiments.observation import average, observe
from atron.lab.statistics import difference, geometric

SOON, EATEN = "eat it within a fifth of the run", "eat it within two fifths"
SEEK, SHUN = "seek it then", "shun it within a tenth"
OPEN, CLOSED = {"mind.forgiving": True}, {"mind.forgiving": False}


def best_known(life: Life, events: np.ndarray, seed: int) -> tuple[str, set[int]]:
    """The kind that the most robots have felt, with the seed for a tie, and those robots."""
    kinds = list(life.early.scenario.things)
    felt = [set(events["robot"][events["detail"] == kind].tolist()) for kind in range(len(kinds))]
    most = [kind for kind, robots in enumerate(felt) if len(robots) == max(map(len, felt))]
    chosen = most[seed % len(most)]
    return kinds[chosen], felt[chosen]


def stances(minds: list[int], robots: set[int], stance: int) -> float:
    return average([minds[robot] == stance for robot in robots])


def after_turning(case: Case, life: Life, turns: bool) -> dict[str, float]:
    kind, hurt = best_known(life, life.early.hurt, case.seed)
    changes: Changes = {f"things.{kind}.harm": 0, f"things.{kind}.food": 0.7} if turns else {}
    society = life.middle(changes)
    seen, things = observe(society, 2 * case.ticks // 5), society.scenario.things
    bites = seen.gathered[seen.gathered["detail"] == list(things).index(kind)]
    early = bites[seen.row(bites["tick"]) < seen.ticks // 2]
    now = [mind.stance(things[kind].attributes) for mind in minds_of(society).values()]
    return {
        SOON: average([robot in early["robot"] for robot in hurt]),
        EATEN: average([robot in bites["robot"] for robot in hurt]),
        SEEK: stances(now, hurt, 1),
    }


def after_spoiling(case: Case, life: Life) -> dict[str, float]:
    kind, fed = best_known(life, life.early.gathered, case.seed)
    society = life.middle({f"things.{kind}.harm": 0.7, f"things.{kind}.food": 0})
    society.skip(case.ticks // 10)
    looks = society.scenario.things[kind].attributes
    return {SHUN: stances([mind.stance(looks) for mind in minds_of(society).values()], fed, -1)}


def trial(case: Case) -> Arms:
    life, closed = case.life(OPEN), case.life(CLOSED)
    return {
        "harm turns to food": after_turning(case, life, True),
        "unchanged": after_turning(case, life, False) | harm(life.late),
        "unforgiving": after_turning(case, closed, True) | harm(closed.late),
        "food turns to harm": after_spoiling(case, life),
    }


TURNED, COST = "harm turns to food", ("unchanged", "unforgiving")
MOST, LITTLE = at_least(0.75), at_most(1.1)
EXPERIMENT = Experiment(
    "Minds stay open.",
    trial,
    [
        Figure(f"share that {SOON}", mean, SOON, [TURNED]),
        Figure(f"share that {EATEN}", mean, EATEN, [TURNED], target=MOST, drawn=MOST),
        Figure(
            "share that eat it, less unforgiving",
            difference,
            EATEN,
            (TURNED, "unforgiving"),
            HIGHER,
        ),
        Figure(f"share that {SEEK}", mean, SEEK, [TURNED]),
        Figure(
            "share that seek it, less an unchanged world",
            difference,
            SEEK,
            (TURNED, "unchanged"),
            HIGHER,
        ),
        Figure(
            "unchanged: harm per food, over unforgiving", geometric, HARM, COST, 0, LITTLE, LITTLE
        ),
        Figure("unchanged: hurts, over unforgiving", geometric, HURTS, COST),
        Figure(f"a food turns to harm: share that {SHUN}", mean, SHUN, ["food turns to harm"]),
    ],
)
