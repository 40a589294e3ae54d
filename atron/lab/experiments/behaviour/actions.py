"""The action is recalled from the Associatron, as in the source model, or read from a table."""

from atron.lab.experiments import LOWER, Arms, Case, Experiment, Figure
from atron.lab.experiments.behaviour.purpose import (
    GIFTS,
    IMAGE_OFF,
    TRIP,
    across_a_river,
    first_and_late,
)
from atron.lab.experiments.case import Changes
from atron.lab.statistics import ratio


def trial(case: Case) -> Arms:
    if not (field := across_a_river(case)):
        return {}
    arms: dict[str, Changes] = {rule: {"mind.actions": rule} for rule in ("associatron", "table")}
    arms["image off"] = IMAGE_OFF
    return {arm: first_and_late(field.life(settings))[1] for arm, settings in arms.items()}


RULES = "associatron", "table"
EXPERIMENT = Experiment(
    "An action that is recalled from the Associatron finds the way.",
    trial,
    [
        Figure("late trips, over image off", ratio, TRIP, ("associatron", "image off"), LOWER),
        Figure("late trips, over the table", ratio, TRIP, RULES),
        Figure("gifts, over the table", ratio, GIFTS, RULES),
    ],
)
