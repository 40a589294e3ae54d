"""A newcomer fears the veterans at first, and misleads them, until it learns to follow.

The fear is a setting, and no finding. What follows from it is: whether veterans are misled, whether
the fear ends, and whether it takes hurts to end it.
"""

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure
from atron.lab.experiments.case import UNCHANGED, Changes
from atron.lab.experiments.minds import newborn
from atron.lab.experiments.observation import average, observe
from atron.lab.statistics import difference, ratio
from atron.runner.society import Society

EARLY, LATE = "time in company, first tenth", "time in company, later"
FALSE_CRIES, MISLED = "its words with no thing in sight", "veterans' way from those words"
OTHERS_HURTS, HURTS = "veterans' hurts", "its hurts"
FOLLOWS, TURN, HURTS_BEFORE = (
    "share that come to seek others",
    "ticks until then",
    "hurts until then",
)
BIRTHS, POLLS, AFTER = 3, 10, 6
FEAR, NO_FEAR = {"mind.stranger_fear": 1}, {"mind.stranger_fear": 0}


def childhood(society: Society, name: str, settings: Changes, ticks: int) -> dict[str, list[float]]:
    mind, body = newborn(society, name, settings), society.scenario.body
    society.admit(name, mind)
    company, hurts, cries, drawn_back, seeks, others = [], [], [], [], [], []
    for _ in range(POLLS):
        seen = observe(society, ticks // POLLS, track=True)
        own = seen.names.index(name)
        gaps = np.delete(abs(seen.robots - seen.robots[:, [own]]), own, axis=1)
        company.append(average((gaps <= body.sight).any(axis=1)))
        hurts.append(seen.count(seen.hurt, name))
        others.append(len(seen.hurt) - hurts[-1])
        seeks.append(mind.stance(body.attributes) > 0)
        rows = seen.row(seen.said["tick"][(seen.said["robot"] == own) & ~seen.said["sighted"]])
        cries.append(len(rows))
        rows = rows[rows < seen.ticks - AFTER]
        after = np.delete(
            abs(seen.robots[rows + AFTER] - seen.robots[rows, own, np.newaxis]), own, 1
        )
        drawn_back += (after - gaps[rows])[gaps[rows] <= 1.5 * body.sight].tolist()
    turn = seeks.index(True) + 1 if True in seeks else POLLS
    return {
        EARLY: company[:1],
        LATE: company[POLLS // 2 :],
        FALSE_CRIES: [sum(cries)],
        MISLED: drawn_back,
        HURTS: [sum(hurts)],
        OTHERS_HURTS: [sum(others)],
        FOLLOWS: [True in seeks],
        TURN: [turn * (ticks // POLLS)],
        HURTS_BEFORE: [sum(hurts[:turn])],
    }


def childhoods(
    case: Case, settings: Changes, world: Changes = UNCHANGED, alone: bool = False
) -> dict[str, float]:
    """One childhood holds too few hurts to count on, so each arm has several."""
    lived = []
    for birth in range(BIRTHS):
        society = case.life().middle(world)
        for name in society.scenario.founders if alone else ():
            society.world.remove(name)
        lived.append(childhood(society, f"newborn{birth}", settings, case.ticks // 10))
    return {m: average([value for own in lived for value in own[m]]) for m in lived[0]}


def trial(case: Case) -> Arms:
    harmless = {f"things.{kind}.harm": 0 for kind in case.world().things} | {"sky.lightning": 0}
    return {
        "fearful": childhoods(case, FEAR),
        "unafraid": childhoods(case, NO_FEAR),
        "fearful, nothing hurts": childhoods(case, FEAR, harmless),
        "alone": childhoods(case, NO_FEAR, alone=True),
        "no companionship": childhoods(case, NO_FEAR | {"mind.companionship": False}),
    }


PAIR, SAFE = ("fearful", "unafraid"), ("fearful", "fearful, nothing hurts")
EXPERIMENT = Experiment(
    "A newcomer fears and misleads veterans, and learns by its hurts to follow them.",
    trial,
    [
        Figure(f"{EARLY}, over unafraid", ratio, EARLY, PAIR, LOWER),
        Figure(f"{LATE}, over unafraid", ratio, LATE, PAIR),
        Figure(f"{FALSE_CRIES}, less unafraid", difference, FALSE_CRIES, PAIR),
        Figure(MISLED, mean, MISLED, ["fearful"]),
        Figure(f"{OTHERS_HURTS}, over unafraid", ratio, OTHERS_HURTS, PAIR, HIGHER),
        Figure(f"{HURTS}, over unafraid", ratio, HURTS, PAIR),
        Figure(FOLLOWS, mean, FOLLOWS, ["fearful"]),
        *(Figure(measure, mean, measure, ["fearful"]) for measure in (TURN, HURTS_BEFORE)),
        Figure("come to seek others, less where nothing hurts", difference, FOLLOWS, SAFE, HIGHER),
        Figure("unafraid: hurts, over a newborn alone", ratio, HURTS, ("unafraid", "alone"), LOWER),
        Figure(
            "unafraid: company, over no companionship",
            ratio,
            LATE,
            ("unafraid", "no companionship"),
            HIGHER,
        ),
    ],
)
