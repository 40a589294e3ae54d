"""Random numbers for kernels (SplitMix64).

The whole state is the field `chance` of the owner's record, so it is saved with the rest.
"""

import hashlib
import math
from typing import Protocol

import numpy as np

from atron.base.jit import kernel


class Owner(Protocol):
    """A record that has random numbers of its own."""

    chance: np.uint64


def seed_for(seed: int, label: str) -> int:
    """A 63-bit seed of its own for each part of a run: the world, and each robot by name."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{label}".encode()).digest()[:8]) >> 1


@kernel
def scatter(number: np.uint64) -> np.uint64:
    """Map neighbouring numbers to unrelated ones."""
    number = (number ^ (number >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    number = (number ^ (number >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return number ^ (number >> np.uint64(31))


@kernel
def uniform(owner: Owner) -> float:
    """A number in [0, 1)."""
    owner.chance += np.uint64(0x9E3779B97F4A7C15)
    return float(scatter(owner.chance) >> np.uint64(11)) / 2.0**53


@kernel
def jitter(owner: Owner) -> float:
    """A number with mean 0 and variance 1."""
    return (uniform(owner) - 0.5) * math.sqrt(12.0)
