"""Kernels on real vectors, for ART-2 and ART-3."""

import math

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel

Floats = NDArray[np.float64]


@kernel
def dot(a: Floats, b: Floats) -> float:
    """In four running sums, which the processor can advance side by side."""
    first = second = third = fourth = 0.0
    for quarter in range(len(a) // 4):
        first += a[4 * quarter] * b[4 * quarter]
        second += a[4 * quarter + 1] * b[4 * quarter + 1]
        third += a[4 * quarter + 2] * b[4 * quarter + 2]
        fourth += a[4 * quarter + 3] * b[4 * quarter + 3]
    for i in range(len(a) // 4 * 4, len(a)):
        first += a[i] * b[i]
    return first + second + third + fourth


@kernel
def normalise(x: Floats) -> None:
    length = math.sqrt(dot(x, x))
    for i in range(len(x) if length > 0 else 0):
        x[i] /= length


@kernel
def enhance(inputs: Floats, threshold: float) -> None:
    for row in range(len(inputs)):
        x = inputs[row]
        normalise(x)
        for i in range(len(x)):
            x[i] = x[i] if abs(x[i]) > threshold else 0.0
        normalise(x)


@kernel
def recode(z: Floats, x: Floats, rate: float, threshold: float, kept: Floats) -> None:
    """z ← N(rate · N(Ψ) + (1 - rate) · z), with Ψ = x where |z| > θ. `kept` is room for Ψ."""
    for i in range(len(x)):
        kept[i] = x[i] if abs(z[i]) > threshold else 0.0
    if dot(kept, kept) > 0:
        normalise(kept)
        for i in range(len(x)):
            z[i] = rate * kept[i] + (1 - rate) * z[i]
        normalise(z)
