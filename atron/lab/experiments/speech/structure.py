"""Like things get like words.

Any random matrix gives like looks like words, and so does a language that merges them. So a
newborn's babble and the lexicon score stand beside the claim.
"""

import random

from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure, at_least
from atron.lab.experiments.minds import minds_of
from atron.lab.experiments.observation import average
from atron.lab.experiments.speech.words import SCORE, language, similarity
from atron.lab.experiments.worlds import CONTRAST, random_kinds
from atron.lab.statistics import difference

STRUCTURE, SHUFFLES = "structure", 20


def arms_in(case: Case, suffix: str) -> dict[str, dict[str, float]]:
    own, table = language(case.life()), language(case.life(CONTRAST))
    shuffle, words = random.Random(case.seed).sample, list(own.common.values())
    shuffled = [
        dict(zip(own.common, shuffle(words, len(words)), strict=True)) for _ in range(SHUFFLES)
    ]
    babble = [
        {kind: mind.word_for(looks) for kind, looks in own.looks.items()}
        for mind in minds_of(case.society()).values()
    ]
    arms = {
        "default": {STRUCTURE: similarity(own.looks, own.common), SCORE: own.score},
        "contrast": {STRUCTURE: similarity(own.looks, table.common), SCORE: table.score},
        "shuffled words": {STRUCTURE: average([similarity(own.looks, w) for w in shuffled])},
        "babble": {STRUCTURE: average([similarity(own.looks, w) for w in babble])},
    }
    return {arm + suffix: measures for arm, measures in arms.items()}


def trial(case: Case) -> Arms:
    if case.drawn:
        return arms_in(case, "")
    many = case.elsewhere(case.scenario, random_kinds(case.seed, 8 + case.seed % 5))
    return arms_in(case, "") | arms_in(many, MANY)


def figures(suffix: str, least: float) -> list[Figure]:
    own = f"default{suffix}"
    return [
        Figure(f"structure{suffix}", mean, STRUCTURE, [own], target=at_least(least)),
        *(
            Figure(
                f"structure{suffix}, less {arm}", difference, STRUCTURE, (own, arm + suffix), way
            )
            for arm, way in (("contrast", HIGHER), ("shuffled words", HIGHER), ("babble", 0))
        ),
        Figure(f"lexicon score{suffix}", mean, SCORE, [own]),
    ]


MANY = ", 8 to 12 kinds"
EXPERIMENT = Experiment("Like things get like words.", trial, figures("", 0.6) + figures(MANY, 0.5))
