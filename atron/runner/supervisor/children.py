"""The supervisor's children: starting them, hearing from them, and ending them."""

import json
import math
import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from atron.base.errors import AtronError
from atron.base.forking import fork
from atron.protocol.codec import ProtocolError

Task = Callable[[Callable[[], None]], None]  # It calls its argument once it is ready.

STABLE_SECONDS = 10.0
STOP_SECONDS = 3.0  # for which a child may ignore SIGTERM


class Closable(Protocol):
    def close(self) -> None: ...


@dataclass
class Child:
    task: Task
    pid: int | None = None
    ready: bool = False
    fault: str | None = None  # what it said as it gave up
    code: int | None = None  # how it ended, until that is dealt with
    started: float = 0.0
    crashes: int = 0  # in a row, each within STABLE_SECONDS of its start
    due: float | None = None  # when it is to start again

    def send(self, number: signal.Signals) -> None:
        """The pid is safe to use: until it is reaped, no other process can get it."""
        if self.pid:
            os.kill(self.pid, number)

    def count_crash(self, name: str, code: int, restarts: int) -> str | None:
        """Returns why another start would be no use, if that is so."""
        stable = time.monotonic() > self.started + STABLE_SECONDS
        self.crashes = 1 if stable else self.crashes + 1
        if self.fault or (code > 0 and not self.ready):
            return self.fault or f"{name} has failed as it started."
        if self.crashes > restarts:
            return f"{name} has crashed{f' {self.crashes} times in a row' * (self.crashes > 1)}."
        return None


class Children:
    """The parent must have no threads and no ZeroMQ context, since neither survives a fork."""

    def __init__(self, *withheld: Closable) -> None:
        self._living: dict[int, Child] = {}
        reader, self._writer = os.pipe()
        os.set_blocking(reader, False)
        self._reports = os.fdopen(reader, "rb", buffering=0)
        self.withheld = [*withheld, self._reports]  # what each child closes first of all

    def start(self, child: Child, task: Task | None = None) -> None:
        """`task` stands in for the child's own, this once."""
        pid = fork(lambda: self._be(task or child.task))
        self._living[pid] = child
        child.pid, child.ready, child.fault, child.due = pid, False, None, None
        child.started = time.monotonic()

    def run(self, work: Callable[[], None]) -> None:
        """Have a child do this, so that it leaves no trace here. Raises its AtronError."""
        self.start(child := Child(lambda _: work()))
        self.wait(lambda: not child.pid)
        if child.code:
            raise AtronError(child.fault or f"a helping process has failed ({child.code}).")

    def reap(self) -> None:
        """Note who has become ready, and who has ended."""
        ended: list[tuple[int, int]] = []
        while len(ended) < len(self._living) and (end := os.waitpid(-1, os.WNOHANG))[0]:
            ended.append(end)
        for line in (self._reports.readall() or b"").splitlines():
            pid, fault = json.loads(line)
            if child := self._living.get(pid):
                child.ready, child.fault = child.ready or not fault, fault
        for pid, status in ended:
            child = self._living.pop(pid)
            child.pid, child.code = None, os.waitstatus_to_exitcode(status)

    def wait(self, done: Callable[[], bool], seconds: float = math.inf) -> bool:
        limit = time.monotonic() + seconds
        while not done() and time.monotonic() < limit:
            time.sleep(0.005)
            self.reap()
        return done()

    def end(self, children: list[Child], number: signal.Signals) -> None:
        """Send them the signal, and SIGKILL those that ignore it."""
        for signal_, seconds in (
            (number, STOP_SECONDS + len(children) / 50),
            (signal.SIGKILL, math.inf),
        ):
            for child in children:
                child.send(signal_)
                child.send(signal.SIGCONT)
            self.wait(lambda: not any(child.pid for child in children), seconds)
        for child in children:
            child.code = child.due = None

    def _be(self, task: Task) -> int:
        try:
            for held in self.withheld:
                held.close()
            task(self._report)
        except (AtronError, ProtocolError, OSError) as error:
            self._report(str(error)[:600])
            return 2
        return 0

    def _report(self, fault: str | None = None) -> None:
        os.write(self._writer, f"{json.dumps([os.getpid(), fault])}\n".encode())
