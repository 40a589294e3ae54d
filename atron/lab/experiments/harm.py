"""Harm per food, the measure that most experiments on behaviour share."""

from typing import Any

import numpy as np

from atron.lab.experiments.design import LOWER, Figure, Target
from atron.lab.experiments.observation import Observation, harm_per_food
from atron.lab.statistics import geometric

HARM, HURTS, BITES, ERROR = "harm per food", "hurts", "bites", "standard error of log harm"
BLOCKS = 10  # Hurts and bites come in bursts, so their noise is taken from stretches of time.


def harm(seen: Observation) -> dict[str, float]:
    """The counts have the same half added as the ratio has. The error is the jackknife's."""
    hurts, bites = (
        np.bincount(seen.row(events["tick"]) * BLOCKS // seen.ticks, minlength=BLOCKS)
        for events in (seen.hurt, seen.gathered)
    )
    one_left_out = np.log(harm_per_food(hurts.sum() - hurts, bites.sum() - bites))
    return {
        HARM: seen.harm_per_food,
        HURTS: hurts.sum() + 0.5,
        BITES: bites.sum() + 0.5,
        ERROR: float(np.sqrt((BLOCKS - 1) * one_left_out.var())),
    }


def less_harm(
    label: str,
    arms: tuple[str, str],
    target: Target | None = None,
    drawn: Target | None = None,
) -> list[Figure]:
    """The claim, and its two parts: a ratio falls as well with more food as with fewer hurts."""
    return [
        Figure(f"harm per food, {label}", geometric, HARM, arms, LOWER, target, drawn),
        Figure(f"hurts, {label}", geometric, HURTS, arms),
        Figure(f"bites, {label}", geometric, BITES, arms),
    ]


def share_clearly_worse(
    treated: np.ndarray, control: np.ndarray, *errors: np.ndarray, axis: int
) -> Any:
    """The share of pairs with more harm by over two standard errors. Chance gives about 0.03."""
    return (np.log(treated / control) > 2 * np.hypot(*errors)).mean(axis)
