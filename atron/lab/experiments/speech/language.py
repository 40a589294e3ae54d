"""A shared word for each thing."""

import random
from typing import Any

import numpy as np

from atron.core_world.scenario import WorldScenario
from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, median
from atron.lab.experiments.watching import outcome, society
from atron.protocol.senses import ATTRIBUTES

SCORE = "lexicon score"


def dealt(seed: int, count: int) -> list[str]:
    """Different random looks for `count` kinds, none of them a robot's."""
    looks = [
        "".join(letter for bit, letter in enumerate(ATTRIBUTES) if number >> bit & 1)
        for number in range(1, 2 ** len(ATTRIBUTES))
    ]
    looks.remove(WorldScenario().body.attributes)
    return random.Random(seed).sample(looks, count)


def world_of(count: int, seed: int) -> dict[str, Any]:
    """Settings for `count` kinds, food and harm in turn, two or more of each."""
    kinds = {
        f"kind{number}": {
            "attributes": looks,
            "count": max(2, round(13 / count)),
            "harm" if number % 2 else "food": 0.7,
        }
        for number, looks in enumerate(dealt(seed, count))
    }
    return {"things": kinds}


def trial(seed: int, ticks: int) -> Trial:
    arms: dict[str, dict[str, Any]] = {
        "default": {},
        "hebb": {"mind.speech": "hebb"},
        "scrambled": {"channel": "scrambled"},
        "2 robots": {"robots": 2},
        "32 robots": {"robots": 32},
        "3 kinds": world_of(3, seed),
        "12 kinds": world_of(12, seed),
    }
    return {arm: outcome(society(seed, settings), ticks) for arm, settings in arms.items()}


def share_of_good_seeds(scores: np.ndarray) -> float:
    return float(np.mean(scores >= 0.8))


EXPERIMENT = Experiment(
    "Robots come to share a word for each thing.",
    trial,
    [
        compare("score, less that of hebb", SCORE, "default", "hebb", toward=1, by=difference),
        compare("score, less scrambled", SCORE, "default", "scrambled", toward=1, by=difference),
        Figure("median score", median, SCORE, ["default"], least=0.95),
        Figure("median distinct words", median, "distinct words", ["default"], least=6),
        Figure("share of seeds at 0.80", share_of_good_seeds, SCORE, ["default"], least=0.9),
        Figure("median score, 2 robots", median, SCORE, ["2 robots"], least=0.9),
        Figure("median score, 32 robots", median, SCORE, ["32 robots"], least=0.85),
        Figure("median score, 3 kinds", median, SCORE, ["3 kinds"]),
        Figure("median score, 12 kinds", median, SCORE, ["12 kinds"]),
        Figure("median distinct words, hebb", median, "distinct words", ["hebb"]),
    ],
)
