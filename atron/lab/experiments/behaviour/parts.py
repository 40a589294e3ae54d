"""Each part of the mind against its absence, by the measure that it should serve and by harm."""

from typing import Any, NamedTuple

import numpy as np

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure
from atron.lab.experiments.case import Changes, Life
from atron.lab.experiments.harm import HARM
from atron.lab.experiments.minds import log_dispositions, minds_of
from atron.lab.experiments.speech.words import usage
from atron.lab.experiments.worlds import WITHOUT_W, looks_of
from atron.lab.statistics import difference, geometric
from atron.monitor.measures.lexicon import lexicon_score

FLUENCY, GIFTS = "lexicon score of the first tenth", "gifts"
FIRST_BITES, FIRST_HURTS = "bites in the first fiftieth", "hurts in the first tenth"


class Part(NamedTuple):
    present: Changes
    absent: Changes
    measure: str = HARM
    toward: int = LOWER


def switch(key: str, *aim: Any) -> Part:
    return Part({f"mind.{key}": True}, {f"mind.{key}": False}, *aim)


PARTS = {
    "ART's categories": Part({}, {"mind.vigilance": 0}),
    "the attractor W": Part({}, WITHOUT_W),
    "traces of dread": Part({}, {"mind.dread_time": 1}),
    "trust in cries": switch("trust"),
    "sheltering": switch("sheltering"),
    "dispositions": switch("dispositions"),
    "puzzlement": switch("puzzlement", FLUENCY, HIGHER),
    "hindsight": switch("hindsight", FLUENCY, HIGHER),
    "companionship": switch("companionship", FIRST_HURTS, LOWER),
    "imitation": switch("imitation", FIRST_BITES, HIGHER),
    "extinction": Part({}, {"mind.extinction": 0}, FIRST_BITES, HIGHER),
    "World Image": switch("world_image", GIFTS, HIGHER),
}


def measures(life: Life) -> dict[str, float]:
    """Each count has a half added, as in harm per food."""
    seen, run = life.early, 2 * life.early.ticks
    return {
        HARM: life.late.harm_per_food,
        FLUENCY: lexicon_score(usage(seen, until=0.2), list(looks_of(seen.scenario))),
        GIFTS: len(life.late.gave) + 0.5,
        FIRST_BITES: (seen.gathered["tick"] <= run // 50).sum() + 0.5,
        FIRST_HURTS: (seen.hurt["tick"] <= run // 10).sum() + 0.5,
    }


def clones(case: Case) -> Life:
    """All are born with the adults' mean dispositions, and keep them."""
    society, weights = case.society(), np.exp(log_dispositions(case.life().end())).mean(axis=0)
    for mind in minds_of(society).values():
        mind.freeze_dispositions(weights)
    return Life(society, case.ticks)


def trial(case: Case) -> Arms:
    lives = {"whole": case.life(), "clones": clones(case)}
    arms = {arm: {HARM: life.late.harm_per_food} for arm, life in lives.items()}
    for name, part in PARTS.items():
        for arm, settings in (f"with {name}", part.present), (f"without {name}", part.absent):
            every = measures(case.life(settings))
            arms[arm] = {measure: every[measure] for measure in (HARM, part.measure)}
    return arms


def figures(name: str, part: Part) -> list[Figure]:
    """A score is compared by its difference, and all else by its ratio."""
    by, pair = (
        difference if part.measure == FLUENCY else geometric,
        (f"with {name}", f"without {name}"),
    )
    own = Figure(f"{name}: {part.measure}", by, part.measure, pair, part.toward)
    return (
        [own] if part.measure == HARM else [own, Figure(f"{name}: {HARM}", geometric, HARM, pair)]
    )


EXPERIMENT = Experiment(
    "Each part of the mind earns its place.",
    trial,
    [
        *(figure for name, part in PARTS.items() for figure in figures(name, part)),
        Figure(f"dispositions, over clones: {HARM}", geometric, HARM, ("whole", "clones"), LOWER),
    ],
)
