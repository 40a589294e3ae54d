"""Identical newborns become lastingly different."""

import itertools
import math
from typing import Any

import numpy as np

from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, mean, ratio
from atron.lab.experiments.watching import skip, society
from atron.monitor.measures.character import TRAITS, Character
from atron.robot.mind import Mind
from atron.robot.mind.dispositions import LEAST, MOST
from atron.runner.society import Society

STRETCHES = 20  # into which a life is cut, to be lived again in another order


def twins(seed: int, settings: dict[str, Any]) -> tuple[Society, list[Mind]]:
    """A society whose newborns are the same to the last bit, their random numbers included."""
    running = society(seed, settings)
    minds = [Mind(seed, running.scenario.mind) for _ in running.scenario.founders]
    for name, mind in zip(running.scenario.founders, minds, strict=True):
        running.admit(name, mind)
    return running, minds


def behaviour(running: Society, ticks: int) -> np.ndarray:
    """[trait, robot] over the next `ticks`."""
    character = Character(running.header())
    for record in running.run(ticks):
        character.add(record)
    traits = character.traits()
    return np.array([[traits[robot][trait] for robot in sorted(traits)] for trait in TRAITS])


def grown_up(seed: int, ticks: int, settings: dict[str, Any]) -> dict[str, float]:
    running, minds = twins(seed, settings)
    skip(running, ticks // 2)
    third, last = behaviour(running, ticks // 4), behaviour(running, ticks // 4)
    with np.errstate(all="ignore"):
        lasting = [np.corrcoef(pair)[0, 1] for pair in zip(third, last, strict=True)]
    weights = np.exp([mind.state["dispositions"] for mind in minds])
    spreads = ((third + last) / 2).std(axis=1, ddof=1)
    return {
        **{f"spread of {trait}": spread for trait, spread in zip(TRAITS, spreads, strict=True)},
        "lasting": float(np.nan_to_num(lasting).mean()),
        "on a clamp": float(np.mean((weights < LEAST * 1.01) | (weights > MOST * 0.99))),
    }


def relived(seed: int, ticks: int) -> Trial:
    """How far a twin ends from a robot whose percepts it gets, in their order or backward."""
    running, (original, *_) = twins(seed, {})
    life = [
        [
            running.world.senses["r1"].read()
            for record in running.run(ticks // STRETCHES)
            if "r1" in record["woke"]
        ]
        for _ in range(STRETCHES)
    ]
    arms = {}
    for arm, stretches in ("same order", life), ("another order", life[::-1]):
        twin = Mind(seed)
        for percept in itertools.chain(*stretches):
            twin.step(percept)
        gaps = twin.state["dispositions"] - original.state["dispositions"]
        arms[arm] = {"distance of log weights": float(np.abs(gaps).mean())}
    return arms


def trial(seed: int, ticks: int) -> Trial:
    arms = {growth: grown_up(seed, ticks, {"mind.growth": growth}) for growth in ("product", "sum")}
    return arms | dict(relived(seed, max(ticks // 4, STRETCHES)))


def spread_ratio(*columns: np.ndarray) -> float:
    """The geometric mean, over the traits, of each one's spread over the control's."""
    ratios = [ratio(*columns[first : first + 2]) for first in range(0, len(columns), 2)]
    return float(math.prod(ratios) ** (1 / len(ratios)))


SPREADS = [f"spread of {trait}" for trait in TRAITS]
ARMS = ["product", "sum"]
EXPERIMENT = Experiment(
    "Identical newborns become lastingly different.",
    trial,
    [
        Figure("spread of behaviour, over sum", spread_ratio, SPREADS, ARMS, least=2, no_effect=1),
        *(Figure(f"{spread}, over sum", ratio, spread, ARMS) for spread in SPREADS),
        Figure("correlation of third and last quarter", mean, "lasting", ["product"], least=0.7),
        Figure("share of weights on a clamp", mean, "on a clamp", ["product"], most=0.2),
        compare(
            "change of log weights by another order",
            "distance of log weights",
            "another order",
            "same order",
            toward=1,
            by=difference,
        ),
    ],
)
