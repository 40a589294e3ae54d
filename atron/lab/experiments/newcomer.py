"""A newborn among veterans learns their words, and to keep near them."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, median
from atron.lab.experiments.watching import Record, Tally, branch, share, skip, society
from atron.lab.society import Society
from atron.monitor.lexicon import lexicon_score
from atron.monitor.measures import naming

FLUENT = 0.9
NEWBORN = "newborn"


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


def childhood(running: Society, ticks: int, *observers: Any) -> dict[str, float]:
    running.admit(NEWBORN)
    tally, together = Tally(), 0
    for record in running.run(ticks):
        feed([record], tally, *observers)
        at, sight = record["robots"][NEWBORN], running.scenario.body.sight
        together += sum(math.dist(at, there) <= sight for there in record["robots"].values()) > 1
    return {
        "hurt": tally.count("hurt", NEWBORN),
        "gathered": tally.count("gathered", NEWBORN),
        "company": together / ticks,
    }


def succession(grown: Society, ticks: int, interval: int) -> dict[str, float]:
    """How well the founders' usage decodes the words of those who have replaced them all."""
    running, founders = branch(grown), grown.scenario.founders
    old = Tally(running.run(ticks // 10))
    for name in founders:
        running.world.remove(name)
        running.admit(f"after-{name}")
        skip(running, interval)
    new = Tally(skip(running, ticks // 10).run(ticks // 10))
    heirs, kinds = running.world.names, list(grown.scenario.things)
    return {"founders' words": lexicon_score(old.namings + new.namings, kinds, heirs, founders)}


def trial(seed: int, ticks: int) -> Trial:
    running, youth = society(seed), max(ticks // 10, 7)
    fluency = Fluency(list(running.scenario.things))
    feed(running.run(ticks // 2), fluency)
    arms = {
        "founders": {"ticks to fluency": float(fluency.ticks)},
        "one by one": succession(running, ticks, ticks // 10),
        "all at once": succession(running, ticks, 0),
        "alone": childhood(society(seed, {"robots": 0}), youth),
    }
    aloof = branch(running)
    aloof.scenario = aloof.scenario.changed({"mind.companionship": False})  # for the newborn only
    arms["no companionship"] = childhood(aloof, youth)

    fluency.watch([NEWBORN], running.world.tick)
    arms["newcomer"] = childhood(running, youth, fluency)
    feed(running.run(ticks // 2 - youth), fluency)
    arms["newcomer"]["ticks to fluency"] = fluency.ticks
    return arms


def harm_ratio(*columns: Any) -> float:
    hurt, hurt_alone, food, food_alone = (column.sum() for column in columns)
    return share(share(hurt, food), share(hurt_alone, food_alone))


PAIR = ["newcomer", "alone"]
HERITAGE = "founders' words"
EXPERIMENT = Experiment(
    "A newborn among veterans learns their words, and to keep near them.",
    trial,
    [
        compare(
            "time to a score of 0.9, over the founders'",
            "ticks to fluency",
            "newcomer",
            "founders",
            toward=-1,
            most=0.25,
        ),
        compare("times hurt, over a newborn alone", "hurt", *PAIR, toward=-1, most=0.5),
        Figure("harm per food, over a newborn alone", harm_ratio, ["hurt", "gathered"], PAIR, most=0.5, no_effect=1, toward=-1),
        compare("time in company, over no companionship", "company", "newcomer", "no companionship", toward=1),
        Figure("founders' words, after all are replaced", median, HERITAGE, ["one by one"], least=0.8),
        compare("the same, less replacing all at once", HERITAGE, "one by one", "all at once", toward=1, by=difference),
    ],
)
