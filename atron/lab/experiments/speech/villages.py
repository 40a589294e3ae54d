"""Dialects, from isolation to free passage.

Two villages grow up apart. At half time a second ford opens, at some distance from the straight
way between them, or the river and trees go. Robots move house, so a robot's village is the one
that it was nearer to in the last part of the run.
"""

import math
from itertools import combinations

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure, at_least, at_most
from atron.lab.experiments.case import Changes, Life
from atron.lab.experiments.observation import Observation, average, observe
from atron.lab.experiments.speech.words import AGREEMENT, Language
from atron.lab.statistics import difference, ratio

CONTACT, DIALECT = "contact", "agreement within, less between"
STAY, MIX, MERGE, BORROWED = "stay", "mix", "merge", "words from the weaker dialect"
OPEN_FIELD: Changes = {"river.path": [], "trees.patches": []}
DETOURS = 60, 45, 30, 0
DISTINCT, ONE = (
    0.5,
    0.9,
)  # dialects stay from the first DIALECT, and merge from the second agreement


def dialects(before: Observation, seen: Observation) -> dict[str, float]:
    """Contact is the share of time in which two robots born apart are in sight of each other."""
    spoken, world = Language(before, seen), seen.scenario
    born = np.arange(len(seen.names)) // 2 % 2  # Newborns come two at a time to each village.
    middle = average([village.at[0] for village in world.villages.values()])
    east = (seen.robots[-seen.ticks // 5 :].real > middle).mean(axis=0) > 0.5
    alike: dict[bool, list[bool]] = {True: [], False: []}
    for (one, own), (other, theirs) in combinations(enumerate(spoken.table.values()), 2):
        same = [kind in own and own[kind] == theirs.get(kind) for kind in spoken.looks]
        alike[bool(east[one] == east[other])] += same
    dialect = average(alike[True]) - average(alike[False] or alike[True])
    merged = spoken.agreement >= ONE
    return {
        CONTACT: average(seen.gaps[:, born[:, np.newaxis] != born] <= world.body.sight),
        AGREEMENT: spoken.agreement,
        DIALECT: dialect,
        STAY: dialect >= DISTINCT,
        MIX: dialect < DISTINCT and not merged,
        MERGE: merged,
        BORROWED: borrowed(Language(before), spoken, born) if merged else math.nan,
    }


def borrowed(apart: Language, merged: Language, born: np.ndarray) -> float:
    """0 if one village's words won, and 0.5 if each village gave as many as the other."""
    kept = [
        average([own.get(kind) == word for kind, word in merged.common.items()])
        for own in apart.table.values()
    ]
    gifts = [average(np.array(kept)[born == village]) for village in (0, 1)]
    return min(gifts) / sum(gifts) if sum(gifts) else math.nan


def trial(case: Case) -> Arms:
    case = case.elsewhere("two-villages")
    world = case.world()
    (far,), (x, y) = world.river.crossings, (60, world.villages["west"].at[1])
    lives: dict[str, tuple[Life, Changes]] = {"divided": (case.life(), {})}
    for detour in DETOURS:
        fords = [far.model_dump(), {"at": (x, y + detour), "radius": 9}]
        lives[f"ford {detour} away"] = case.life(), {"river.crossings": fords}
    lives["open field"] = case.life(), OPEN_FIELD
    lives["never divided"] = case.life(OPEN_FIELD), {}
    return {
        arm: dialects(life.early, observe(life.middle(change), case.ticks // 2, track=True))
        for arm, (life, change) in lives.items()
    }


PAIR = "divided", "never divided"
CURVE = "divided", *(f"ford {detour} away" for detour in DETOURS), "open field"
EXPERIMENT = Experiment(
    "Dialects form where contact is cut. This reports how much contact they survive.",
    trial,
    [
        Figure("contact, over never divided", ratio, CONTACT, PAIR, LOWER, at_most(0.5)),
        Figure(DIALECT, mean, DIALECT, ["divided"], target=at_least(0.3)),
        Figure("that gap, less never divided", difference, DIALECT, PAIR, HIGHER),
        *(
            Figure(f"{arm}: {label}", mean, measure, [arm])
            for arm in CURVE
            for measure, label in (
                (CONTACT, "contact"),
                (STAY, "dialects stay"),
                (MERGE, "they merge"),
            )
        ),
        Figure(f"open field: {BORROWED}", mean, BORROWED, ["open field"]),
    ],
    in_drawn_worlds=False,
)
