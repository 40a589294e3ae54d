"""ART-1 (Carpenter and Grossberg, 1987): categories of binary inputs. `resonance` has the rule.

In slow learning each bit of a template has a trace z, which starts at 1 on a newly committed node:

    z ← z + rate · ((t ∧ x) - z),    and the bit stays in the template while z ≥ ½
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel
from atron.robot.memory import archive, checks, resonance
from atron.robot.memory.art import ART, Labels, require_active, with_room
from atron.robot.memory.checks import InputError
from atron.robot.memory.resonance import UNCLASSIFIED, Words
from atron.robot.memory.vectors import Floats


class ART1(ART):
    """Sorts rows of 0 and 1 into as many categories as `vigilance` calls for.

    Args:
        vigilance: a node resonates if its template holds more than this share of the row's ones.
        rate: 1 is fast learning. At 0.5 or less, a template forgives a bit that is missing once.
        max_nodes: with so many committed, a row that fits none is unclassified (-1).
        complement: follow each row by its complement, so that zeros count as much as ones.
        epochs: the most passes that `fit` makes.

    >>> ART1(0.7).fit([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]).labels_.tolist()
    [0, 1, 0, 2]
    """

    _kind = "ART1"
    _non_negative = True
    _traces: Floats | None  # None while they are just the templates.

    def __init__(
        self,
        vigilance: float = 0.5,
        *,
        rate: float = 1.0,
        max_nodes: int | None = None,
        complement: bool = False,
        epochs: int = 1,
    ) -> None:
        self.vigilance = vigilance
        self.rate = rate
        self.max_nodes = max_nodes
        self.complement = complement
        self.epochs = epochs

    @property
    def templates_(self) -> NDArray[np.int8]:
        """Top-down: the bits that each category expects. Twice as wide with `complement`."""
        self._require_fit()
        octets = self._templates.astype("<u8").view(np.uint8)
        return np.unpackbits(octets, axis=1, count=self._bits, bitorder="little").view(np.int8)

    @property
    def weights_(self) -> Floats:
        """Bottom-up: L t / (L - 1 + |t|), with L = 2."""
        templates = self.templates_
        weights: Floats = 2 * templates / (1 + templates.sum(axis=1, keepdims=True))
        return weights

    @property
    def traces_(self) -> Floats:
        """How firmly each bit is held; after fast learning, the templates themselves."""
        self._require_fit()
        return (self.templates_ if self._traces is None else self._traces).astype(np.float64)

    def _code(self, rows: NDArray[Any]) -> Words:
        bits = checks.spelt(rows, (0, 1))
        if self.complement:
            bits = np.hstack([bits, 1 - bits])
        octets = np.zeros((len(bits), -(-bits.shape[1] // 64) * 8), np.uint8)
        packed = np.packbits(bits, axis=1, bitorder="little")
        octets[:, : packed.shape[1]] = packed
        inputs = octets.view("<u8")
        require_active(inputs)
        return inputs

    def _rule(self) -> object:
        return self._kind, bool(self.complement)

    def _forget(self, inputs: Words) -> None:
        super()._forget(inputs)
        self._bits, self._traces = self._bits_coded(), None

    def _fitting(self, inputs: Words) -> Words:
        if self._bits != self._bits_coded():
            raise InputError("complement has changed since the templates were learnt: call fit.")
        return inputs

    def _bits_coded(self) -> int:
        return self.n_features_in_ * (2 if self.complement else 1)

    def _learn(self, inputs: Words, vigilances: Floats, capacity: int) -> Labels:
        templates, used = with_room(self._templates, capacity), len(self._templates)
        labels = np.empty(len(inputs), np.int64)
        if self.rate == 1:
            used = _learn_fast(templates, used, inputs, self._bits, vigilances, labels)
            self._traces = None
        else:
            traces = with_room(self.traces_, capacity)
            used = _learn_slowly(templates, traces, used, inputs, vigilances, self.rate, labels)
            self._traces = traces[:used].copy()
        self._templates = templates[:used].copy()
        return labels

    def _classify(self, inputs: Words, vigilance: float) -> Labels:
        labels = np.empty(len(inputs), np.int64)
        _search_all(self._templates, inputs, self._bits, vigilance, labels)
        return labels

    def _compare(self, one_input: Words) -> tuple[Floats, Floats]:
        active = np.bitwise_count(one_input).sum()
        shared = np.bitwise_count(self._templates & one_input).sum(axis=1)
        choices = 2 * shared / (1 + np.bitwise_count(self._templates).sum(axis=1))
        return np.append(choices, active / (1 + self._bits)), np.append(shared / active, 1.0)

    def _vigilance_against(self, match: float) -> float:
        return float(match)

    def _learnt(self) -> dict[str, NDArray[Any]]:
        traces = {} if self._traces is None else {"traces": self._traces}
        return {"templates": self._templates, "bits": np.array([self._bits]), **traces}

    def _restore(self, saved: archive.Archive) -> None:
        self._bits = checks.whole("bits", saved.array("bits", np.int64, 1)[0], 1, 2**32)
        self._templates = saved.array("templates", np.uint64, None, -(-self._bits // 64))
        self._traces = None
        if "traces" in saved:
            self._traces = saved.array("traces", np.float64, len(self._templates), self._bits)


@kernel
def _learn_fast(
    templates: Words, used: int, inputs: Words, bits: int, vigilances: Floats, labels: Labels
) -> int:
    for row in range(len(inputs)):
        labels[row] = resonance.present(templates, used, inputs[row], bits, vigilances[row])
        used += int(labels[row] == used)
    return used


@kernel
def _learn_slowly(
    templates: Words,
    traces: Floats,
    used: int,
    inputs: Words,
    vigilances: Floats,
    rate: float,
    labels: Labels,
) -> int:
    bits = traces.shape[1]
    for row in range(len(inputs)):
        node = labels[row] = resonance.search(templates, used, inputs[row], bits, vigilances[row])
        if node == UNCLASSIFIED:
            continue
        for bit in range(bits):
            word, mask = bit // 64, np.uint64(1) << np.uint64(bit % 64)
            if node == used:
                traces[node, bit] = (inputs[row, word] & mask) != 0
            else:
                shared = (templates[node, word] & inputs[row, word] & mask) != 0
                traces[node, bit] += rate * (shared - traces[node, bit])
            if traces[node, bit] >= 0.5:
                templates[node, word] |= mask
            else:
                templates[node, word] &= ~mask
        used += int(node == used)
    return used


@kernel
def _search_all(
    templates: Words, inputs: Words, bits: int, vigilance: float, labels: Labels
) -> None:
    for row in range(len(inputs)):
        labels[row] = resonance.search(templates, len(templates), inputs[row], bits, vigilance)
