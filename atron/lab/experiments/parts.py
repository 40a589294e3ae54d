"""Each part of the mind, switched off in turn, against the measure that it should serve."""

from typing import Any

from atron.lab.experiments.design import Experiment, Trial, compare
from atron.lab.experiments.newcomer import Fluency
from atron.lab.experiments.watching import Record, Tally, outcome, society

HARM, FLUENCY, FOOD, GIFTS, EARLY = (
    "harm per food",
    "ticks to fluency",
    "bites gathered",
    "gifts",
    "bites in the first 1,000 ticks",
)
# part: (the settings that switch it off, the measure, the way in which the part should move it)
PARTS: dict[str, tuple[dict[str, Any], str, int]] = {
    "ART's categories": ({"mind.vigilance": 0}, HARM, -1),
    "the attractor W": ({"mind.attractor": False}, HARM, -1),
    "traces of dread": ({"mind.dread_time": 1}, HARM, -1),
    "puzzlement": ({"mind.puzzlement": False}, FLUENCY, -1),
    "hindsight": ({"mind.hindsight": False}, FLUENCY, -1),
    "companionship": ({"mind.companionship": False}, FLUENCY, -1),
    "imitation": ({"mind.imitation": False}, EARLY, 1),
    "extinction": ({"mind.extinction": 0}, EARLY, 1),
    "the World Image": ({"mind.world_image": False}, GIFTS, 1),
    "dispositions": ({"mind.dispositions": False}, HARM, -1),
}


class Youth(Tally):
    def add(self, record: Record) -> None:
        if record["tick"] <= 1000:
            super().add(record)


def measure(seed: int, ticks: int, settings: dict[str, Any]) -> dict[str, float]:
    running = society(seed, settings)
    fluency, whole, youth = Fluency(list(running.scenario.things)), Tally(), Youth()
    return {
        HARM: outcome(running, ticks, fluency, whole, youth)[HARM],
        FLUENCY: fluency.ticks,
        FOOD: whole.count("gathered"),
        GIFTS: whole.count("gave"),
        EARLY: youth.count("gathered"),
    }


def trial(seed: int, ticks: int) -> Trial:
    arms = {f"no {part}": measure(seed, ticks, off) for part, (off, _, _) in PARTS.items()}
    return {"whole": measure(seed, ticks, {}), **arms}


EXPERIMENT = Experiment(
    "Each part of the mind earns its place.",
    trial,
    [
        compare(f"{measure}, with {part} over without", measure, "whole", f"no {part}", toward=way)
        for part, (_, measure, way) in PARTS.items()
    ],
)
