"""Personality comes from a life: identical newborns become lastingly different.

The sum's steps are scaled, seed by seed, to the size that the product's had. Clones frozen at the
adults' mean show how much spread and lastingness come from chance and from where a robot lives.
"""

from typing import Any

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure, at_least, at_most
from atron.lab.experiments.case import UNCHANGED, Changes
from atron.lab.experiments.minds import log_dispositions, minds_of
from atron.lab.experiments.observation import average, share
from atron.lab.statistics import difference, ratio
from atron.monitor.measures.character import TRAITS, Character
from atron.robot.mind import Mind
from atron.robot.mind.dispositions import LEAST, MOST
from atron.runner.society import Society

SPREADS = [f"spread of {trait}" for trait in TRAITS]
LASTING, INNER, CLAMPED = "correlation of the last two quarters", "spread of log weights", "clamped"
STEPS, LATE_STEPS = "size of steps", "steps of the last quarter, over the first"
SAMPLES = 25  # of the weights in each quarter


def twins(case: Case, settings: Changes = UNCHANGED) -> Society:
    """A society whose newborns are the same to the last bit, their random numbers included."""
    society = case.society(settings)
    for name in society.scenario.founders:
        society.admit(name, Mind(case.seed, society.scenario.mind))
    return society


def grow_up(society: Society, ticks: int) -> tuple[np.ndarray, np.ndarray]:
    """Log weights as [time, robot, disposition], and traits as [late quarter, trait, robot]."""
    weights, traits = [log_dispositions(society)], []
    for quarter in range(4):
        character = Character(society.header())
        for _ in range(SAMPLES):
            if quarter < 2:
                society.skip(ticks // 4 // SAMPLES)
            else:
                for record in society.run(ticks // 4 // SAMPLES):
                    character.add(record)
            weights.append(log_dispositions(society))
        if quarter >= 2:
            robots = [own for _, own in sorted(character.traits().items())]
            traits.append([[own[trait] for own in robots] for trait in TRAITS])
    return np.array(weights), np.array(traits)


def measures(weights: np.ndarray, traits: np.ndarray) -> dict[str, float]:
    with np.errstate(all="ignore"):
        lasting = [np.corrcoef(pair)[0, 1] for pair in zip(*traits, strict=True)]
    steps = abs(np.diff(weights, axis=0))
    return {
        **dict(zip(SPREADS, traits.mean(axis=0).std(axis=1, ddof=1), strict=True)),
        LASTING: average(np.nan_to_num(lasting)),
        INNER: average(weights[-1].std(axis=0, ddof=1)),
        CLAMPED: average(
            ~((np.log(LEAST * 1.01) < weights[-1]) & (weights[-1] < np.log(MOST * 0.99)))
        ),
        STEPS: abs(np.diff(np.exp(weights), axis=0)).sum() / weights[0].size,
        LATE_STEPS: share(steps[-SAMPLES:].sum(), steps[:SAMPLES].sum()),
    }


def trial(case: Case) -> Arms:
    weights, traits = grow_up(twins(case, {"mind.growth": "product"}), case.ticks)
    steps, log_steps = (abs(np.diff(w, axis=0)).sum() for w in (np.exp(weights), weights))
    scale = float(steps / log_steps) if log_steps else 1.0
    controls = {
        "sum": twins(case, {"mind.growth": "sum", "mind.sum_rate": scale}),
        "coin": twins(case, {"mind.experiences": "coin"}),
        "clones": twins(case),
    }
    for mind in minds_of(controls["clones"]).values():
        mind.freeze_dispositions(np.exp(weights[-1]).mean(axis=0))
    return {"product": measures(weights, traits)} | {
        arm: measures(*grow_up(society, case.ticks)) for arm, society in controls.items()
    }


def spread_ratio(*columns: np.ndarray, axis: int) -> Any:
    """The geometric mean, over the traits, of each one's spread over the control's."""
    ratios = [
        ratio(own, control, axis) for own, control in zip(columns[::2], columns[1::2], strict=True)
    ]
    return np.exp(np.log(ratios).mean(axis=0))


OWN, WIDER, LASTS = ["product"], at_least(1.5), at_least(0.7)
EXPERIMENT = Experiment(
    "Personality comes from a life.",
    trial,
    [
        *(
            Figure(
                f"spread of behaviour, over {arm}",
                spread_ratio,
                SPREADS,
                [*OWN, arm],
                HIGHER,
                target,
                target,
                1,
            )
            for arm, target in (("sum", WIDER), ("coin", WIDER), ("clones", None))
        ),
        *(Figure(f"{INNER}, over {arm}", ratio, INNER, [*OWN, arm]) for arm in ("sum", "coin")),
        Figure(f"{STEPS}, over sum", ratio, STEPS, [*OWN, "sum"]),
        Figure(LASTING, mean, LASTING, OWN, target=LASTS, drawn=LASTS),
        Figure("that correlation, less clones", difference, LASTING, [*OWN, "clones"], HIGHER),
        Figure("that correlation, less coin", difference, LASTING, [*OWN, "coin"]),
        Figure(LATE_STEPS, mean, LATE_STEPS, OWN),
        Figure("share of weights on a clamp", mean, CLAMPED, OWN, target=at_most(0.2)),
    ],
)
