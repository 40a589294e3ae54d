"""A newborn among veterans learns their words, and to keep near them."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from atron.lab.experiments.design import (
    Experiment,
    Figure,
    Trial,
    compare,
    difference,
    median,
    ratio,
)
from atron.lab.experiments.fluency import Fluency
from atron.lab.experiments.watching import Tally, branch, feed, share, skip, society
from atron.monitor.measures.lexicon import lexicon_score
from atron.runner.society import Society

NEWBORN = "newborn"
BIRTHS = 4  # one childhood holds too few hurts to count on
HERITAGE, TIME = "score by the founders' usage", "ticks"


def childhoods(world: Callable[[int], Society], ticks: int) -> dict[str, float]:
    """The mean first `ticks` of several newborns, each in a world of its own."""
    hurt = gathered = together = 0
    for birth in range(BIRTHS):
        running, name, tally = world(birth), f"{NEWBORN}{birth}", Tally()
        running.admit(name)
        for record in running.run(ticks):
            tally.add(record)
            gaps = (math.dist(record["robots"][name], at) for at in record["robots"].values())
            together += sum(gap <= running.scenario.body.sight for gap in gaps) > 1
        hurt, gathered = hurt + tally.count("hurt", name), gathered + tally.count("gathered", name)
    return {
        "hurt": hurt / BIRTHS,
        "gathered": gathered / BIRTHS,
        "company": together / BIRTHS / ticks,
    }


def schooling(running: Society, ticks: int, veterans: Tally, *observers: Fluency) -> float:
    """How well the veterans' usage decodes a newborn's words in the second half of `ticks`."""
    running.admit(NEWBORN)
    late = Tally()
    feed(running.run(ticks // 2), *observers)
    feed(running.run(ticks // 2), late, *observers)
    own = Counter({named: count for named, count in late.namings.items() if named[0] == NEWBORN})
    return lexicon_score(veterans.namings + own, list(running.scenario.things), [NEWBORN])


def succession(grown: Society, span: int, interval: int, veterans: Tally) -> dict[str, float]:
    """How well the founders' usage decodes the words of those who have replaced them all."""
    running, founders = branch(grown), grown.scenario.founders
    for name in founders:
        running.world.remove(name)
        running.admit(f"after-{name}")
        skip(running, interval)
    namings = veterans.namings + Tally(skip(running, span).run(span)).namings
    kinds = list(grown.scenario.things)
    return {HERITAGE: lexicon_score(namings, kinds, running.world.names, founders)}


def trial(seed: int, ticks: int) -> Trial:
    running, half, span = society(seed), ticks // 2, ticks // 10
    fluency, veterans = Fluency(list(running.scenario.things)), Tally()
    feed(running.run(half - 2 * span), fluency)
    feed(running.run(2 * span), fluency, veterans)

    def aloof(_: int) -> Society:
        copy = branch(running)
        copy.scenario = copy.scenario.changed({"mind.companionship": False})  # for newborns only
        return copy

    def empty(birth: int) -> Society:
        return skip(society(seed, {"robots": 0}), birth * span)

    arms = {
        "founders": {TIME: float(fluency.ticks)},
        "newcomer": childhoods(lambda _: branch(running), span),
        "alone": childhoods(empty, span) | {HERITAGE: schooling(empty(0), half, veterans)},
        "no companionship": childhoods(aloof, span),
        "one by one": succession(running, span, span, veterans),
        "all at once": succession(running, span, 0, veterans),
    }
    fluency.watch([NEWBORN], running.world.tick)
    arms["newcomer"][HERITAGE] = schooling(running, half, veterans, fluency)
    arms["newcomer"][TIME] = fluency.ticks
    return arms | {"newcomer, to name every kind": {TIME: fluency.ticks_to_name_all}}


def harm_ratio(*columns: np.ndarray) -> float:
    hurt, hurt_alone, food, food_alone = (column.sum() for column in columns)
    return share(share(hurt, food), share(hurt_alone, food_alone))


PAIR = ["newcomer", "alone"]
EXPERIMENT = Experiment(
    "A newborn among veterans learns their words, and to keep near them.",
    trial,
    [
        compare("its score, less a newborn's alone", HERITAGE, *PAIR, toward=1, by=difference),
        compare(
            "time to a score of 0.9, over the founders'",
            TIME,
            "newcomer",
            "founders",
            toward=-1,
            most=0.25,
        ),
        Figure(
            "time to name every kind at all, over that",
            ratio,
            TIME,
            ["newcomer, to name every kind", "founders"],
        ),
        compare("times hurt, over a newborn alone", "hurt", *PAIR, toward=-1, most=0.5),
        Figure(
            "harm per food, over a newborn alone",
            harm_ratio,
            ["hurt", "gathered"],
            PAIR,
            most=0.5,
            no_effect=1,
            toward=-1,
        ),
        compare(
            "time in company, over no companionship",
            "company",
            "newcomer",
            "no companionship",
            toward=1,
        ),
        Figure(
            "founders' words, after all are replaced", median, HERITAGE, ["one by one"], least=0.8
        ),
        compare(
            "the same, less replacing all at once",
            HERITAGE,
            "one by one",
            "all at once",
            toward=1,
            by=difference,
        ),
    ],
)
