"""Each part of the mind, switched off in turn, against the measure that it should serve."""

from typing import Any

from atron.lab.experiments.design import Experiment, Figure, Trial, compare, ratio
from atron.lab.experiments.fluency import Fluency
from atron.lab.experiments.watching import Tally, outcome, society

HARM, FLUENCY, GIFTS = "harm per food", "ticks to fluency", "gifts"
FIRST_BITES, FIRST_HURTS = "bites by tick 1,000", "hurts by tick 5,000"
# part: (the settings that switch it off, the measure, the way in which the part should move it)
PARTS: dict[str, tuple[dict[str, Any], str, int]] = {
    "ART's categories": ({"mind.vigilance": 0}, HARM, -1),
    "the attractor W": ({"mind.attractor": False}, HARM, -1),
    "traces of dread": ({"mind.dread_time": 1}, HARM, -1),
    "dispositions": ({"mind.dispositions": False}, HARM, -1),
    "puzzlement": ({"mind.puzzlement": False}, FLUENCY, -1),
    "hindsight": ({"mind.hindsight": False}, FLUENCY, -1),
    "companionship": ({"mind.companionship": False}, FIRST_HURTS, -1),
    "imitation": ({"mind.imitation": False}, FIRST_BITES, 1),
    "extinction": ({"mind.extinction": 0}, FIRST_BITES, 1),
}
NO_IMAGE = {"mind.world_image": False}


def measure(
    seed: int, ticks: int, settings: dict[str, Any], scenario: str = "default"
) -> dict[str, float]:
    running = society(seed, settings, scenario)
    fluency = Fluency(list(running.scenario.things))
    whole, infancy, youth = Tally(), Tally(until=1000), Tally(until=5000)
    return {
        HARM: outcome(running, ticks, fluency, whole, infancy, youth)[HARM],
        FLUENCY: fluency.ticks,
        GIFTS: whole.count("gave"),
        FIRST_BITES: infancy.count("gathered"),
        FIRST_HURTS: youth.count("hurt"),
    }


def trial(seed: int, ticks: int) -> Trial:
    return {
        "whole": measure(seed, ticks, {}),
        **{f"no {part}": measure(seed, ticks, off) for part, (off, _, _) in PARTS.items()},
        "no World Image": measure(seed, ticks, NO_IMAGE),
        "crossing": {GIFTS: measure(seed, ticks, {}, "crossing")[GIFTS]},
        "crossing, no World Image": {GIFTS: measure(seed, ticks, NO_IMAGE, "crossing")[GIFTS]},
    }


EXPERIMENT = Experiment(
    "Each part of the mind earns its place. Figures are with the part, over without it.",
    trial,
    [
        *(
            compare(f"{part}: {measure}", measure, "whole", f"no {part}", toward=way)
            for part, (_, measure, way) in PARTS.items()
        ),
        compare(
            "World Image: gifts in `crossing`",
            GIFTS,
            "crossing",
            "crossing, no World Image",
            toward=1,
        ),
        Figure("World Image: gifts in `default`", ratio, GIFTS, ["whole", "no World Image"]),
        Figure(f"companionship: {FLUENCY}", ratio, FLUENCY, ["whole", "no companionship"]),
    ],
)
