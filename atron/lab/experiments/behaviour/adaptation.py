"""Dispositions move all life long: with the nights, and when an adult's world turns dangerous.

Weights wander in any world, so a shift is held against that of a copy that is only jolted.
"""

import numpy as np

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure
from atron.lab.experiments.case import Changes, Life
from atron.lab.experiments.minds import log_dispositions, minds_of
from atron.lab.experiments.observation import average
from atron.lab.statistics import difference, ratio
from atron.robot.mind.state import DISPOSITIONS, HOME
from atron.runner.society import Society

LOG_HOME, SAFETY = "log home", "log home, safe villages less unsafe"
SHIFT = "shift of the mean log weights"
DANGER = 3  # times as many harmful things


def nights(case: Case, count: bool) -> dict[str, float]:
    safe, unsafe = (
        average(
            log_dispositions(case.life({"mind.nights": count, "body.shelter": shelter}).end())[
                :, HOME
            ]
        )
        for shelter in (True, False)
    )
    return {LOG_HOME: safe, SAFETY: safe - unsafe}


def shift(life: Life, society: Society) -> dict[str, float]:
    society.skip(life.late.ticks)
    gaps = (log_dispositions(society) - log_dispositions(life.end())).mean(axis=0)
    return {SHIFT: average(np.abs(gaps))} | {
        f"shift of {name}": gap for name, gap in zip(DISPOSITIONS, gaps, strict=True)
    }


def trial(case: Case) -> Arms:
    life, things = case.life(), case.world().things.items()
    more: Changes = {f"things.{name}.count": DANGER * k.count for name, k in things if k.harm}
    jolted = life.middle()
    for mind in minds_of(jolted).values():
        mind.disturb()
    return {
        "nights count": nights(case, True),
        "nights do not": nights(case, False),
        "dangerous": shift(life, life.middle(more)),
        "unchanged": shift(life, jolted),
    }


NIGHTS, WORLDS = ("nights count", "nights do not"), ("dangerous", "unchanged")
EXPERIMENT = Experiment(
    "Nights move `home`, and character shifts when an adult's world turns dangerous.",
    trial,
    [
        Figure("log home, less without nights", difference, LOG_HOME, NIGHTS, HIGHER),
        Figure(SAFETY, np.mean, SAFETY, NIGHTS[:1], HIGHER, neutral=0),
        Figure("that gap, less without nights", difference, SAFETY, NIGHTS, HIGHER),
        Figure("shift in danger, over an unchanged world", ratio, SHIFT, WORLDS, HIGHER),
        *(
            Figure(f"log {name} in danger, less unchanged", difference, f"shift of {name}", WORLDS)
            for name in DISPOSITIONS
        ),
    ],
)
