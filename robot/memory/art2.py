"""ART 2-A (Carpenter, Grossberg and Rosen, 1991): categories of real-valued inputs, by direction.

    input     I = N(F(N(x))),  N scales to length 1, F sets to 0 each value within ±θ
    search    the node with the greatest I·z resonates if I·z ≥ ρ; else a free node takes z = I
    learning  z ← N(rate · N(Ψ) + (1 - rate) · z),  Ψ = I where |z| > θ, and 0 elsewhere

The paper's inputs are never negative; here θ applies to the magnitude. A free node is tried last.
"""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel
from atron.robot.memory import archive, checks
from atron.robot.memory.art import ART, Floats, Labels, require_active, with_room
from atron.robot.memory.checks import InputError
from atron.robot.memory.resonance import UNCLASSIFIED

# Two unit vectors of one direction can have a product this far below 1.
_ROUNDING = 1e-12


class ART2(ART):
    """Sorts real-valued rows into as many categories as `vigilance` calls for.

    Args:
        vigilance: the least cosine between a row and the template that takes it.
        rate: how far a template moves toward a row; 1 is fast learning.
        noise: θ as a share of 1/√features, the value that each feature of a flat row has.
        max_nodes: with so many committed, a row that fits none is unclassified (-1).
        epochs: the most passes that `fit` makes.
    """

    _kind = "ART2"

    def __init__(
        self,
        vigilance: float = 0.9,
        *,
        rate: float = 0.1,
        noise: float = 0.1,
        max_nodes: int | None = None,
        epochs: int = 1,
    ) -> None:
        self.vigilance = vigilance
        self.rate = rate
        self.noise = noise
        self.max_nodes = max_nodes
        self.epochs = epochs

    @property
    def templates_(self) -> Floats:
        """Each category's direction, as a row of length 1."""
        self._require_fit()
        return self._templates.copy()

    def _threshold(self, features: int) -> float:
        if not isinstance(self.noise, Real) or not 0 <= self.noise < 1:
            raise InputError(f"noise must be at least 0 and below 1, not {self.noise!r}.")
        return float(self.noise) / math.sqrt(features)

    def _code(self, rows: NDArray[Any]) -> Floats:
        floats = checks.real(rows)
        require_active(floats)
        # Scaling by the largest value first keeps the squares of tiny ones from vanishing.
        inputs: Floats = floats / np.abs(floats).max(axis=1, keepdims=True)
        _enhance(inputs, self._threshold(rows.shape[1]))
        return inputs

    def _learn(self, inputs: Floats, vigilances: Floats, capacity: int) -> Labels:
        templates, labels = with_room(self._templates, capacity), np.empty(len(inputs), np.int64)
        threshold, used = self._threshold(inputs.shape[1]), len(self._templates)
        used = _learn(templates, used, inputs, vigilances, float(self.rate), threshold, labels)
        self._templates = templates[:used].copy()
        return labels

    def _classify(self, inputs: Floats, vigilance: float) -> Labels:
        nodes = (_search(self._templates, len(self._templates), x, vigilance) for x in inputs)
        return np.fromiter(nodes, np.int64, len(inputs))

    def _compare(self, one_input: Floats) -> tuple[Floats, Floats]:
        cosines = np.array([_dot(template, one_input) for template in self._templates])
        return np.append(cosines, -np.inf), np.append(cosines, 1.0)

    def _vigilance_against(self, match: float) -> float:
        return float(match) + 2 * _ROUNDING

    def _learnt(self) -> dict[str, NDArray[Any]]:
        return {"templates": self._templates}

    def _restore(self, saved: archive.Archive) -> None:
        self._templates = saved.array("templates", np.float64, None, self.n_features_in_)


@kernel
def _dot(a: Floats, b: Floats) -> float:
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
def _normalise(x: Floats) -> None:
    length = math.sqrt(_dot(x, x))
    for i in range(len(x) if length > 0 else 0):
        x[i] /= length


@kernel
def _enhance(inputs: Floats, threshold: float) -> None:
    for row in range(len(inputs)):
        x = inputs[row]
        _normalise(x)
        for i in range(len(x)):
            x[i] = x[i] if abs(x[i]) > threshold else 0.0
        _normalise(x)


@kernel
def _search(templates: Floats, used: int, x: Floats, vigilance: float) -> int:
    """Choice and match are one number, so if the best node is reset, all the others would be."""
    winner, best = UNCLASSIFIED, -np.inf
    for node in range(used):
        cosine = _dot(templates[node], x)
        if cosine > best:
            winner, best = node, cosine
    if best >= vigilance - _ROUNDING:
        return winner
    return used if used < len(templates) else UNCLASSIFIED


@kernel
def _learn(
    templates: Floats,
    used: int,
    inputs: Floats,
    vigilances: Floats,
    rate: float,
    threshold: float,
    labels: Labels,
) -> int:
    kept = np.empty(inputs.shape[1])
    for row in range(len(inputs)):
        x = inputs[row]
        node = labels[row] = _search(templates, used, x, vigilances[row])
        if node == UNCLASSIFIED:
            continue
        z, new = templates[node], node == used
        for i in range(len(x)):
            kept[i] = x[i] if new or abs(z[i]) > threshold else 0.0
        if _dot(kept, kept) > 0:
            _normalise(kept)
            for i in range(len(x)):
                z[i] = rate * kept[i] + (1 - rate) * z[i]
            _normalise(z)
        used += int(new)
    return used
