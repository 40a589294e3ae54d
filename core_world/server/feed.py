"""The public feed: tick records go out in batches, and can be fetched again.

The latest batches stay in memory. Older records are made again from the journals.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from atron.core_world.server.journal import Replay, replay_from
from atron.protocol.sockets import Socket

# How far back any monitor can fetch, whichever is less. The run's own can fetch all that it lacks.
PROMISED_TICKS, PROMISED_BYTES = 80_000, 64 * 2**20
MEMORY_BYTES = 8 * 2**20
BATCH_BYTES = 2**18
BATCH_SECONDS = 0.025
HEARTBEAT_SECONDS = 0.5
MOST_REPLAYS = 8  # that are held open for monitors which are catching up


class Batch(NamedTuple):
    first: int
    ticks: int
    records: bytes


def line_of(record: dict[str, Any]) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


class Feed:
    def __init__(
        self, socket: Socket, bulletin: Callable[..., bytes], folder: Path, tick: int
    ) -> None:
        """`bulletin` encodes the world's state with further fields. The world is at `tick`."""
        self._socket, self._bulletin, self._folder = socket, bulletin, folder
        self.last_line: bytes | None = None
        self._batches: deque[Batch] = deque()
        self._lines: list[bytes] = []  # not yet published
        self._first = self._untold = tick + 1  # the oldest tick in memory, and that of `_lines`
        self._batch_bytes = self._line_bytes = 0
        self._published = 0.0
        self._replays: dict[int, Iterator[Replay]] = {}  # by the tick that is wanted of each

    @property
    def promised_from(self) -> int:
        """The oldest tick that every monitor must be able to fetch."""
        ticks = PROMISED_BYTES * (self._untold - self._first) // max(1, self._batch_bytes)
        return self._untold - min(PROMISED_TICKS, ticks or PROMISED_TICKS)

    def add(self, record: dict[str, Any]) -> None:
        line = self.last_line = line_of(record)
        self._lines.append(line)
        self._line_bytes += len(line)

    def publish_if_due(self, now: float) -> None:
        interval = BATCH_SECONDS if self._lines else HEARTBEAT_SECONDS
        if now >= self._published + interval or self._line_bytes >= BATCH_BYTES:
            self.publish()

    def publish(self) -> None:
        """Send the state and the new records. A subscriber that lags misses them, and fetches."""
        batch = Batch(self._untold, len(self._lines), b"".join(self._lines))
        self._socket.send(self._encode(batch))
        self._published = time.monotonic()
        if batch.ticks:
            self._batches.append(batch)
            self._untold += batch.ticks
            self._batch_bytes += self._line_bytes
            self._lines, self._line_bytes = [], 0
        while self._batch_bytes > MEMORY_BYTES:
            oldest = self._batches.popleft()
            self._first += oldest.ticks
            self._batch_bytes -= len(oldest.records)

    def fetch(self, tick: int) -> bytes:
        """A bulletin with some records from `tick` or just before, or else from the oldest.

        If a replay has not come as far as `tick` yet, it has none, and the monitor asks again.
        """
        if tick < self._first and (batch := self._replay(max(1, tick))):
            return self._encode(batch)
        parts: list[Batch] = []
        size = 0
        for batch in self._batches:
            if batch.first + batch.ticks > tick and size < BATCH_BYTES:
                parts.append(batch)
                size += len(batch.records)
        first, count = parts[0].first if parts else self._untold, sum(p.ticks for p in parts)
        return self._encode(Batch(first, count, b"".join(part.records for part in parts)))

    def _replay(self, tick: int) -> Batch | None:
        held = self._replays.pop(tick, None)
        steps = held or replay_from(self._folder, tick)
        first, size, end = tick, 0, time.monotonic() + BATCH_SECONDS
        lines: list[bytes] = []
        for replay in steps:
            if replay.world.tick >= self._first:
                break
            if replay.world.tick >= tick:
                first = first if lines else replay.world.tick
                lines.append(line_of(replay.world.record()))
                size += len(lines[-1])
            if size >= BATCH_BYTES or time.monotonic() > end:
                if len(self._replays) == MOST_REPLAYS:
                    del self._replays[next(iter(self._replays))]
                self._replays[first + len(lines)] = steps
                return Batch(first, len(lines), b"".join(lines))
        if lines:
            return Batch(first, len(lines), b"".join(lines))
        return self._replay(tick) if held else None  # The journal has grown since it was read.

    def _encode(self, batch: Batch) -> bytes:
        return self._bulletin(first=batch.first, count=batch.ticks, records=batch.records)
