"""What a user's measure is given: a run's tick records, kept on disk so that any length fits."""

import os
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, Self, overload

import orjson

Record = dict[str, Any]


@dataclass(frozen=True)
class Records(Sequence[Record]):
    """The records as the log has them. Each is read anew, so no measure can spoil another's."""

    header: Mapping[str, Any]  # with `seed` and `scenario`
    _read: Callable[[int], Record]
    _numbers: range

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Record]:
        return map(self._read, self._numbers)

    @overload
    def __getitem__(self, index: int) -> Record: ...

    @overload
    def __getitem__(self, index: slice) -> Self: ...

    def __getitem__(self, index: int | slice) -> Record | Self:
        if isinstance(index, slice):
            return replace(self, _numbers=self._numbers[index])
        return self._read(self._numbers[index])


class RecordFile:
    """`on_read` is called for each record that is read."""

    def __init__(
        self, file: BinaryIO, header: Mapping[str, Any], on_read: Callable[[], None]
    ) -> None:
        self._file, self._header, self._on_read = file, orjson.dumps(header), on_read
        self._ends = array("q", [0])

    def append(self, record: Record) -> None:
        self._ends.append(self._ends[-1] + self._file.write(orjson.dumps(record)))

    def so_far(self) -> Records:
        self._file.flush()
        return Records(orjson.loads(self._header), self._read, range(len(self._ends) - 1))

    def _read(self, number: int) -> Record:
        self._on_read()
        start, end = self._ends[number], self._ends[number + 1]
        record: Record = orjson.loads(os.pread(self._file.fileno(), end - start, start))
        return record
