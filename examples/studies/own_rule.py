"""The minimal naming game as a speech rule of one's own, against the stock rules."""

import shutil
import tempfile
from typing import Annotated

import numpy as np
import polars as pl

import atron
from atron.robot.mind.rules import ENTRIES, NONE, WORDS, SpeechRule, compiled, uniform


class Inventories:
    known: Annotated[np.ndarray, "f8", (ENTRIES, WORDS)]  # 1 for each word that an entry has


@compiled
def say(mind, settings, entry):
    if not mind.known[entry].any():
        mind.known[entry, int(uniform(mind) * WORDS)] = 1
    words = mind.known[entry].nonzero()[0]
    return words[int(uniform(mind) * len(words))]


@compiled
def hear(mind, settings, word):
    meanings = mind.known[:, word].nonzero()[0]
    return meanings[int(uniform(mind) * len(meanings))] if len(meanings) else NONE


@compiled
def learn(mind, settings, entry, word, likely):
    if mind.known[entry, word]:  # a success: all other words for it are dropped
        mind.known[entry] = 0
    mind.known[entry, word] = 1


naming_game = SpeechRule(say=say, hear=hear, learn=learn, state=Inventories)


def study(seeds=range(100, 120), ticks=30_000):
    rules = {"mind.speech": ["own_rule:naming_game", "matrix", "contrast", "hebb"]}
    shown = ["agreement", "lexicon_score", "structure", "harm_per_food"]
    with tempfile.TemporaryDirectory() as out:
        rows = atron.sweep(vary=rules, seeds=seeds, ticks=ticks, out=out, plot=shown)
        shutil.copy(f"{out}/plot.png", "own_rule.png")
    return rows.group_by("mind.speech", maintain_order=True).agg(pl.mean(*shown))


if __name__ == "__main__":
    print(study())
