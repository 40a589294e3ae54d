"""What all ARTs share: the search for a resonating node, and a vigilance that can move."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import checks
from atron.robot.memory.checks import InputError
from atron.robot.memory.estimator import Clusterer, column_names
from atron.robot.memory.resonance import UNCLASSIFIED
from atron.robot.memory.vectors import Floats

Labels = NDArray[np.int64]


@dataclass(frozen=True)
class SearchStep:
    """One node's turn in a search."""

    node: int
    free: bool
    choice: float  # Recognition: how strongly the input excites the node.
    match: float  # Comparison: how well the node's template fits the input.
    resonates: bool  # If not, the node is reset and the search goes on.


class ART(Clusterer):
    vigilance: float
    rate: float
    max_nodes: int | None
    epochs: int

    _templates: NDArray[Any]  # A row for each committed node, as the kernels hold it.

    @property
    @abstractmethod
    def templates_(self) -> NDArray[Any]: ...

    @abstractmethod
    def _code(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Check the rows, and turn them into the inputs that the nodes see."""

    @abstractmethod
    def _learn(self, inputs: NDArray[Any], vigilances: Floats, capacity: int) -> Labels: ...

    @abstractmethod
    def _classify(self, inputs: NDArray[Any], vigilance: float) -> Labels: ...

    @abstractmethod
    def _compare(self, one_input: NDArray[Any]) -> tuple[Floats, Floats]:
        """Choice and match of each committed node, and last of a free one."""

    @abstractmethod
    def _vigilance_against(self, match: float) -> float:
        """The lowest vigilance at which `match` fails."""

    @property
    def n_nodes_(self) -> int:
        """The number of categories."""
        self._require_fit()
        return len(self._templates)

    def fit(self, X: ArrayLike, y: object = None, *, vigilance: ArrayLike | None = None) -> Self:
        """Forget, then present the rows in order, until a pass changes nothing or `epochs` times.

        `vigilance` stands in for the setting during this call: one value, or one for each row.
        """
        self._passes(*self._prepare(X, vigilance, afresh=True), self.epochs)
        return self

    def partial_fit(
        self, X: ArrayLike, y: object = None, *, vigilance: ArrayLike | None = None
    ) -> Self:
        """Present one row or several, once each. `labels_` then holds their nodes."""
        self._passes(*self._prepare(X, vigilance, afresh=False), 1)
        return self

    def predict(self, X: ArrayLike) -> Any:
        """The committed node that resonates with each row, or -1. Nothing is learnt."""
        rows, single = self._rows_to_answer(X)
        inputs = self._fitting(self._code(rows))
        labels = self._classify(inputs, vigilances_for(self.vigilance, 1)[0])
        return int(labels[0]) if single else labels

    def trace(self, x: ArrayLike, *, vigilance: float | None = None) -> list[SearchStep]:
        """Present one row as `partial_fit` does, and tell which nodes were tried."""
        inputs, vigilances = self._prepare(one_row(x), vigilance, afresh=False)
        used, capacity = len(self._templates), self._capacity(1)
        choices, matches = self._compare(inputs[0])
        self.labels_ = self._learn(inputs, vigilances, capacity)
        winner = int(self.labels_[0])
        order = np.argsort(-choices[:capacity], kind="stable").tolist()
        tried = order if winner == UNCLASSIFIED else order[: order.index(winner) + 1]
        return [
            SearchStep(n, n == used, float(choices[n]), float(matches[n]), n == winner)
            for n in tried
        ]

    def punish(self, x: ArrayLike) -> int:
        """Reject the answer to `x`: raise `vigilance` until that node fails, and present `x` anew.

        Returns the node that takes it now. The vigilance stays raised.
        """
        row = self._rows_to_answer(one_row(x))[0]
        answer = int(self.predict(row)[0])
        raised = self.vigilance
        if answer != UNCLASSIFIED:
            raised = self._vigilance_against(self._compare(self._code(row)[0])[1][answer])
        if raised >= 1:
            raise InputError(f"node {answer} matches this row fully: no vigilance can part them.")
        self.partial_fit(row, vigilance=raised)
        self.vigilance = raised
        return int(self.labels_[0])

    def _passes(self, inputs: NDArray[Any], vigilances: Floats, epochs: int) -> None:
        for left in reversed(range(epochs)):
            old = self._learnt()
            self.labels_ = self._learn(inputs, vigilances, self._capacity(len(inputs)))
            if left and all(np.array_equal(a, old.get(k, ())) for k, a in self._learnt().items()):
                break

    def _check_settings(self, with_vigilance: bool = True) -> None:
        checks.whole("epochs", self.epochs, 1, 10**6)
        checks.positive("rate", self.rate, 1)
        if self.max_nodes is not None:
            checks.whole("max_nodes", self.max_nodes, 1, 2**62)
        if with_vigilance:
            vigilances_for(self.vigilance, 1)

    def _rule(self) -> object:
        """Equal for two networks whose vigilances can be compared."""
        return self._kind

    def _prepare(
        self, X: ArrayLike, vigilance: ArrayLike | None, *, afresh: bool
    ) -> tuple[NDArray[Any], Floats]:
        """Check everything, and only then start afresh if that is asked for or needed."""
        self._check_settings(with_vigilance=False)
        rows = self._rows_to_learn(X, afresh=afresh)
        vigilances = vigilances_for(self.vigilance if vigilance is None else vigilance, len(rows))
        inputs = self._code(rows)
        if afresh or not self.__sklearn_is_fitted__():
            self._know(rows.shape[1], column_names(X))
            self._forget(inputs)
        return self._fitting(inputs), vigilances

    def _forget(self, inputs: NDArray[Any]) -> None:
        self._templates = inputs[:0].copy()

    def _fitting(self, inputs: NDArray[Any]) -> NDArray[Any]:
        """The inputs, if they are coded as those were that made the templates."""
        return inputs

    def _capacity(self, arriving: int) -> int:
        used = len(self._templates)
        return max(used, min(used + arriving, self.max_nodes or used + arriving))


def with_room(nodes: NDArray[Any], capacity: int) -> NDArray[Any]:
    """A copy with zero rows added up to `capacity`."""
    larger = np.zeros((capacity, nodes.shape[1]), nodes.dtype)
    larger[: len(nodes)] = nodes
    return larger


def require_active(rows: NDArray[Any]) -> None:
    active = rows.any(axis=1)
    if not active.all():
        raise InputError(f"row {active.argmin()} is all zero, and ART has nothing to match in it.")


def one_row(x: ArrayLike) -> ArrayLike:
    if len(checks.items(x, None)[0]) != 1:
        raise InputError("give one row at a time.")
    return x


def vigilances_for(vigilance: ArrayLike, rows: int) -> Floats:
    values = np.asarray(vigilance)
    if values.dtype.kind not in "iuf" or values.shape not in ((), (rows,)):
        raise InputError(f"vigilance must be a number, or one for each of the {rows} rows.")
    right = (values >= 0) & (values < 1)
    if not right.all():
        raise InputError(f"vigilance must be at least 0 and below 1, not {values[~right][0]}.")
    return np.full(rows, values, np.float64)
