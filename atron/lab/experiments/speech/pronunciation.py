"""Pronunciations draw together bit by bit. Two unrelated words that differ do so by 2.58 bits."""

from collections import defaultdict

from numpy import mean

from atron.lab.experiments import LOWER, Arms, Case, Experiment, Figure, at_most
from atron.lab.experiments.observation import Observation, average
from atron.lab.experiments.speech.words import bits_apart
from atron.lab.experiments.worlds import CONTRAST
from atron.lab.statistics import difference

CHANGE, EACH_ONCE = "bits in a change of word", "bits in a robot's first change"
FIRST, LATER, TREND = "bits in first disagreements", "bits in later ones", "later less first"
FIRST_FEW = 5  # disagreements about each kind


def distances(seen: Observation) -> dict[str, float]:
    """A word that flickers in one bit makes many small changes, so first changes count apart."""
    own: dict[tuple[str, str], int] = {}
    latest: dict[str, tuple[str, int]] = {}
    changes, disagreements = defaultdict(list), defaultdict(list)
    for _, robot, kind, word in seen.namings:
        if bits := bits_apart(word, own.get((robot, kind), word)):
            changes[robot, kind].append(bits)
        speaker, before = latest.get(kind, (robot, word))
        if speaker != robot and before != word:
            disagreements[kind].append(bits_apart(word, before))
        own[robot, kind], latest[kind] = word, (robot, word)
    lasting = [bits for bits in disagreements.values() if len(bits) > FIRST_FEW]
    first = average([average(bits[:FIRST_FEW]) for bits in lasting])
    later = average([average(bits[FIRST_FEW:]) for bits in lasting])
    return {
        CHANGE: average([bits for some in changes.values() for bits in some]),
        EACH_ONCE: average([some[0] for some in changes.values()]),
        FIRST: first,
        LATER: later,
        TREND: later - first,
    }


def trial(case: Case) -> Arms:
    arms = {"default": {}, "contrast": CONTRAST, "scrambled": {"channel": "scrambled"}}
    return {arm: distances(case.life(settings).early) for arm, settings in arms.items()}


PAIR = "default", "contrast"
EXPERIMENT = Experiment(
    "Pronunciations draw together.",
    trial,
    [
        Figure(CHANGE, mean, CHANGE, ["default"], target=at_most(1.5)),
        Figure(f"{CHANGE}, less contrast", difference, CHANGE, PAIR, LOWER),
        Figure(EACH_ONCE, mean, EACH_ONCE, ["default"]),
        Figure(f"{EACH_ONCE}, less contrast", difference, EACH_ONCE, PAIR, LOWER),
        Figure("bits in a disagreement, later less first", mean, TREND, PAIR[:1], LOWER, neutral=0),
        Figure("trend in those bits, less contrast", difference, TREND, PAIR, LOWER),
        Figure(
            "trend in those bits, less scrambled",
            difference,
            TREND,
            ("default", "scrambled"),
            LOWER,
        ),
    ],
)
