"""A newcomer learns the words faster than the founders did, and they outlive the founders.

One test serves both: a robot knows a word if it would say what most of the others would say now.
"""

from collections import Counter

import numpy as np
from numpy import mean, median

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure, at_least, at_most
from atron.lab.experiments.case import Life
from atron.lab.experiments.minds import minds_of
from atron.lab.experiments.observation import average, averages, observe
from atron.lab.experiments.speech.words import first_words, usage
from atron.lab.experiments.worlds import CONTRAST, looks_of, random_kinds
from atron.lab.statistics import difference, ratio
from atron.monitor.measures.lexicon import lexicon_score
from atron.runner.society import Society

TIME, NEVER = "ticks to know nine words in ten", "share that never do"
FIRST, HERITAGE = "first word is the society's", "score by the founders' usage"
BIRTHS, POLLS, KNOWN = 3, 100, 0.9


def societys_words(words: dict[str, list[int]], learner: str) -> list[int]:
    others = [own for name, own in words.items() if name != learner]
    return [Counter(votes).most_common(1)[0][0] for votes in zip(*others, strict=True)]


def schooling(society: Society, learners: list[str], ticks: int) -> dict[str, float]:
    """Run on for `ticks`, or until all know. One that never does counts with the whole time."""
    looks, minds = looks_of(society.scenario), minds_of(society)
    knew: dict[str, int] = {}
    first: dict[tuple[str, str], bool] = {}
    for poll in range(1, POLLS + 1):
        seen = observe(society, ticks // POLLS)
        words = {name: [*map(mind.word_for, looks.values())] for name, mind in minds.items()}
        for name in learners:
            theirs = societys_words(words, name)
            if average(np.equal(words[name], theirs)) >= KNOWN:
                knew.setdefault(name, poll * seen.ticks)
            for kind, word in first_words(seen, name).items():
                first.setdefault((name, kind), word == theirs[list(looks).index(kind)])
        if len(knew) == len(learners) and poll >= POLLS // 3:  # Time is left for first words.
            break
    return {
        TIME: average([knew.get(name, ticks) for name in learners]),
        NEVER: 1 - len(knew) / len(learners),
        FIRST: average(list(first.values())),
    }


def learners(case: Case, suffix: str) -> dict[str, dict[str, float]]:
    society, half = case.society(), case.ticks // 2
    founders = schooling(society, society.scenario.founders, half)
    society.skip(half - society.tick)
    births = []
    for name in (f"newborn{birth}" for birth in range(BIRTHS)):
        joined = society.copy()
        joined.admit(name)
        births.append(schooling(joined, [name], half))
    return {f"founders{suffix}": founders, f"newcomer{suffix}": averages(births)}


def succession(life: Life, span: int, interval: int) -> dict[str, float]:
    """How well the founders' usage decodes the words of those who have replaced them all."""
    society = life.middle()
    for name in (founders := society.scenario.founders):
        society.world.remove(name)
        society.admit(f"after-{name}")
        society.skip(interval)
    society.skip(span)
    late = observe(society, span)
    namings, kinds = usage(life.early, since=0.6) + usage(late), list(looks_of(late.scenario))
    return {HERITAGE: lexicon_score(namings, kinds, late.names, founders)}


def trial(case: Case) -> Arms:
    many = case.elsewhere(case.scenario, {} if case.drawn else random_kinds(case.seed, 12))
    span = case.ticks // 10
    return {
        **learners(many, ""),
        **learners(many.elsewhere(many.scenario, CONTRAST), ", contrast"),
        "one by one": succession(case.life(), span, span),
        "all at once": succession(case.life(), span, 0),
    }


AGES, RULES = ("newcomer", "founders"), ("newcomer", "newcomer, contrast")
TURNS = "one by one", "all at once"
EXPERIMENT = Experiment(
    "A newcomer learns the words faster than the founders did.",
    trial,
    [
        Figure(f"{TIME}, over the founders'", ratio, TIME, AGES, LOWER, at_most(0.5)),
        Figure("that ratio under contrast", ratio, TIME, [f"{arm}, contrast" for arm in AGES]),
        Figure("a newcomer's ticks, over contrast", ratio, TIME, RULES, LOWER),
        Figure("share of newcomers that never know them", mean, NEVER, ["newcomer"]),
        Figure("share of founders that never do", mean, NEVER, ["founders"]),
        Figure(FIRST, mean, FIRST, ["newcomer"], target=at_least(0.5)),
        Figure(f"{FIRST}, less contrast", difference, FIRST, RULES),
        Figure("founders' words, all replaced", median, HERITAGE, TURNS[:1], target=at_least(0.8)),
        Figure("founders' words, less replacing all at once", difference, HERITAGE, TURNS, HIGHER),
    ],
)
