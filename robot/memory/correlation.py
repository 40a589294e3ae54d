"""The rules of the correlation memories: Nakano's Associatron, and Hopfield's net.

associate   T ← T + count · x yᵀ
recall      y = sgn(sgn(T)ᵀ x)
project     W ← W + rate · e eᵀ / (e·x),    e = x - W x, the part not yet recalled
"""

from typing import Any

from numpy.typing import NDArray

from atron.base.jit import kernel

Numbers = NDArray[Any]

# The matrix of so many cells takes 2 GiB.
LARGEST_SIZE = 16_384
LARGEST_COUNT = 10**9

# Below this share of |x|², what is left to learn of a pattern is rounding error.
_LEARNT = 1e-9


@kernel
def associate(matrix: Numbers, x: Numbers, y: Numbers, count: int) -> None:
    """Add `count` times the outer product of `x` (rows) and `y` (columns)."""
    for i in range(len(x)):
        if x[i] != 0:
            step = count * x[i]
            for j in range(len(y)):
                matrix[i, j] += step * y[j]


@kernel
def vote(matrix: Numbers, cue: Numbers, out: Numbers) -> None:
    """Each known cell of `cue` (rows) votes on each cell of `out` (columns), by the sign of T."""
    for j in range(len(out)):
        out[j] = 0
    for i in range(len(cue)):
        known = cue[i]
        if known != 0:
            for j in range(len(out)):
                out[j] += known * (int(matrix[i, j] > 0) - int(matrix[i, j] < 0))


@kernel
def recall(matrix: Numbers, cue: Numbers, out: Numbers) -> None:
    """The sign of the vote, 0 for a tie. The type of `out` must hold the whole vote."""
    vote(matrix, cue, out)
    for j in range(len(out)):
        out[j] = int(out[j] > 0) - int(out[j] < 0)


@kernel
def field(weights: Numbers, state: Numbers, cell: int) -> float:
    """What the other cells say to `cell`: its row of the weights times the state, less itself."""
    total = 0.0
    for other in range(len(state)):
        if other != cell:
            total += weights[cell, other] * state[other]
    return total


@kernel
def project(weights: Numbers, x: Numbers, rate: float, residual: Numbers) -> None:
    """Learn the share `rate` of what `weights` do not yet recall of `x`; `residual` is scratch.

    From zero weights, rate 1 gives exactly the projection onto the patterns seen. Any rate from
    0 to 1 keeps the weights symmetric with eigenvalues from 0 to 1, and so does decay toward 0.
    The diagonal is needed for learning and is kept; `field` leaves it out.
    """
    unlearnt, length = 0.0, 0.0
    for i in range(len(x)):
        residual[i] = x[i] - field(weights, x, i) - weights[i, i] * x[i]
        unlearnt += residual[i] * x[i]
        length += x[i] * x[i]
    if unlearnt > _LEARNT * length:
        step = rate / unlearnt
        for i in range(len(x)):
            for j in range(len(x)):
                weights[i, j] += step * (residual[i] * residual[j])
