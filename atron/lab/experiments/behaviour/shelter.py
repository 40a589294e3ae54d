"""Robots learn to run for shelter.

Things keep away from villages, so to run straight from one is often to run home. The sideways way
leaves that part of the step out, and the world without shelter has the same geometry.
"""

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure
from atron.lab.experiments.case import Changes
from atron.lab.experiments.harm import harm, less_harm
from atron.lab.experiments.observation import Observation, along, average, observe
from atron.lab.statistics import difference

WAY, SIDEWAYS = "way made toward a village when alarmed", "sideways way"
GROWTH, SIDEWAYS_GROWTH = "growth of the way", "growth of the sideways way"
AFTER = 10  # ticks


def homing(seen: Observation) -> tuple[float, float]:
    """An alarm is the tick at which a harmful thing comes within sight, outside the villages."""
    now, later = slice(1, -AFTER), slice(1 + AFTER, None)
    alarmed = seen.threatened[now] & ~seen.threatened[: -AFTER - 1] & (seen.village[now] < 0)
    step = (seen.robots[later] - seen.robots[now])[alarmed]
    home, across = seen.homeward[now][alarmed], 1j * seen.threat[now][alarmed]
    sideways = along(step, across) * np.sign(along(home, across))
    return average(along(step, home)), average(sideways)


def growth(case: Case, settings: Changes) -> dict[str, float]:
    life = case.life(settings)
    young = homing(observe(case.society(settings), case.ticks // 25, track=True))
    old = homing(observe(life.end(), case.ticks // 5, track=True))
    measures = WAY, SIDEWAYS, GROWTH, SIDEWAYS_GROWTH
    return dict(zip(measures, [*old, *np.subtract(old, young)], strict=True)) | harm(life.late)


def trial(case: Case) -> Arms:
    return {
        "default": growth(case, {"mind.sheltering": True}),
        "no protection": growth(case, {"mind.sheltering": True, "body.shelter": False}),
        "no sheltering": growth(case, {"mind.sheltering": False}),
    }


WORLDS, MINDS = ("default", "no protection"), ("default", "no sheltering")
EXPERIMENT = Experiment(
    "Robots learn to run for shelter, where villages protect.",
    trial,
    [
        Figure(WAY, mean, WAY, ["default"]),
        Figure(
            "growth of that way from newborn to adult", mean, GROWTH, ["default"], HIGHER, neutral=0
        ),
        Figure("growth where villages protect nobody", mean, GROWTH, ["no protection"]),
        Figure("growth, less no protection", difference, GROWTH, WORLDS, HIGHER),
        Figure("growth, less no sheltering", difference, GROWTH, MINDS, HIGHER),
        Figure("sideways growth, less no protection", difference, SIDEWAYS_GROWTH, WORLDS, HIGHER),
        *less_harm("over no sheltering", MINDS),
    ],
)
