"""Killing and stopping a society's own processes at random, and then looking for damage."""

import contextlib
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from atron.base.errors import AtronError
from atron.checks import audit
from atron.runner import admin
from atron.runner.run_folder import RunFolder

DEADLINE = 0.5  # seconds; some stops are shorter, and some longer
HANG_SECONDS = 90.0
VOLLEY = 5  # faults that may overlap, before the society must be whole again
TARGETS = {"robot": 60, "world": 14, "monitor": 18, "supervisor": 3, "launcher": 3, "all": 2}


@dataclass
class Outcome:
    faults: Counter[str] = field(default_factory=Counter)
    mid_write: int = 0
    """The kills that caught a snapshot or a checkpoint half written."""
    ticks: int = 0
    marked_gaps: int = 0
    damage: list[str] = field(default_factory=list)


class Chaos:
    """With `exact`, no robot is struck alone, and the log must equal that of an undisturbed run."""

    def __init__(self, out: Path, seed: int, robots: int, exact: bool) -> None:
        self.folder, self.outcome, self.exact = RunFolder(out), Outcome(), exact
        self._chance = random.Random(seed)
        self._targets = {k: v for k, v in TARGETS.items() if not (exact and k == "robot")}
        self._seen: set[psutil.Process] = set()
        self._wakers: list[threading.Timer] = []
        self._ages: dict[str, int] = {}
        deadline = 30 if exact else DEADLINE
        story = f"--robots {robots} --seed {seed} --deadline {deadline} --ticks {2**50}"
        self._first = ["run", "--out", str(out), *story.split()]

    def wreak(self, faults: int, progress: Callable[[int], None]) -> Outcome:
        if self.folder.path.exists() and any(self.folder.path.iterdir()):
            raise AtronError(f"{self.folder.path} is not empty. Choose another --out.")
        self.folder.path.mkdir(parents=True, exist_ok=True)
        self._launch(*self._first)
        try:
            while self._heals() and (done := self.outcome.faults.total()) < faults:
                progress(done)
                for _ in range(min(VOLLEY, faults - done)):
                    time.sleep(self._chance.uniform(0, 0.1))
                    self._strike()
        finally:
            self._family()
            self._launcher.terminate()
            self._bury()
        progress(self.outcome.faults.total())
        found = audit.audit(self.folder, self.exact)
        self.outcome.ticks, self.outcome.marked_gaps = found.ticks, found.gaps
        self.outcome.damage += found.damage
        return self.outcome

    def _strike(self) -> None:
        """One fault. It is not counted if its victim is dead already."""
        chance = self._chance
        (target,) = chance.choices([*self._targets], [*self._targets.values()])
        name = chance.choice(sorted(self._ages)) if target == "robot" else target
        stop, aimed, seconds = chance.random() < 0.4, chance.random() < 0.3, chance.uniform(0, 1)
        family = self._family()
        victims = [*family.values()] if target == "all" else [family.get(self._pids[name] or 0)]
        if not (struck := [victim for victim in victims if victim]):
            return
        folder = {"robot": self.folder.home(name), "world": self.folder.world}.get(target)
        draft = _await_draft(folder) if folder and aimed and not stop else None
        chance.shuffle(struck)
        _send(struck, signal.SIGSTOP if stop else signal.SIGKILL)
        self.outcome.faults[f"{'SIGSTOP' if stop else 'SIGKILL'} {target}"] += 1
        self.outcome.mid_write += bool(draft and draft.exists())
        if stop:
            self._wakers.append(threading.Timer(seconds, _send, [struck, signal.SIGCONT]))
            self._wakers[-1].start()
        elif target in ("launcher", "all"):
            self._bury()
            self._launch("resume", str(self.folder.path))

    def _heals(self) -> bool:
        """Wait until the world ticks with every robot present, and the log keeps up."""
        while self._wakers:
            self._wakers.pop().join()
        limit, first = time.monotonic() + HANG_SECONDS, None
        while time.monotonic() < limit and self._launcher.is_running():
            if self._launcher.status() == psutil.STATUS_ZOMBIE:
                break
            time.sleep(0.02)
            if not self.folder.holds_run():
                continue
            status = admin.status(self.folder)
            first = status["tick"] if first is None else first
            states = {robot["state"] for robot in status["robots"].values()}
            if states == {"present"} and self.folder.logged() > first + 8:
                parts = {part: status[part] for part in ("world", "monitor", "supervisor")}
                self._pids = {name: it["pid"] for name, it in (parts | status["robots"]).items()}
                self._pids["launcher"] = self._launcher.pid
                self.outcome.damage += audit.rejuvenated(self.folder, self._ages)
                return True
        self.outcome.damage.append(f"the run has hung or ended; see {self.folder.path}/chaos.txt")
        return False

    def _launch(self, *arguments: str) -> None:
        command = [sys.executable, "-m", "atron", *arguments, "--restarts", str(10**6)]
        with (self.folder.path / "chaos.txt").open("ab") as output:
            self._launcher = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)

    def _family(self) -> dict[int, psutil.Process]:
        """The launcher and its living descendants: nothing else is ever sent a signal."""
        family: list[psutil.Process] = []
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [self._launcher, *self._launcher.children(recursive=True)]
        self._seen = {process for process in (*self._seen, *family) if _lives(process)}
        return {process.pid: process for process in family if process in self._seen}

    def _bury(self) -> None:
        """The launcher is ending, and every other process must end by itself."""
        limit = time.monotonic() + 30
        while (left := [*filter(_lives, self._seen)]) and time.monotonic() < limit:
            time.sleep(0.02)
        self.outcome.damage += [f"process {process.pid} was left behind" for process in left]
        _send(left, signal.SIGKILL)
        self._launcher.wait()


def _await_draft(folder: Path) -> Path | None:
    """Watch for the moment at which a file is being written there."""
    old, limit = set(folder.glob(".*.new")), time.monotonic() + 2
    while time.monotonic() < limit:
        drafts = set(folder.glob(".*.new"))
        if drafts - old:
            return (drafts - old).pop()
        old &= drafts
    return None


def _send(processes: list[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _lives(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
