"""A misheard word is still understood."""

from numpy import mean, median

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure, at_least
from atron.lab.experiments.case import Life
from atron.lab.experiments.harm import HARM
from atron.lab.experiments.minds import minds_of
from atron.lab.experiments.observation import average
from atron.lab.experiments.speech.words import AGREEMENT, SCORE, bits_apart, language
from atron.lab.experiments.worlds import CONTRAST
from atron.lab.statistics import difference, geometric
from atron.protocol.senses import WORDS

EXACT, FLIPPED, MISTAKEN = "understood", "understood, one bit flipped", "mistaken, one bit flipped"
NOISE = {"body.mishearing": 0.1}


def decoding(life: Life) -> dict[str, float]:
    """What each robot takes the society's words to mean. A kind with no word is not understood."""
    spoken = language(life)
    exact, flipped, mistaken = [], [], []
    for mind in minds_of(life.end()).values():
        meanings = [mind.meaning_of(word) for word in range(WORDS)]
        for kind, looks in spoken.looks.items():
            word = spoken.common.get(kind)
            near: list[str | None] = [None]
            if word is not None:
                near = [meant for w, meant in enumerate(meanings) if bits_apart(w, word) == 1]
            exact.append(word is not None and meanings[word] == looks)
            flipped.append(near.count(looks) / len(near))
            mistaken.append(1 - flipped[-1] - near.count(None) / len(near))
    return {EXACT: average(exact), FLIPPED: average(flipped), MISTAKEN: average(mistaken)}


def trial(case: Case) -> Arms:
    arms = {"default": {}, "contrast": CONTRAST, "noise": NOISE}
    arms["noise, contrast"] = {**NOISE, **CONTRAST}
    lives = {arm: case.life(settings) for arm, settings in arms.items()}
    return {
        arm: decoding(life)
        | {AGREEMENT: language(life).agreement, SCORE: language(life).score}
        | {HARM: life.late.harm_per_food}
        for arm, life in lives.items()
    }


CLEAR, NOISY = ("default", "contrast"), ("noise", "noise, contrast")
EXPERIMENT = Experiment(
    "A misheard word is still understood.",
    trial,
    [
        Figure("understood as it was said", mean, EXACT, ["default"]),
        Figure(FLIPPED, mean, FLIPPED, ["default"], target=at_least(0.65)),
        Figure(f"{FLIPPED}, less contrast", difference, FLIPPED, CLEAR, HIGHER),
        Figure(f"{MISTAKEN}, less contrast", difference, MISTAKEN, CLEAR),
        Figure("median agreement in noise", median, AGREEMENT, ["noise"], target=at_least(0.9)),
        Figure("agreement in noise, less contrast", difference, AGREEMENT, NOISY),
        Figure("median lexicon score in noise", median, SCORE, ["noise"]),
        Figure("harm per food in noise, over contrast", geometric, HARM, NOISY, LOWER),
        Figure("harm per food in noise, over none", geometric, HARM, ("noise", "default")),
    ],
)
