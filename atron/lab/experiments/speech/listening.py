"""Each of the 32 words is played to a copy of each mind, from four sides.

A word's pull is how much more of its step the robot takes toward the speaker than in silence.
Any sound may draw a robot, so the score is the pull of words for food less that of words for harm.
"""

from collections.abc import Iterable

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure, Target
from atron.lab.experiments.minds import Probe, minds_of
from atron.lab.experiments.observation import along, average
from atron.lab.experiments.speech.words import bits_apart, language
from atron.lab.statistics import difference
from atron.protocol.senses import WORDS
from atron.robot.mind import Mind

SIDES = np.array([1, 1j, -1, -1j])
SCORE, ANY = "listening score", "size of any word's pull"
GROUPS = "food", "one bit from food", "far from all", "one bit from harm", "harm"


def pulls(minds: Iterable[Mind], distance: float) -> np.ndarray:
    """[robot, word]"""
    table = []
    for probe in map(Probe, minds):
        steps = [[probe.show(voices=[(w, distance * s)]) for s in SIDES] for w in range(WORDS)]
        table.append(along(np.array(steps) - probe.show(), SIDES).mean(axis=1))
    return np.array(table).reshape(-1, WORDS)


def groups(food: set[int], harm: set[int]) -> list[list[int]]:
    """The words of each of GROUPS. A word that serves both food and harm is in both."""
    unused = [word for word in range(WORDS) if word not in food | harm]
    by_food, by_harm = (
        {word for word in unused if any(bits_apart(word, own) == 1 for own in used)}
        for used in (food, harm)
    )
    far = set(unused) - by_food - by_harm
    return [list(words) for words in (food, by_food - by_harm, far, by_harm - by_food, harm)]


def trial(case: Case) -> Arms:
    life, world = case.life(), case.world()
    common = language(life).common.items()
    food, harm = (
        {word for kind, word in common if bool(world.things[kind].harm) == harmful}
        for harmful in (False, True)
    )
    societies = {
        "adults": life.end(),
        "deaf": life.end({"mind.deaf": True}),
        "raised on noise": case.life({"channel": "scrambled"}).end(),
        "newborns": case.society(),
    }
    arms = {}
    for arm, society in societies.items():
        table = pulls(minds_of(society).values(), 0.8 * world.body.sight)
        by_group = [average(table[:, words]) for words in groups(food, harm)]
        arms[arm] = {SCORE: by_group[0] - by_group[-1], ANY: average(abs(table))}
        arms[arm] |= {f"pull: {name}": pull for name, pull in zip(GROUPS, by_group, strict=True)}
    return arms


NONE = Target(0, 0)
EXPERIMENT = Experiment(
    "What a robot hears changes what it does, by which word it is.",
    trial,
    [
        Figure(SCORE, mean, SCORE, ["adults"], HIGHER, neutral=0),
        *(
            Figure(f"{SCORE}, less {arm}", difference, SCORE, ("adults", arm), HIGHER)
            for arm in ("raised on noise", "newborns")
        ),
        Figure(f"{SCORE}, deaf", mean, SCORE, ["deaf"], target=NONE, drawn=NONE),
        Figure(f"{ANY}, deaf", mean, ANY, ["deaf"], target=NONE, drawn=NONE),
        *(Figure(f"pull of words: {name}", mean, f"pull: {name}", ["adults"]) for name in GROUPS),
    ],
)
