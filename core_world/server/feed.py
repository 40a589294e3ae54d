"""The public feed: tick records go out in batches, and the latest stay here to be fetched again."""

import mmap
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from atron.protocol.sockets import Socket

REMEMBERED_TICKS = 80_000
REMEMBERED_BYTES = 64 * 2**20
VOLUME_BYTES = 2**18
BATCH_SECONDS = 0.025
HEARTBEAT_SECONDS = 0.5


class Volume(NamedTuple):
    """Older records. They lie outside the heap, which their coming and going would fragment."""

    first: int
    ticks: int
    records: mmap.mmap


class Feed:
    def __init__(self, socket: Socket, bulletin: Callable[..., bytes]) -> None:
        """`bulletin` encodes the world's state, with the further fields that it is given."""
        self._socket, self._bulletin = socket, bulletin
        self._volumes: deque[Volume] = deque()
        self._lines: list[bytes] = []  # the newest records, which are in no volume yet
        self._volume_bytes = self._line_bytes = 0
        self._next = self._untold = 1  # the coming tick, and the first that is not published
        self._published = 0.0

    @property
    def first(self) -> int:
        """The oldest tick that can still be fetched."""
        return self._volumes[0].first if self._volumes else self._next - len(self._lines)

    def remember(self, record: dict[str, Any]) -> None:
        """Add a record without publishing it."""
        self.start_at(record["tick"])
        self._add(record)
        if self._line_bytes >= VOLUME_BYTES:
            self._bind()

    def start_at(self, tick: int) -> None:
        """`tick` is the next to be told."""
        if tick != self._next:  # The recovery has skipped a damaged journal.
            self._volumes, self._lines = deque(), []
            self._volume_bytes = self._line_bytes = 0
        self._next = self._untold = tick

    def tell(self, record: dict[str, Any]) -> None:
        self._add(record)
        self.publish_if_due(time.monotonic())

    def publish_if_due(self, now: float) -> None:
        interval = BATCH_SECONDS if self._untold < self._next else HEARTBEAT_SECONDS
        if now >= self._published + interval or self._line_bytes >= VOLUME_BYTES:
            self.publish()

    def publish(self) -> None:
        """Send the state and the new records. A subscriber that lags misses them, and fetches."""
        self._socket.send(self._newest(self._untold))
        self._untold, self._published = self._next, time.monotonic()
        if self._line_bytes >= VOLUME_BYTES:
            self._bind()

    def fetch(self, tick: int) -> bytes:
        """A bulletin with some records from `tick` or just before, or else from the oldest."""
        if not self._volumes or tick >= self._next - len(self._lines):
            return self._newest(tick)
        place = bisect_right(self._volumes, tick, key=lambda volume: volume.first)
        first, count, records = self._volumes[max(0, place - 1)]
        return self._bulletin(first=first, count=count, records=records[:])

    def _newest(self, tick: int) -> bytes:
        """A bulletin with the records from `tick` on that are in no volume."""
        lines = self._lines[max(0, tick - self._next + len(self._lines)) :]
        count = len(lines)
        return self._bulletin(first=self._next - count, count=count, records=b"".join(lines))

    def _add(self, record: dict[str, Any]) -> None:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
        self._lines.append(line)
        self._line_bytes += len(line)
        self._next += 1

    def _bind(self) -> None:
        records = mmap.mmap(-1, self._line_bytes, mmap.MAP_PRIVATE)
        records.write(b"".join(self._lines))
        self._volumes.append(Volume(self._next - len(self._lines), len(self._lines), records))
        self._volume_bytes += self._line_bytes
        self._lines, self._line_bytes = [], 0
        while self._volume_bytes > REMEMBERED_BYTES or self._next - self.first > REMEMBERED_TICKS:
            self._volume_bytes -= len(self._volumes.popleft().records)
