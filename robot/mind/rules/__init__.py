"""The mind's interchangeable learning rules, and what your own rule needs (docs/rules.md)."""

from atron.base.rng import jitter, uniform
from atron.base.settings import Settings
from atron.protocol.senses import WORD_BITS, WORDS
from atron.robot.mind.rules.declarations import (
    OWN_CORE,
    GrowthRule,
    SpeechRule,
    ValleyRule,
    ValuationRule,
    compiled,
)
from atron.robot.mind.state import CELLS, ENTRIES, LOOKS, MODES, NONE

__all__ = [
    "CELLS",
    "ENTRIES",
    "LOOKS",
    "MODES",
    "NONE",
    "OWN_CORE",
    "WORDS",
    "WORD_BITS",
    "GrowthRule",
    "Settings",
    "SpeechRule",
    "ValleyRule",
    "ValuationRule",
    "compiled",
    "jitter",
    "uniform",
]
