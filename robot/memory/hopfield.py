"""Hopfield's net: each cell takes the sign of its field T · s, and E = -½ sᵀ T s never rises
while they do so one at a time. T is symmetric, unquantised, and has a zero diagonal.

    hebb         T ← T + x xᵀ
    coactive     +1 where both cells are +1, -1 for every other pair
    projection   T is the projection onto the stored patterns, which makes each a fixed point
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.base.jit import kernel
from atron.robot.memory import archive, checks, correlation
from atron.robot.memory.checks import InputError
from atron.robot.memory.correlation import LARGEST_COUNT, LARGEST_SIZE, Numbers

RULES = ("hebb", "coactive", "projection")
MODES = ("synchronous", "asynchronous")

# A field this near to zero is a tie that rounding has hidden.
_TIE = 1e-9
_CUES_AT_ONCE = 1024


class Hopfield:
    """A memory of patterns in {-1, +1} that settles from a cue, in which 0 means unknown.

    `random_state` fixes the order in which cells take their turns in asynchronous recall.
    """

    def __init__(self, size: int, rule: str = "hebb", *, random_state: int | None = 0) -> None:
        self.size = checks.whole("size", size, 1, LARGEST_SIZE)
        self.rule = checks.one_of("rule", rule, RULES)
        self.random_state = checks.seed(random_state)
        self.reset()

    def __repr__(self) -> str:
        return f"Hopfield({self.size}, {self.rule!r})"

    @property
    def matrix(self) -> NDArray[np.float64]:
        """A copy of T."""
        matrix = self._weights.copy()
        np.fill_diagonal(matrix, 0)
        return matrix

    def reset(self) -> None:
        """Forget everything."""
        self._weights = np.zeros((self.size, self.size))
        self._couplings: tuple[Numbers, Numbers] | None = None

    def store(self, patterns: ArrayLike, count: int = 1) -> Self:
        """Store each pattern `count` times. A negative count takes it out again.

        The projection rule learns a pattern whole the first time, and cannot take it out.
        """
        rows = checks.spelt(checks.items(patterns, self.size, "pattern")[0], (-1, 1), "pattern")
        least = 0 if self.rule == "projection" else -LARGEST_COUNT
        count = checks.whole("count", count, least, LARGEST_COUNT)
        self._couplings = None
        if self.rule == "hebb":
            for x in rows:
                correlation.associate(self._weights, x, x, count)
        elif self.rule == "coactive":
            for active in (rows + 1) // 2:
                correlation.associate(self._weights, active, active, 2 * count)
            self._weights -= count * len(rows)
        elif count:
            residual = np.empty(self.size)
            for x in rows:
                correlation.project(self._weights, x, 1.0, residual)
        return self

    def field(self, cues: ArrayLike) -> NDArray[np.float64]:
        """The raw field T · cue."""
        states, single = self._states(cues)
        fields: Numbers = states @ self._weights - states * self._weights.diagonal()
        return fields[0] if single else fields

    def energy(self, states: ArrayLike) -> Any:
        """-½ sᵀ T s: a number for one state, an array for several."""
        return -0.5 * (self.field(states) * np.asarray(states)).sum(axis=-1)

    def recall(
        self,
        cues: ArrayLike,
        mode: str = "synchronous",
        *,
        steps: int = 100,
        clamp: ArrayLike = False,
    ) -> NDArray[np.int8]:
        """Update every free cell until none changes, `steps` times at most. A zero field gives +1.

        `clamp` holds cells at the cue's value: True for all its known cells, or a mask of booleans.
        A cue gets the same answer alone as in a batch.
        """
        states, single = self._states(cues)
        together = checks.one_of("mode", mode, MODES) == "synchronous"
        steps = checks.whole("steps", steps, 1, LARGEST_COUNT)
        free = ~_held(clamp, states)
        if self._couplings is None:
            self._couplings = self._prepare()
        matrix, narrow = self._couplings
        for start in range(0, len(states), _CUES_AT_ONCE):
            part = slice(start, start + _CUES_AT_ONCE)
            fields = states[part].astype(matrix.dtype) @ matrix
            moving = np.ones(len(fields), np.bool_)
            order = np.arange(self.size)
            chance = None if together else np.random.default_rng(self.random_state)
            for _ in range(steps):
                if chance:
                    chance.shuffle(order)
                _sweep(narrow, states[part], fields, free[part], moving, order, together)
                if not moving.any():
                    break
        return states[0] if single else states

    def save(self, path: archive.FilePath) -> None:
        saved = self.to_archive()
        archive.write(path, "Hopfield", saved.header, **saved.arrays)

    @classmethod
    def load(cls, path: archive.FilePath) -> Self:
        with archive.read(path, "Hopfield") as saved:
            return cls.from_archive(saved)

    def to_archive(self) -> archive.Archive:
        """The net as part of a larger file."""
        settings = {"size": self.size, "rule": self.rule, "random_state": self.random_state}
        return archive.Archive({"settings": settings}, {"weights": self._weights})

    @classmethod
    def from_archive(cls, saved: archive.Archive) -> Self:
        memory = cls(**saved.header["settings"])
        memory._weights = saved.array("weights", np.float64, memory.size, memory.size)
        return memory

    def _states(self, cues: ArrayLike) -> tuple[NDArray[np.int8], bool]:
        rows, single = checks.items(cues, self.size, "cue")
        return checks.spelt(rows, (-1, 0, 1), "cue"), single

    def _prepare(self) -> tuple[Numbers, Numbers]:
        """T for the first fields and T for their changes, in the fastest types that are exact."""
        matrix = self.matrix
        if self.rule == "projection":
            # Where two patterns differ in one cell, the others say nothing of it: let it stay.
            np.fill_diagonal(matrix, 100 * _TIE)
        elif np.abs(matrix).max() < 2**15 and np.abs(matrix).sum(axis=1).max() < 2**23:
            return matrix.astype(np.float32), matrix.astype(np.int16)
        return matrix, matrix


def _held(clamp: ArrayLike, states: NDArray[np.int8]) -> NDArray[np.bool_]:
    mask = np.asarray(clamp)
    if mask.dtype != np.bool_ or mask.shape not in ((), states.shape[1:], states.shape):
        raise InputError(f"clamp must be True, False or a mask of {states.shape[1]} booleans.")
    held: NDArray[np.bool_] = (states != 0) & np.broadcast_to(mask, states.shape).copy()
    if mask.ndim and (held != mask).any():
        raise InputError("clamp holds a cell that is unknown (0) in the cue.")
    return held


@kernel
def _sweep(
    couplings: Numbers,
    states: Numbers,
    fields: Numbers,
    free: Numbers,
    moving: Numbers,
    order: Numbers,
    together: bool,
) -> None:
    """Give each free cell of each moving state one turn. Only a change costs a row of T."""
    before = np.empty_like(fields[0])
    for cue in range(len(states)):
        if not moving[cue]:
            continue
        state, field, moving[cue] = states[cue], fields[cue], False
        restless = False
        for cell in range(len(field)):
            before[cell] = field[cell]
            restless |= free[cue, cell] & (2 * int(field[cell] > -_TIE) - 1 != state[cell])
        if not restless:
            continue
        seen = before if together else field
        for cell in order:
            sign = 2 * int(seen[cell] > -_TIE) - 1
            if sign != state[cell] and free[cue, cell]:
                change = np.float32(sign - state[cell])
                for other in range(len(field)):
                    field[other] += change * couplings[cell, other]
                state[cell], moving[cue] = sign, True
