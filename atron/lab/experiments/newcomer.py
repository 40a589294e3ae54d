"""A newborn among veterans learns their words, and to keep near them."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, median
from atron.lab.experiments.watching import Record, Tally, branch, share, skip, society
from atron.lab.society import Society
from atron.monitor.lexicon import lexicon_score
from atron.monitor.measures import naming

FLUENT = 0.9
NEWBORN = "newborn"
HERITAGE = "score by the founders' usage"


class Fluency:
    """When the lexicon score of each robot's latest words first reaches FLUENT."""

    def __init__(self, kinds: Sequence[str]) -> None:
        self._kinds = kinds
        self._latest: dict[tuple[str, str], int] = {}
        self.watch(None, 0)

    def watch(self, speakers: Collection[str] | None, start: int) -> None:
        """Time these speakers, or everyone, from tick `start`."""
        self._speakers, self._start = speakers, start
        self._reached = False
        self.ticks = 0  # so far, if it is never reached

    def add(self, record: Record) -> None:
        changed = False
        for event in record["events"]:
            if event["event"] == "said" and (named := naming(event)):
                changed |= self._latest.get(named[:2]) != named[2]
                self._latest[named[:2]] = named[2]
        if not self._reached:
            self.ticks = record["tick"] - self._start
            self._reached = changed and self._score() >= FLUENT

    def _score(self) -> float:
        namings = {(*pair, word): 1 for pair, word in self._latest.items()}
        return lexicon_score(namings, self._kinds, self._speakers)


def feed(records: Iterable[Record], *observers: Any) -> None:
    for record in records:
        for observer in observers:
            observer.add(record)


def childhood(running: Society, ticks: int, veterans: Tally, *observers: Any) -> dict[str, float]:
    """A newborn's first fifth of `ticks`, and the score of its words in the last half."""
    running.admit(NEWBORN)
    young, grown, together = Tally(), Tally(), 0
    for age, record in enumerate(running.run(ticks)):
        feed([record], *observers)
        if age < ticks // 5:
            young.add(record)
            at, sight = record["robots"][NEWBORN], running.scenario.body.sight
            together += (
                sum(math.dist(at, there) <= sight for there in record["robots"].values()) > 1
            )
        elif age >= ticks // 2:
            grown.add(record)
    own = Counter({named: count for named, count in grown.namings.items() if named[0] == NEWBORN})
    return {
        "hurt": young.count("hurt", NEWBORN),
        "gathered": young.count("gathered", NEWBORN),
        "company": together / (ticks // 5),
        HERITAGE: lexicon_score(veterans.namings + own, list(running.scenario.things), [NEWBORN]),
    }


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
    aloof = branch(running)
    aloof.scenario = aloof.scenario.changed({"mind.companionship": False})  # for the newborn only
    arms = {
        "founders": {"ticks to fluency": float(fluency.ticks)},
        "one by one": succession(running, span, span, veterans),
        "all at once": succession(running, span, 0, veterans),
        "alone": childhood(society(seed, {"robots": 0}), half, veterans),
        "no companionship": childhood(aloof, half, veterans),
    }
    fluency.watch([NEWBORN], running.world.tick)
    arms["newcomer"] = childhood(running, half, veterans, fluency)
    arms["newcomer"]["ticks to fluency"] = fluency.ticks
    return arms


def harm_ratio(*columns: Any) -> float:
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
            "ticks to fluency",
            "newcomer",
            "founders",
            toward=-1,
            most=0.25,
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
