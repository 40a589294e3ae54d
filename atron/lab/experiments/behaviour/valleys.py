"""The source model's rule for W, and each of its two further terms against its absence."""

from atron.lab.experiments import Arms, Case, Experiment, Figure
from atron.lab.experiments.behaviour.generalisation import RIGHT, lawful, right_stances
from atron.lab.experiments.case import Changes
from atron.lab.experiments.harm import HARM
from atron.lab.statistics import difference, geometric

SOURCE = {"mind.valleys": "source"}


def trial(case: Case) -> Arms:
    case = lawful(case)
    arms: dict[str, Changes] = {
        "source": SOURCE,
        "projection": {"mind.valleys": "projection"},
        "no social term": SOURCE | {"mind.social_rate": 0},
        "one rate of forgetting": SOURCE
        | {"mind.frightened_forgetting": case.world().mind.forgetting},
    }
    lives = {arm: case.life(settings) for arm, settings in arms.items()}
    return {
        arm: {HARM: life.late.harm_per_food, RIGHT: right_stances(life)}
        for arm, life in lives.items()
    }


EXPERIMENT = Experiment(
    "W can grow by the source model's rule. This reports how it fares.",
    trial,
    [
        figure
        for arm in ("projection", "no social term", "one rate of forgetting")
        for figure in (
            Figure(f"harm per food, over {arm}", geometric, HARM, ("source", arm)),
            Figure(f"right first stances, less {arm}", difference, RIGHT, ("source", arm)),
        )
    ],
)
