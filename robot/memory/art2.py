"""ART 2-A (Carpenter, Grossberg and Rosen, 1991): categories of real-valued inputs, by direction.

    input     I = N(F(N(x))),  N scales to length 1, F sets to 0 each value within ±θ
    search    the node with the greatest I·z resonates if I·z ≥ ρ; else a free node takes z = I
    learning  z ← N(rate · N(Ψ) + (1 - rate) · z),  Ψ = I where |z| > θ, and 0 elsewhere

The paper's inputs are never negative; here θ applies to the magnitude. A free node is tried last.
`art2_field` has the match and the learning of the full ART-2.
"""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel
from atron.robot.memory import archive, art2_field, checks
from atron.robot.memory.art import ART, Labels, require_active, with_room
from atron.robot.memory.checks import InputError
from atron.robot.memory.resonance import UNCLASSIFIED
from atron.robot.memory.vectors import Floats, dot, enhance, recode

# Two unit vectors of one direction can have a product this far below 1.
_ROUNDING = 1e-12


class DirectionART(ART):
    """What ART-2 and ART-3 share: rows count by their direction, less their noise."""

    noise: float

    @property
    def templates_(self) -> Floats:
        """Each category's direction, as a row of length 1."""
        self._require_fit()
        return self._templates.copy()

    def _noise_limit(self, features: int) -> float:
        return 1.0

    def _threshold(self, features: int) -> float:
        limit = self._noise_limit(features)
        if not isinstance(self.noise, Real) or not 0 <= self.noise < limit:
            raise InputError(f"noise must be at least 0 and below {limit:g}, not {self.noise!r}.")
        return float(self.noise) / math.sqrt(features)

    def _code(self, rows: NDArray[Any]) -> Floats:
        floats = checks.real(rows)
        require_active(floats)
        # Scaling by the largest value first keeps the squares of tiny ones from vanishing.
        inputs: Floats = floats / np.abs(floats).max(axis=1, keepdims=True)
        enhance(inputs, self._threshold(rows.shape[1]))
        if self.noise >= 1 and not inputs.any(axis=1).all():
            raise InputError(f"noise={self.noise} leaves nothing of a row.")
        return inputs

    def _learnt(self) -> dict[str, NDArray[Any]]:
        return {"templates": self._templates}

    def _restore(self, saved: archive.Archive) -> None:
        self._templates = saved.array("templates", np.float64, None, self.n_features_in_)


class ART2(DirectionART):
    """Sorts real-valued rows into as many categories as `vigilance` calls for.

    Args:
        vigilance: the least match between a row and the template that takes it. With the field
            "2a" the match is their cosine, and with "full" it is the paper's |r|.
        field: "2a" for ART 2-A, or "full" for the input field of ART-2 with its feedback loops.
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
        field: str = "2a",
        rate: float = 0.1,
        noise: float = 0.1,
        max_nodes: int | None = None,
        epochs: int = 1,
    ) -> None:
        self.vigilance = vigilance
        self.field = field
        self.rate = rate
        self.noise = noise
        self.max_nodes = max_nodes
        self.epochs = epochs

    def _rule(self) -> object:
        return self._kind, self.field

    def _code(self, rows: NDArray[Any]) -> Floats:
        checks.one_of("field", self.field, ("2a", "full"))
        return super()._code(rows)

    def _learn(self, inputs: Floats, vigilances: Floats, capacity: int) -> Labels:
        templates, labels = with_room(self._templates, capacity), np.empty(len(inputs), np.int64)
        threshold, used = self._threshold(inputs.shape[1]), len(self._templates)
        rate, full = float(self.rate), self.field == "full"
        used = _learn(templates, used, inputs, vigilances, rate, threshold, full, labels)
        self._templates = templates[:used].copy()
        return labels

    def _classify(self, inputs: Floats, vigilance: float) -> Labels:
        labels = np.empty(len(inputs), np.int64)
        _search_all(self._templates, inputs, vigilance, self.field == "full", labels)
        return labels

    def _compare(self, one_input: Floats) -> tuple[Floats, Floats]:
        choices = [dot(template, one_input) for template in self._templates]
        matches = choices
        if self.field == "full":
            matches = list(map(art2_field.match, choices, (dot(t, t) for t in self._templates)))
        return np.array([*choices, -np.inf]), np.array([*matches, 1.0])

    def _vigilance_against(self, match: float) -> float:
        return float(match) + 2 * _ROUNDING


@kernel
def _search(templates: Floats, used: int, x: Floats, vigilance: float, full: bool) -> int:
    """The first node to resonate is the one with the greatest choice among all that would."""
    winner, best = UNCLASSIFIED, -np.inf
    for node in range(used):
        template = templates[node]
        choice = dot(template, x)
        if choice > best:
            match = art2_field.match(choice, dot(template, template)) if full else choice
            if match >= vigilance - _ROUNDING:
                winner, best = node, choice
    return used if winner == UNCLASSIFIED and used < len(templates) else winner


@kernel
def _search_all(
    templates: Floats, inputs: Floats, vigilance: float, full: bool, labels: Labels
) -> None:
    for row in range(len(inputs)):
        labels[row] = _search(templates, len(templates), inputs[row], vigilance, full)


@kernel
def _learn(
    templates: Floats,
    used: int,
    inputs: Floats,
    vigilances: Floats,
    rate: float,
    threshold: float,
    full: bool,
    labels: Labels,
) -> int:
    room = np.empty((3, inputs.shape[1]))
    for row in range(len(inputs)):
        x = inputs[row]
        node = labels[row] = _search(templates, used, x, vigilances[row], full)
        if node == used:
            for i in range(len(x)):
                templates[node, i] = x[i]
            used += 1
        elif node != UNCLASSIFIED and full:
            art2_field.resonate(templates[node], x, rate, threshold, room)
        elif node != UNCLASSIFIED:
            recode(templates[node], x, rate, threshold, room[0])
    return used
