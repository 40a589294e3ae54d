"""Structured arrays as named columns of bytes, so that stored state outlives a change of layout."""

import numpy as np

Columns = dict[str, bytes]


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
