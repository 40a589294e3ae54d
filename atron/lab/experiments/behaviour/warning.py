"""Alarms protect. One fluent society goes on from half time with some of its words held back."""

import numpy as np

from atron.lab.experiments.case import Case
from atron.lab.experiments.design import HIGHER, Arms, Experiment, Figure, at_most
from atron.lab.experiments.harm import ERROR, HARM, harm, less_harm, share_clearly_worse
from atron.lab.experiments.observation import Observation, average, observe
from atron.lab.statistics import difference, geometric, share_higher

FLIGHT = "flight from a cry"
NEAR = 1.5  # ranges of sight; a cry this near is about a danger to the bystander too
AFTER = 6  # ticks


def flight(seen: Observation) -> float:
    """How far bystanders who can see no danger draw back from a robot that cries in sight of it."""
    cries = seen.said[seen.said["danger"] & (seen.row(seen.said["tick"]) < seen.ticks - AFTER)]
    rows = seen.row(cries["tick"])
    at = seen.robots[rows, cries["robot"], np.newaxis]
    before, after = (abs(seen.robots[rows + lapse] - at) for lapse in (0, AFTER))
    bystander = (before > 0) & (before < NEAR * seen.scenario.body.sight)
    unaware = ~(seen.threatened[rows] | seen.threatened[rows + AFTER])
    return average((after - before)[bystander & unaware])


def trial(case: Case) -> Arms:
    life = case.life()
    arms = {"open": harm(life.late)}
    for channel in "no-alarms", "alarms-only", "muted":
        arms[channel] = harm(observe(life.middle({"channel": channel}), life.late.ticks))
    for channel in PAIR:
        seen = observe(life.middle({"channel": channel}), case.ticks // 10, track=True)
        arms[channel][FLIGHT] = flight(seen)
    return arms


PAIR, RARE = ("open", "no-alarms"), at_most(0.05)
EXPERIMENT = Experiment(
    "Alarms protect, and are never harmful.",
    trial,
    [
        *less_harm("over no alarms", PAIR, at_most(0.7), at_most(0.85)),
        Figure("share of runs worse with alarms", share_higher, HARM, PAIR),
        Figure("share clearly worse", share_clearly_worse, (HARM, ERROR), PAIR, 0, RARE, RARE),
        Figure("flight from a cry, less no alarms", difference, FLIGHT, PAIR, HIGHER),
        Figure("harm per food, alarms alone over muted", geometric, HARM, ("alarms-only", "muted")),
        Figure("harm per food, over no food calls", geometric, HARM, ("open", "alarms-only")),
    ],
)
