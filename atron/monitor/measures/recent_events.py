"""Events in the order of their ticks, of which the oldest are dropped as a run goes on."""

import os
import tempfile
import weakref
from array import array
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path

import numpy as np

BLOCK = 8192  # events that go to the file, or come from it, at a time
STORED = np.dtype([("tick", "i8"), ("number", "u4")])


class RecentEvents:
    """Append to `ticks`, and to `numbers` if the events are of several sorts.

    With a `folder`, the older ones lie there in a file without a name, so memory does not grow.
    """

    def __init__(self, folder: Path | None) -> None:
        self.ticks, self.numbers = array("q"), array("I")
        self._folder, self._file = folder, -1
        self._start = self._end = 0  # of the events in the file that are not dropped
        self._stored = np.zeros(0, np.int64)  # how many of those have each number

    def __len__(self) -> int:
        return len(self.ticks) + self._end - self._start

    def counts(self) -> list[int]:
        """Of each number."""
        return _added(self._stored, np.bincount(self.numbers)).tolist()  # type: ignore[no-any-return]

    def drop_until(self, tick: float) -> None:
        while self._start < self._end:
            size = min(BLOCK, self._end - self._start) * STORED.itemsize
            block = np.frombuffer(os.pread(self._file, size, self._start * STORED.itemsize), STORED)
            past = block["number"][block["tick"] <= tick]
            self._stored = _added(self._stored, -np.bincount(past))
            self._start += len(past)
            if len(past) < len(block):
                break
        self._forget(bisect_right(self.ticks, tick))
        if self._folder and len(self.ticks) >= BLOCK:
            with suppress(OSError):  # Then they stay in memory.
                self._store()

    def _store(self) -> None:
        if self._file < 0:
            with tempfile.TemporaryFile(dir=self._folder) as file:
                self._file = os.dup(file.fileno())
            weakref.finalize(self, os.close, self._file)
        block = np.zeros(len(self.ticks), STORED)
        block["tick"], block["number"] = self.ticks, self.numbers or 0
        if os.pwrite(self._file, block.tobytes(), self._end * STORED.itemsize) == block.nbytes:
            self._stored = _added(self._stored, np.bincount(block["number"]))
            self._end += len(block)
            self._forget(len(block))

    def _forget(self, count: int) -> None:
        del self.ticks[:count], self.numbers[:count]


def _added(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    total = np.zeros(max(len(some), len(others)), np.int64)
    total[: len(some)] = some
    total[: len(others)] += others
    return total
