"""A kind that nobody has seen gets a name that others understand.

Robots that had one word for all new things would agree as well, and so would robots that gave each
the word of the nearest old kind. Neither would be understood.
"""

import random
from itertools import combinations, permutations

from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure, at_least
from atron.lab.experiments.case import Life
from atron.lab.experiments.minds import Probe, minds_of
from atron.lab.experiments.observation import average
from atron.lab.experiments.speech.words import language
from atron.lab.experiments.worlds import CONTRAST, unseen_looks
from atron.lab.statistics import difference

SAME, BY_CHANCE = "two robots coin the same word", "the same word for different looks"
TAKEN, UNDERSTOOD = "the word is an old kind's", "understood by one that has seen it too"
SAMPLE = 16  # of the unseen looks
AT = 5 + 0j


def coinage(life: Life, seed: int) -> dict[str, float]:
    minds = list(minds_of(life.end()).values())
    unseen = unseen_looks(life.late.scenario)
    new = random.Random(seed).sample(unseen, min(SAMPLE, len(unseen)))
    coined = [{looks: mind.word_for(looks) for looks in new} for mind in minds]
    understood = []
    for hearer, probe in enumerate(map(Probe, minds)):
        for looks in new:
            probe.show(things=[(looks, AT)])
            heard = [words[looks] for speaker, words in enumerate(coined) if speaker != hearer]
            understood += [probe.mind.meaning_of(word) == looks for word in heard]
    pairs, old = list(combinations(coined, 2)), language(life).common.values()
    return {
        SAME: average([one[looks] == other[looks] for one, other in pairs for looks in new]),
        BY_CHANCE: average(
            [one[a] == other[b] for one, other in pairs for a, b in permutations(new, 2)]
        ),
        TAKEN: average([word in old for words in coined for word in words.values()]),
        UNDERSTOOD: average(understood),
    }


def trial(case: Case) -> Arms:
    arms = {"default": {}, "contrast": CONTRAST, "muted": {"channel": "muted"}}
    return {arm: coinage(case.life(settings), case.seed) for arm, settings in arms.items()}


PAIR = "default", "contrast"
EXPERIMENT = Experiment(
    "A kind that nobody has seen gets a name that others understand.",
    trial,
    [
        Figure(SAME, mean, SAME, ["default"], target=at_least(0.6)),
        Figure("same word, less contrast", difference, SAME, PAIR, HIGHER),
        Figure("same word, less muted", difference, SAME, ("default", "muted"), HIGHER),
        Figure(
            "same word, less that for different looks",
            difference,
            (SAME, BY_CHANCE),
            PAIR[:1],
            HIGHER,
        ),
        Figure(TAKEN, mean, TAKEN, ["default"]),
        Figure(UNDERSTOOD, mean, UNDERSTOOD, ["default"]),
        Figure("understood, less contrast", difference, UNDERSTOOD, PAIR, HIGHER),
    ],
)
