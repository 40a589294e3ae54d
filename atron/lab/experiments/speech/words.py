"""A society's language, as an observer knows it from the words that were said."""

import math
from collections import Counter
from collections.abc import Mapping

from atron.lab.experiments.case import Life
from atron.lab.experiments.observation import Observation
from atron.lab.experiments.worlds import looks_of
from atron.monitor.measures.agreement import CurrentWords, commonest
from atron.monitor.measures.lexicon import Naming, lexicon_score
from atron.monitor.measures.structure import structure

AGREEMENT, SCORE, WORDS = "agreement", "lexicon score", "distinct words"


class Language:
    """As it stands at the end of these observations, which follow one another."""

    def __init__(self, *seen: Observation) -> None:
        self.looks, self.robots = looks_of(seen[-1].scenario), seen[-1].names
        current = CurrentWords()
        for part in seen:
            current.restrict(part.start + 1, part.names, self.looks)
            for naming in part.namings:
                current.add(*naming)
        self.table = current.table()
        self.common = commonest(self.table, self.looks, self.robots)
        self.agreement = math.nan if current.agreement is None else current.agreement
        self.score = lexicon_score(usage(seen[-1], since=0.5), list(self.looks))

    def measures(self) -> dict[str, float]:
        """One word for everything gives full agreement, so the other two stand beside it."""
        return {AGREEMENT: self.agreement, SCORE: self.score, WORDS: len({*self.common.values()})}


def language(life: Life) -> Language:
    """The same figures as the summary of this run gives."""
    return life.keep(Language, lambda: Language(life.early, life.late))


def usage(seen: Observation, since: float = 0, until: float = 1) -> Counter[Naming]:
    """How often each naming was said between two shares of the observation."""
    first, last = (seen.start + share * seen.ticks for share in (since, until))
    return Counter(naming[1:] for naming in seen.namings if first < naming[0] <= last)


def first_words(seen: Observation, robot: str) -> dict[str, int]:
    return {kind: word for _, name, kind, word in reversed(seen.namings) if name == robot}


def similarity(looks: Mapping[str, str], words: Mapping[str, int]) -> float:
    """`structure`, and 0 where that has no value: to leave such a run out would flatter."""
    return structure(looks, words) or 0.0


def bits_apart(word: int, other: int) -> int:
    return (word ^ other).bit_count()
