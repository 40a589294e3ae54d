"""Claims about the society, each run against its controls (docs/experiments.md).

The built-in experiments are written with these names, and so can yours be (docs/comparing.md).
"""

from atron.lab.experiments.case import Case
from atron.lab.experiments.design import (
    HIGHER,
    LOWER,
    Arms,
    Experiment,
    Figure,
    Target,
    at_least,
    at_most,
)
from atron.lab.experiments.observation import Observation, observe
from atron.lab.experiments.running import NAMES, experiment, experiments

__all__ = [
    "HIGHER",
    "LOWER",
    "NAMES",
    "Arms",
    "Case",
    "Experiment",
    "Figure",
    "Observation",
    "Target",
    "at_least",
    "at_most",
    "experiment",
    "experiments",
    "observe",
]
