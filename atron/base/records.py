"""Records: the state that kernels work on, and how it is stored.

A record is declared as a class with annotated fields. `layout` makes the numpy type from it, and
mypy checks against it each field that a kernel uses. The class itself is never instantiated.

    class Herd:
        size: int
        weights: Annotated[np.ndarray, "f8", (9, 9)]
        members: Annotated[Rows[Member], 24]

State is stored as named columns of bytes, so that it outlives a change of layout.
"""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Columns = dict[str, bytes]
Row = TypeVar("Row")

_SCALARS = {float: "f8", int: "i8", bool: "?"}


class Rows(Protocol[Row]):
    """An array of records, as a kernel sees it."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Row]: ...

    def __getitem__(self, index: int, /) -> Row: ...

    def __setitem__(self, index: int, row: Row, /) -> None: ...


@cache
def layout(record: type, align: bool = True) -> np.dtype:
    """The numpy type of a record class, with the fields of its base classes first."""
    hints = get_type_hints(record, include_extras=True)
    return np.dtype([(name, _field_type(hint)) for name, hint in hints.items()], align=align)


def _field_type(hint: Any) -> np.dtype:
    if get_origin(hint) is not Annotated:
        return np.dtype(_SCALARS.get(hint, hint))
    held, *details = get_args(hint)
    if get_origin(held) is Rows:
        (row,) = get_args(held)
        while get_origin(row) is Rows:
            (row,) = get_args(row)
        return np.dtype((layout(row), details[0]))
    return np.dtype(tuple(details) if len(details) > 1 else details[0])


def to_columns(array: np.ndarray) -> Columns:
    return {name: array[name].tobytes() for name in array.dtype.names or ()}


def column_views(cell: np.ndarray) -> dict[str, memoryview]:
    """The columns of an array of one record, without a copy."""
    whole, fields = cell.view(np.uint8).data, (cell.dtype.fields or {}).items()
    return {name: whole[start : start + kind.itemsize] for name, (kind, start, *_) in fields}


def from_columns(columns: Columns, dtype: np.dtype) -> np.ndarray:
    """Raises KeyError or ValueError if the columns do not fit `dtype`."""
    fields = {
        name: np.frombuffer(columns[name], dtype[name].base).reshape(-1, *dtype[name].shape)
        for name in dtype.names or ()
    }
    (length,) = {len(field) for field in fields.values()}
    array = np.zeros(length, dtype)
    for name, field in fields.items():
        array[name] = field
    return array
