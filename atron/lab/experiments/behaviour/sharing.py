"""Giving is possible and never forced: does a robot leave its load where it found shelter?

A robot's own village is the one in which it spends the most time. It finds shelter if it enters a
village soon after a harmful thing was within sight.
"""

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure
from atron.lab.experiments.observation import Observation, average, observe
from atron.lab.experiments.worlds import RANDOM_WALKERS
from atron.lab.statistics import difference

GIFTS, ABROAD = "gifts per 1,000 ticks", "share of gifts at another village"
REFUGES = "times sheltered in another village"
THANKS, CALM = "share of those with a gift", "share of calm visits with a gift"
AGAIN = "share of meals near a recent one"
BEFORE, AFTER = 30, 60  # ticks before entering in which it was threatened, and after it for a gift
NEAR, MEALS, SAME_MEAL = 10.0, 4, 50


def habits(seen: Observation) -> dict[str, float]:
    abroad, again, visits = [], [], []
    for robot, villages in enumerate(seen.village.T):
        own = np.bincount(villages + 1, minlength=2)[1:].argmax()
        gifts = seen.gave[seen.gave["robot"] == robot]
        abroad += (gifts["detail"] != own).tolist()
        inside, given = (
            (villages >= 0) & (villages != own),
            seen.row(gifts["tick"][gifts["detail"] != own]),
        )
        for row in (inside[1:] & ~inside[:-1]).nonzero()[0] + 1:
            fled = seen.threatened[max(row - BEFORE, 0) : row, robot].any()
            visits.append((fled, ((row <= given) & (given < row + AFTER)).any()))
        bites = seen.row(seen.gathered["tick"][seen.gathered["robot"] == robot])
        meals = seen.robots[bites[np.diff(bites, prepend=-SAME_MEAL - 1) > SAME_MEAL], robot]
        again += [
            (abs(meals[max(n - MEALS, 0) : n] - at) < NEAR).any() for n, at in enumerate(meals)
        ]
    return {
        GIFTS: 1000 * len(seen.gave) / seen.ticks,
        ABROAD: average(abroad),
        REFUGES: len([fled for fled, _ in visits if fled]),
        THANKS: average([gave for fled, gave in visits if fled]),
        CALM: average([gave for fled, gave in visits if not fled]),
        AGAIN: average(again),
    }


def trial(case: Case) -> Arms:
    societies = {
        "robots": case.life({"mind.leaving_loads": True}).middle(),
        "no leaving of loads": case.life({"mind.leaving_loads": False}).middle(),
        "random walkers": case.society(RANDOM_WALKERS),
    }
    return {
        arm: habits(observe(own, case.ticks // 2, track=True)) for arm, own in societies.items()
    }


RULE, WALKERS = ("robots", "no leaving of loads"), ("robots", "random walkers")
EXPERIMENT = Experiment(
    "A robot may leave its load in the village that gave it shelter.",
    trial,
    [
        Figure(REFUGES, mean, REFUGES, ["robots"]),
        Figure(THANKS, mean, THANKS, ["robots"]),
        Figure("gifts in shelter, less no leaving of loads", difference, THANKS, RULE, HIGHER),
        Figure(
            "gifts in shelter, less calm visits", difference, (THANKS, CALM), ["robots"], HIGHER
        ),
        *(
            figure
            for measure in (GIFTS, ABROAD, AGAIN)
            for figure in (
                Figure(measure, mean, measure, ["robots"]),
                Figure(f"{measure}, less a random walker's", difference, measure, WALKERS),
            )
        ),
    ],
)
