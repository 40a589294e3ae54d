"""Nakano's Associatron (1972): store by T ← T + count · x xᵀ, recall by sgn(sgn(T) · cue)."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import archive, checks, correlation
from atron.robot.memory.correlation import LARGEST_COUNT, LARGEST_SIZE

_ALPHABET = (-1, 0, 1)


class Associatron:
    """A memory of patterns in {-1, 0, +1} that completes a cue in one step. 0 means unknown.

    >>> Associatron(4).store([1, -1, 1, -1]).recall([1, 0, 0, 0]).tolist()
    [1, -1, 1, -1]
    """

    def __init__(self, size: int) -> None:
        self.size = checks.whole("size", size, 1, LARGEST_SIZE)
        self.reset()

    def __repr__(self) -> str:
        return f"Associatron({self.size})"

    @property
    def matrix(self) -> NDArray[np.int64]:
        """A copy of T."""
        return self._matrix.copy()

    def reset(self) -> None:
        """Forget everything."""
        self._matrix = np.zeros((self.size, self.size), np.int64)
        self._signs: NDArray[np.int8] | None = None

    def store(self, patterns: ArrayLike, count: int = 1) -> Self:
        """Store each pattern `count` times. A negative count takes it out again."""
        rows = checks.spelt(checks.items(patterns, self.size, "pattern")[0], _ALPHABET, "pattern")
        count = checks.whole("count", count, -LARGEST_COUNT, LARGEST_COUNT)
        self._signs = None
        for x in rows:
            correlation.associate(self._matrix, x, x, count)
        return self

    def recall(self, cues: ArrayLike) -> NDArray[np.int32]:
        """sgn(sgn(T) · cue), with 0 where the vote is tied."""
        return self._ask(correlation.recall, cues)

    def votes(self, cues: ArrayLike) -> NDArray[np.int32]:
        """sgn(T) · cue: by how many votes each cell is recalled."""
        return self._ask(correlation.vote, cues)

    def field(self, cues: ArrayLike) -> NDArray[np.int64]:
        """T · cue, with nothing quantised."""
        rows, single = checks.items(cues, self.size, "cue")
        fields: NDArray[Any] = np.einsum(
            "ci,ij", checks.spelt(rows, _ALPHABET, "cue"), self._matrix
        )
        return fields[0] if single else fields

    def save(self, path: archive.FilePath) -> None:
        archive.write(path, "Associatron", {"size": self.size}, matrix=self._matrix)

    @classmethod
    def load(cls, path: archive.FilePath) -> Self:
        with archive.read(path, "Associatron") as saved:
            memory = cls(saved.header["size"])
            memory._matrix = saved.array("matrix", np.int64, memory.size, memory.size)
        return memory

    def _ask(self, rule: Callable[..., None], cues: ArrayLike) -> NDArray[np.int32]:
        rows, single = checks.items(cues, self.size, "cue")
        rows = checks.spelt(rows, _ALPHABET, "cue")
        if self._signs is None:
            # Recall reads only the signs, and as bytes they are an eighth of the traffic.
            self._signs = np.sign(self._matrix).astype(np.int8)
        answers = np.empty(rows.shape, np.int32)
        for cue, answer in zip(rows, answers, strict=True):
            rule(self._signs, cue, answer)
        return answers[0] if single else answers
