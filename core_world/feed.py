"""The public feed: tick records go out in batches, and the latest stay here to be fetched again."""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

import orjson

from atron.protocol.sockets import Socket

REMEMBERED_TICKS = 80_000
REMEMBERED_BYTES = 64 * 2**20
BATCH_BYTES = 2**17
BATCH_SECONDS = 0.025
HEARTBEAT_SECONDS = 0.5
FETCHED_BYTES = 2**18


class Batch(NamedTuple):
    first: int
    ticks: int
    records: bytes


class Feed:
    def __init__(self, socket: Socket, bulletin: Callable[..., bytes]) -> None:
        """`bulletin` encodes the world's state, with the further fields that it is given."""
        self._socket = socket
        self._bulletin = bulletin
        self._lines: list[bytes] = []
        self._line_bytes = 0
        self._next = 1
        self._batches: deque[Batch] = deque()
        self._batch_bytes = 0
        self._published = 0.0

    @property
    def first(self) -> int:
        """The oldest tick that can still be fetched."""
        return self._batches[0].first if self._batches else self._next - len(self._lines)

    def remember(self, record: dict[str, Any]) -> None:
        """Add a record without publishing it."""
        if record["tick"] != self._next:  # The recovery has skipped a damaged journal.
            self._close_batch()
            self._batches.clear()
            self._batch_bytes = 0
        self._add(record)
        if self._line_bytes >= BATCH_BYTES:
            self._close_batch()

    def tell(self, record: dict[str, Any]) -> None:
        self._add(record)
        self.publish_if_due(time.monotonic())

    def publish_if_due(self, now: float) -> None:
        interval = BATCH_SECONDS if self._lines else HEARTBEAT_SECONDS
        if now >= self._published + interval or self._line_bytes >= BATCH_BYTES:
            self.publish()

    def publish(self) -> None:
        """Send the state and the new records. A subscriber that lags misses them, and fetches."""
        first, count, records = self._close_batch()
        self._socket.send(self._bulletin(first=first, count=count, records=records))
        self._published = time.monotonic()

    def fetch(self, tick: int) -> bytes:
        """A bulletin with some records from `tick` or just before, or else from the oldest."""
        if self._lines:
            self.publish()
        start = max(0, bisect_right(self._batches, tick, key=lambda batch: batch.first) - 1)
        count, records = 0, bytearray()
        for batch in islice(self._batches, start, None):
            count += batch.ticks
            records += batch.records
            if len(records) >= FETCHED_BYTES:
                break
        first = self._batches[start].first if count else self._next
        return self._bulletin(first=first, count=count, records=records)

    def start_at(self, tick: int) -> None:
        """End the recovery: `tick` is the next to be told."""
        self._close_batch()
        self._next = tick

    def _add(self, record: dict[str, Any]) -> None:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
        self._lines.append(line)
        self._line_bytes += len(line)
        self._next = record["tick"] + 1

    def _close_batch(self) -> Batch:
        batch = Batch(self._next - len(self._lines), len(self._lines), b"".join(self._lines))
        self._lines, self._line_bytes = [], 0
        if batch.ticks:
            self._batches.append(batch)
            self._batch_bytes += len(batch.records)
        while self._batch_bytes > REMEMBERED_BYTES or self._next - self.first > REMEMBERED_TICKS:
            self._batch_bytes -= len(self._batches.popleft().records)
        return batch
