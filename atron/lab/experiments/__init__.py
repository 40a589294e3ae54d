"""Claims about the society, each run against its controls (docs/experiments.md)."""

from atron.lab.experiments.case import Case
from atron.lab.experiments.design import HIGHER, LOWER, Experiment, Figure, at_least, at_most
from atron.lab.experiments.running import NAMES, experiment, experiments

__all__ = [
    "HIGHER",
    "LOWER",
    "NAMES",
    "Case",
    "Experiment",
    "Figure",
    "at_least",
    "at_most",
    "experiment",
    "experiments",
]
