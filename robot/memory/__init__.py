"""Associative and self-organising memories.

The classes check their input, take one item or a batch, and save themselves. The rules that they
share with a robot's mind are the kernels in `correlation`, `kohonen` and `resonance`.
"""

from atron.robot.memory.art1 import ART1
from atron.robot.memory.art2 import ART2
from atron.robot.memory.art3 import ART3
from atron.robot.memory.associatron import Associatron
from atron.robot.memory.checks import InputError, NotFittedError
from atron.robot.memory.hopfield import Hopfield
from atron.robot.memory.som import SOM
from atron.robot.memory.stack import StackedART

__all__ = [
    "ART1",
    "ART2",
    "ART3",
    "SOM",
    "Associatron",
    "Hopfield",
    "InputError",
    "NotFittedError",
    "StackedART",
]
