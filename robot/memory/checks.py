"""Checks on what a memory is given. They all run before it changes, and kernels rely on them."""

import sys
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.base.errors import AtronError

# Squared distances between larger numbers would overflow.
LARGEST_VALUE = 1e150


class InputError(AtronError, ValueError):
    """Data, a setting or a file that a memory cannot take. The memory is as it was."""


class NotFittedError(InputError, AttributeError):
    """An answer was asked of a memory that has learnt nothing."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


class InputTypeError(InputError, TypeError):
    """The data holds something that is neither a number nor a text."""


def not_fitted(message: str) -> NotFittedError:
    """Where scikit-learn is in use, the error is also of its class, which its users catch."""
    theirs = sys.modules.get("sklearn.exceptions")
    bases = (NotFittedError, theirs.NotFittedError) if theirs else (NotFittedError,)
    error: NotFittedError = type("NotFittedError", bases, {})(message)
    return error


def items(
    data: ArrayLike, width: int | None, noun: str = "row", taker: str = ""
) -> tuple[NDArray[Any], bool]:
    """`data` as a table of numbers with a row for each item, and whether it was a single item.

    Some messages end in scikit-learn's own words, which its checks look for.
    """
    if hasattr(data, "toarray"):
        raise InputError("a sparse matrix is not supported: pass X.toarray().")
    if np.ma.is_masked(data):
        raise InputError("the data has masked values: fill them in, or leave their rows out.")
    try:
        array = np.asarray(data)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(f"{noun}s must be numbers, and all of one length: {error}") from None
    if array.dtype.kind not in "biuf":
        more = " Complex data not supported." if array.dtype.kind == "c" else ""
        raise InputError(f"{noun}s must be real numbers, not {array.dtype.name}.{more}")
    if array.ndim not in (1, 2):
        raise InputError(f"expected one {noun} or a table of them, not the shape {array.shape}.")
    if not (found := array.shape[-1]):
        raise InputError(
            f"the data has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    if width is not None and found != width:
        more = f" X has {found} features, but {taker} is expecting {width} features as input."
        raise InputError(f"a {noun} must have {width} values, not {found}.{more if taker else ''}")
    return np.atleast_2d(array), array.ndim == 1


def real(rows: NDArray[Any]) -> NDArray[np.float64]:
    """The rows as contiguous floats, all of them finite."""
    floats = np.require(rows, np.float64, ["C", "W"])
    if floats.size and not -LARGEST_VALUE <= floats.min() <= floats.max() <= LARGEST_VALUE:
        wanted = f"finite and within ±{LARGEST_VALUE:g}"
        raise _first_wrong(floats, np.abs(floats) <= LARGEST_VALUE, "row", wanted)
    return floats


def spelt(rows: NDArray[Any], alphabet: Sequence[int], noun: str = "row") -> NDArray[np.int8]:
    """A copy of the rows as small integers, all of them from `alphabet`."""
    right = rows == alphabet[0]
    for letter in alphabet[1:]:
        right |= rows == letter
    if not right.all():
        wanted = f"{', '.join(map(str, alphabet[:-1]))} or {alphabet[-1]}"
        raise _first_wrong(rows, right, noun, wanted)
    return rows.astype(np.int8, order="C")


def whole(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def positive(name: str, value: object, most: float) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= most:
        raise InputError(f"{name} must be above 0 and at most {most:g}, not {value!r}.")
    return float(value)


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def seed(value: object) -> int | None:
    return None if value is None else whole("random_state", value, 0, 2**64 - 1)


def _first_wrong(rows: NDArray[Any], right: NDArray[Any], noun: str, wanted: str) -> InputError:
    row, place = np.unravel_index(right.argmin(), right.shape)
    value = "NaN" if np.isnan(rows[row, place]) else rows[row, place]
    return InputError(f"{noun} {row} has {value} at index {place}; every value must be {wanted}.")
