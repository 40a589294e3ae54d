"""Hearing each other lowers harm per food, whatever the words are about."""

from atron.lab.experiments.case import Case
from atron.lab.experiments.design import LOWER, Arms, Experiment, Figure, at_most
from atron.lab.experiments.harm import HARM, harm, less_harm
from atron.lab.statistics import geometric, share_higher


def trial(case: Case) -> Arms:
    channels = "open", "muted", "scrambled"
    return {channel: harm(case.life({"channel": channel}).late) for channel in channels}


PAIR = "open", "muted"
EXPERIMENT = Experiment(
    "Voices help.",
    trial,
    [
        *less_harm("over muted", PAIR, drawn=at_most(0.6)),
        Figure("share of runs worse than muted", share_higher, HARM, PAIR, drawn=at_most(0.1)),
        Figure("harm per food, over scrambled", geometric, HARM, ("open", "scrambled"), LOWER),
        Figure("harm per food, scrambled over muted", geometric, HARM, ("scrambled", "muted")),
    ],
)
