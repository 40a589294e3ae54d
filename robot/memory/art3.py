"""ART-3: categories found by a search in real time. `transmitters` has the equations.

The paper keeps its weights fixed. To learn, each row is shown to a network at rest. A node that
stays active for `HOLD` steps resonates and learns as in ART 2-A. If none has after `PATIENCE`
steps, a free node takes the row.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import checks, transmitters, vectors
from atron.robot.memory.art import Labels, SearchStep, one_row, vigilances_for, with_room
from atron.robot.memory.art2 import DirectionART
from atron.robot.memory.checks import InputError
from atron.robot.memory.estimator import Transformer
from atron.robot.memory.resonance import UNCLASSIFIED
from atron.robot.memory.vectors import Floats

HOLD, PATIENCE = 40, 200
MOST_OUTPUTS = 2**28

_FEWEST_NODES = 15
_MARGIN = 5e-4  # The match of a node differs by less than this with and without its rivals.


@dataclass(frozen=True)
class Simulation:
    """What a network did, with a row for each step of 0.005."""

    outputs: Floats  # The signal of each node of field c.
    matches: Floats
    resets: NDArray[np.bool_]

    @property
    def times(self) -> Floats:
        return transmitters.STEP * np.arange(len(self.matches), dtype=np.float64)

    @property
    def winners(self) -> Labels:
        """The most active node, or -1."""
        return np.where(self.outputs.any(axis=1), self.outputs.argmax(axis=1), UNCLASSIFIED)


class ART3(DirectionART, Transformer):
    """Sorts rows of non-negative values by direction, searching by depleting transmitters.

    Args:
        vigilance: the least match, which is about the cosine of half the angle to the template.
        code: what `simulate` and `transform` give. In a "choice" one node is active, and in a
            "distributed" code all above `code_threshold`. Categories are always found by choice.
        code_threshold: by default 0.4, or 1/√(nodes + 1) if less, so that some node is active.
        rate, noise, max_nodes, epochs: as in `ART2`.
    """

    _kind = "ART3"
    _non_negative = True

    def __init__(
        self,
        vigilance: float = 0.97,
        *,
        code: str = "choice",
        code_threshold: float | None = None,
        rate: float = 0.1,
        noise: float = 0.1,
        max_nodes: int | None = None,
        epochs: int = 1,
    ) -> None:
        self.vigilance = vigilance
        self.code = code
        self.code_threshold = code_threshold
        self.rate = rate
        self.noise = noise
        self.max_nodes = max_nodes
        self.epochs = epochs

    @classmethod
    def from_weights(cls, weights: ArrayLike, **settings: Any) -> Self:
        """A network with these upward weights, [nodes, features], as they are."""
        network, rows = cls(**settings), _non_negative(checks.items(weights, None)[0])
        if not len(rows):
            raise InputError("the weights need a row for at least one node.")
        network._know(rows.shape[1], None)
        network._templates, network.labels_ = rows.copy(), np.empty(0, np.int64)
        return network

    def simulate(self, inputs: ArrayLike, vigilance: ArrayLike | None = None) -> Simulation:
        """Run from rest, one step for each row of `inputs`, unscaled. Nothing is learnt.

        `vigilance` stands in for the setting: one value, or one for each step.
        """
        rows = _non_negative(self._rows_to_answer(inputs)[0])
        if len(rows) * self.n_nodes_ > MOST_OUTPUTS:
            raise InputError(f"steps × nodes must be at most {MOST_OUTPUTS:,}.")
        vigilances = vigilances_for(self.vigilance if vigilance is None else vigilance, len(rows))
        return self._run(self._templates, rows, vigilances, len(rows), choice=self._is_choice())

    def transform(self, X: ArrayLike) -> Any:
        """The output of field c for each row, [rows, nodes], which another ART can take as input.

        A choice is the outcome of the search, and all zero if that fails. A distributed code is
        the one that the row first evokes, with no search.
        """
        rows, single = self._rows_to_answer(X)
        outputs = self._outputs(self._code(rows))
        return outputs[0] if single else self._framed(outputs, X)

    def trace(self, x: ArrayLike, *, vigilance: float | None = None) -> list[SearchStep]:
        inputs, vigilances = self._prepare(one_row(x), vigilance, afresh=False)
        steps, used = [], len(self._templates)
        if used:
            choices = self._templates @ inputs[0]
            search = self._search(self._templates, inputs[0], vigilances[0])
            winners = search.winners
            for step in np.flatnonzero(search.resets[1:] & (winners[:-1] != UNCLASSIFIED)):
                node, match = int(winners[step]), float(search.matches[step + 1])
                steps.append(SearchStep(node, False, float(choices[node]), match, False))
        self.labels_ = self._learn(inputs, vigilances, self._capacity(1))
        node = int(self.labels_[0])
        if node == used:
            steps.append(SearchStep(node, True, -math.inf, 1.0, True))
        elif node != UNCLASSIFIED:
            match = float(search.matches[1 - HOLD :].min())
            steps.append(SearchStep(node, False, float(choices[node]), match, True))
        return steps

    def _code(self, rows: NDArray[Any]) -> Floats:
        self._is_choice()
        return super()._code(_non_negative(rows))

    def _noise_limit(self, features: int) -> float:
        return math.sqrt(features)  # The paper's own example has θ above 1/√features.

    def _is_choice(self) -> bool:
        if self.code_threshold is not None:
            checks.positive("code_threshold", self.code_threshold, 1)
        return checks.one_of("code", self.code, ("choice", "distributed")) == "choice"

    def _learn(self, inputs: Floats, vigilances: Floats, capacity: int) -> Labels:
        templates, used = with_room(self._templates, capacity), len(self._templates)
        threshold, room = self._threshold(inputs.shape[1]), np.empty(inputs.shape[1])
        labels = np.empty(len(inputs), np.int64)
        for row, (x, vigilance) in enumerate(zip(inputs, vigilances, strict=True)):
            node = labels[row] = self._resonant(templates[:used], x, vigilance)
            if node != UNCLASSIFIED:
                vectors.recode(templates[node], x, float(self.rate), threshold, room)
            elif used < capacity:
                templates[used], labels[row], used = x, used, used + 1
        self._templates = templates[:used].copy()
        return labels

    def _classify(self, inputs: Floats, vigilance: float) -> Labels:
        return np.array([self._resonant(self._templates, x, vigilance) for x in inputs], np.int64)

    def _compare(self, one_input: Floats) -> tuple[Floats, Floats]:
        nodes = len(self._templates)
        matches = np.array([self._match_alone(z, one_input, nodes) for z in self._templates])
        matches[matches >= self._best_match(one_input, nodes) - _MARGIN] = 1.0
        return np.append(self._templates @ one_input, -np.inf), np.append(matches, 1.0)

    def _vigilance_against(self, match: float) -> float:
        return float(match) + _MARGIN

    def _outputs(self, inputs: Floats) -> Floats:
        outputs = np.zeros((len(inputs), self.n_nodes_))
        choice = self._is_choice()
        vigilance = vigilances_for(self.vigilance, 1)[0] if choice else 0.0
        for output, x in zip(outputs, inputs, strict=True):
            search = self._search(self._templates, x, vigilance, choice)
            if len(search.outputs) < PATIENCE:
                output[:] = search.outputs[-1]
        return outputs

    def _n_outputs(self) -> int:
        return self.n_nodes_

    def _resonant(self, weights: Floats, x: Floats, vigilance: float) -> int:
        if not len(weights):
            return UNCLASSIFIED
        outputs = self._search(weights, x, vigilance).outputs
        return int(outputs[-1].argmax()) if len(outputs) < PATIENCE else UNCLASSIFIED

    def _search(
        self, weights: Floats, x: Floats, vigilance: float, choice: bool = True
    ) -> Simulation:
        vigilances = np.array([min(vigilance, self._best_match(x, len(weights)))])
        return self._run(weights, _shown(x), vigilances, PATIENCE, hold=HOLD, choice=choice)

    def _best_match(self, x: Floats, nodes: int) -> float:
        """The most that can be asked of a template: the match that x would have with itself.

        That is below 1, as the transmitter is released faster onto the more active cells.
        """
        return self._match_alone(x, x, nodes) - _MARGIN

    def _match_alone(self, template: Floats, x: Floats, nodes: int) -> float:
        alone = self._run(template[None], _shown(x), np.zeros(1), PATIENCE, hold=HOLD, nodes=nodes)
        return float(alone.matches[1:].min())

    def _run(
        self,
        weights: Floats,
        inputs: Floats,
        vigilances: Floats,
        steps: int,
        *,
        hold: int = -1,
        choice: bool = True,
        nodes: int | None = None,
    ) -> Simulation:
        nodes = nodes or len(weights)
        if choice:  # 1/√(nodes of field c), where the free nodes are at least half of them.
            threshold = max(2 * nodes, _FEWEST_NODES) ** -0.5
        else:
            threshold = self.code_threshold or min(0.4, (nodes + 1) ** -0.5)
        course = np.empty((steps, len(weights))), np.empty(steps), np.empty(steps, np.bool_)
        noise = self._threshold(weights.shape[1])
        taken = transmitters.run(
            weights, inputs, vigilances, noise, float(threshold), choice, hold, *course
        )
        return Simulation(course[0][:taken], course[1][:taken], course[2][:taken])


def _shown(x: Floats) -> Floats:
    """A row of length 1 as an input that is as strong as the signals inside the network."""
    return x[None] / transmitters.INPUT_SCALE


def _non_negative(rows: NDArray[Any]) -> Floats:
    floats = checks.real(rows)
    if (floats < 0).any():
        row, place = np.argwhere(floats < 0)[0]
        raise InputError(
            f"Negative values in data: row {row} has {floats[row, place]:g} at index {place},"
            " and ART-3 takes none."
        )
    return floats
