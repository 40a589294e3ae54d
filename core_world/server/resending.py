"""Percepts that a robot has answered and then lost in a power cut, made again from the journals."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from atron.base.storage import DamagedError, numbered
from atron.core_world.server.journal import Journal, Replay
from atron.protocol.codec import VERSION, encode
from atron.protocol.messages import LARGEST_TO_ROBOT, PerceptMessage, Resent

BATCH_BYTES = LARGEST_TO_ROBOT - 2048  # The rest is for the last percept and the envelope.
REST = 10  # times as long as a robot's last replay took, before it gets another
LEAST_REST = 0.05  # seconds


@dataclass
class Progress:
    """Of one robot's replay."""

    percepts: Iterator[PerceptMessage] | None = None
    tick: int = 0  # of the last that was sent
    seconds: float = 0.0  # that the replay has taken
    rests_until: float = 0.0


class Resender:
    def __init__(self, journal: Journal, run: str) -> None:
        self.batches = 0  # that were sent
        self._journal, self._run = journal, run
        self._progress: defaultdict[str, Progress] = defaultdict(Progress)

    def answer(self, name: str, after: int) -> bytes | None:
        """The message with the next percepts after that tick. None if the robot must wait."""
        own, began = self._progress[name], time.monotonic()
        if not own.percepts or own.tick != after:
            if began < own.rests_until:
                return None
            self._journal.flush()
            own = self._progress[name] = Progress(self._percepts(name, after))
        frames: list[bytes] = []
        for percept in own.percepts or ():
            own.tick = percept.tick
            frames.append(encode(percept))
            if sum(map(len, frames)) >= BATCH_BYTES:
                break
        else:
            own.percepts = None
        own.seconds += (now := time.monotonic()) - began
        own.rests_until = now + max(LEAST_REST, REST * own.seconds)
        self.batches += bool(frames)
        return Resent(v=VERSION, run=self._run, after=after, percepts=frames).pack()

    def _percepts(self, name: str, tick: int) -> Iterator[PerceptMessage]:
        """Those after `tick`, for as long as none is missing."""
        last = self._journal.answered.get(name, 0)
        if tick >= last or not (replay := self._replay(name, tick)):
            return
        for _ in replay:
            if replay.before <= tick < replay.tick:
                tick = replay.tick
                yield PerceptMessage(*replay.fields, v=VERSION, run=self._run)
            if tick >= last or replay.answered.get(name, 0) > tick:
                return

    def _replay(self, name: str, tick: int) -> "RobotReplay | None":
        starts = [*numbered(self._journal.folder, ".journal")]
        for start in [start for start in reversed(starts) if start <= tick] or starts[:1]:
            with contextlib.suppress(DamagedError):
                return RobotReplay(self._journal.folder, start, name)
        return None


class RobotReplay(Replay):
    """It notes the last percept that one robot has answered. A journal's entry has at most one."""

    def __init__(self, folder: Path, start: int, name: str) -> None:
        super().__init__(folder, start)
        self.fields: tuple[Any, ...] = ()
        self.tick = self.before = 0  # of that percept, and of the one before it
        self._name = name

    def _call(self, method: str, *arguments: Any) -> None:
        if method == "act" and arguments[0] == self._name:
            self.fields = self.world.senses[self._name].fields()
            self.before, self.tick = self.answered.get(self._name, 0), self.unanswered[self._name]
        super()._call(method, *arguments)
