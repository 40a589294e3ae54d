"""River and trees cut contact, and dialects form."""

import itertools
import math
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, mean
from atron.lab.experiments.watching import Tally, nearest_village, share, society
from atron.monitor.measures.character import SAMPLE_EVERY
from atron.monitor.measures.lexicon import lexicon_score

OPEN_FIELD: dict[str, Any] = {"river.path": [], "trees.patches": []}


def dialects(seed: int, ticks: int, settings: Mapping[str, Any]) -> dict[str, float]:
    running = society(seed, settings, "two-villages")
    scenario = running.header()["scenario"]
    born = {name: nearest_village(scenario, at) for name, at in running.step()["robots"].items()}
    pairs = meetings = 0
    late = Tally()
    for record in running.run(ticks - 1):
        if record["tick"] % SAMPLE_EVERY == 0:
            for (one, here), (other, there) in itertools.combinations(record["robots"].items(), 2):
                if born[one] != born[other]:
                    pairs += 1
                    meetings += math.dist(here, there) <= scenario["body"]["sight"]
        if record["tick"] > 0.75 * ticks:
            late.add(record)

    kinds = list(scenario["things"])
    west, east = ([name for name in born if born[name] == v] for v in scenario["villages"])
    within = fmean(lexicon_score(late.namings, kinds, own, own) for own in (west, east))
    between = fmean(lexicon_score(late.namings, kinds, *p) for p in ((west, east), (east, west)))
    return {
        "contact": share(meetings, pairs),
        "score within": within,
        "score between": between,
        "dialect": within - between,
    }


def trial(seed: int, ticks: int) -> Trial:
    return {"divided": dialects(seed, ticks, {}), "open field": dialects(seed, ticks, OPEN_FIELD)}


EXPERIMENT = Experiment(
    "River and trees cut contact, and dialects form.",
    trial,
    [
        compare(
            "contact, over an open field", "contact", "divided", "open field", toward=-1, most=0.5
        ),
        Figure("score within villages, less between", mean, "dialect", ["divided"], least=0.3),
        compare(
            "the same, less an open field's",
            "dialect",
            "divided",
            "open field",
            toward=1,
            by=difference,
        ),
    ],
)
