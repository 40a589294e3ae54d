"""Robots come to share a word for each thing."""

from numpy import mean, median

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure, at_least
from atron.lab.experiments.case import Changes
from atron.lab.experiments.harm import HARM
from atron.lab.experiments.speech.words import AGREEMENT, SCORE, WORDS, language
from atron.lab.experiments.worlds import CONTRAST, random_kinds
from atron.lab.statistics import difference, geometric


def trial(case: Case) -> Arms:
    arms: dict[str, Changes] = {
        "default": {},
        "contrast": CONTRAST,
        "hebb": {"mind.speech": "hebb"},
        "scrambled": {"channel": "scrambled"},
    }
    if not case.drawn:
        arms |= {f"{robots} robots": {"robots": robots} for robots in (2, 32)}
        arms |= {f"{kinds} kinds": random_kinds(case.seed, kinds) for kinds in (3, 12)}
    lives = {arm: case.life(settings) for arm, settings in arms.items()}
    return {
        arm: language(life).measures() | {HARM: life.late.harm_per_food}
        for arm, life in lives.items()
    }


TARGETS = {AGREEMENT: at_least(0.95), SCORE: at_least(0.98), WORDS: at_least(6)}
SIZES = {"default": "", "2 robots": ", 2 robots", "32 robots": ", 32 robots"}
EXPERIMENT = Experiment(
    "Robots come to share a word for each thing.",
    trial,
    [
        *(
            Figure(f"median {measure}{size}", median, measure, [arm], target=target)
            for arm, size in SIZES.items()
            for measure, target in TARGETS.items()
        ),
        Figure(
            "agreement, less scrambled", difference, AGREEMENT, ("default", "scrambled"), HIGHER
        ),
        *(
            Figure(f"lexicon score, less {arm}", difference, SCORE, ("default", arm), HIGHER)
            for arm in ("scrambled", "hebb")
        ),
        *(
            Figure(f"{m}, less contrast", difference, m, ("default", "contrast"), drawn=at_least(0))
            for m in (AGREEMENT, SCORE)
        ),
        *(
            Figure(f"median lexicon score, {arm}", median, SCORE, [arm])
            for arm in ("3 kinds", "12 kinds")
        ),
        Figure("agreement, hebb", mean, AGREEMENT, ["hebb"]),
        Figure("median distinct words, hebb", median, WORDS, ["hebb"]),
        *(
            Figure(f"harm per food, over {arm}", geometric, HARM, ("default", arm))
            for arm in ("contrast", "hebb")
        ),
    ],
)
