"""Killing and stopping a society's processes, cutting its files and its network, at random."""

import contextlib
import random
import re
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
from atron.base.process import say
from atron.base.storage import write_whole
from atron.checks import audit
from atron.checks.network import PrivateNetwork
from atron.checks.power_cut import cut_files
from atron.monitor.log import tails
from atron.protocol.codec import ProtocolError
from atron.protocol.controls import ask
from atron.runner import starting
from atron.runner.run_folder import RunFolder
from atron.runner.supervisor import requests

DEADLINE = 0.5  # seconds; some stops are shorter, and some longer
EXACT_DEADLINE = 60.0
HANG_SECONDS = 120.0
LONG_CUT = 8.0  # seconds, after which a robot has given up its connection
VOLLEY = 5  # faults that may overlap, before the society must be whole again
PROCESSES = {"robot": 52, "world": 12, "monitor": 14, "supervisor": 3, "launcher": 3, "all": 2}
CUTS = {"files": 7, "network": 7}
HOST, PORT = "127.0.0.1", 7700  # in the private network


@dataclass
class Outcome:
    faults: Counter[str] = field(default_factory=Counter)
    mid_write: int = 0
    """The kills that caught a snapshot or a checkpoint half written."""
    ticks: int = 0
    marked_gaps: int = 0
    set_aside: int = 0
    """The tails of the log that could not be met again, since a robot had been absent in them."""
    damage: list[str] = field(default_factory=list)


class Chaos:
    """With `exact`, no robot is struck alone, and the log must equal that of an undisturbed run.

    In a private network, the last robot joins over TCP, and is started from here.
    """

    def __init__(self, out: Path, seed: int, robots: int, exact: bool, settings: list[str]) -> None:
        self._settings = settings
        self.folder, self.outcome = RunFolder(out), Outcome()
        self._seed, self._robots, self._exact = seed, robots, exact
        self._chance = random.Random(seed)
        self._targets = {k: v for k, v in (PROCESSES | CUTS).items() if k != "robot" or not exact}
        self._network: PrivateNetwork | None = None
        self._remote: psutil.Popen | None = None
        self._seen: set[psutil.Process] = set()
        self._timers: list[threading.Timer] = []
        self._ages: dict[str, int] = {}

    def run(self, faults: int, progress: Callable[[int], None]) -> Outcome:
        with contextlib.ExitStack() as stack:
            self._prepare(stack)
            self._launch()
            stack.callback(self._stop_all)
            while self._heals() and (done := self.outcome.faults.total()) < faults:
                progress(done)
                for _ in range(min(VOLLEY, faults - done)):
                    time.sleep(self._chance.uniform(0, 0.1))
                    self._strike()
            while not self.outcome.damage and tails.pending(self.folder.path):
                self._heals()  # The audit is to see every tick that is being made again.
        progress(self.outcome.faults.total())
        found = audit.audit(self.folder, self._exact)
        self.outcome.ticks, self.outcome.marked_gaps = found.ticks, found.gaps
        self.outcome.set_aside = found.set_aside
        self.outcome.damage += found.damage
        return self.outcome

    def _prepare(self, stack: contextlib.ExitStack) -> None:
        path, deadline = self.folder.path, EXACT_DEADLINE if self._exact else DEADLINE
        if path.is_dir() and any(path.iterdir()):
            raise AtronError(f"{path} is not empty. Choose another --out.")
        story = self._robots, self._seed, self._settings
        config = starting.configure(None, *story, 2**50, None, deadline)
        folder = self.folder = RunFolder.create(path, config)
        folder.make_keys()
        try:
            self._network = stack.enter_context(contextlib.closing(PrivateNetwork()))
        except AtronError as error:
            say(f"There will be no network cuts, for lack of a private network: {error}.")
            del self._targets["network"]
            return
        name = f"r{self._robots}"
        folder.down_mark(name).touch()  # so that the supervisor leaves it to us
        invitation = folder.keyring().invite("robot", name, HOST, PORT)
        write_whole(folder.world / "remote.json", invitation.model_dump_json().encode())

    def _strike(self) -> None:
        """One fault. It is not counted if its victim is dead already."""
        chance = self._chance
        (target,) = chance.choices([*self._targets], [*self._targets.values()])
        name = f"r{chance.randint(1, self._robots)}" if target == "robot" else target
        stop, aimed, seconds = chance.random() < 0.4, chance.random() < 0.3, chance.uniform(0, 1)
        if target == "network":
            self._cut_network(LONG_CUT if chance.random() < 0.2 else 1.5 * seconds)
            return
        family, stop = self._family(), stop and target != "files"
        victims = (
            [*family.values()] if target in ("all", "files") else [family.get(self._pids[name])]
        )
        if not (struck := [victim for victim in victims if victim]):
            return
        folder = {"robot": self.folder.home(name), "world": self.folder.world}.get(target)
        draft = _await_draft(folder) if folder and aimed and not stop else None
        random.Random(seconds).shuffle(struck)
        _send(struck, signal.SIGSTOP if stop else signal.SIGKILL)
        self._count("cut files" if target == "files" else f"SIG{'STOP' if stop else 'KILL'} {name}")
        self.outcome.mid_write += bool(draft and draft.exists())
        if stop:
            self._later(seconds, lambda: _send(struck, signal.SIGCONT))
        elif target in ("launcher", "all", "files"):
            self._await_end(spared=self._remote if target == "launcher" else None)
            if target == "files":
                self._note(", ".join(cut_files(self.folder, random.Random(seconds))))
                self._ages.clear()  # All may go back now, and the last audit judges that.
            self._launch()

    def _cut_network(self, seconds: float) -> None:
        network = self._network
        assert network
        network.connect(False)
        self._count("cut network")
        self._later(seconds, lambda: network.connect(True))

    def _count(self, fault: str) -> None:
        self._note(fault)
        self.outcome.faults[re.sub(r"r\d+$", "robot", fault)] += 1

    def _note(self, text: str) -> None:
        with (self.folder.path / "chaos.txt").open("a") as output:
            print(f"chaos: {text}", file=output)

    def _later(self, seconds: float, do: Callable[[], None]) -> None:
        self._timers.append(threading.Timer(seconds, do))
        self._timers[-1].start()

    def _heals(self) -> bool:
        """Wait until the world ticks with every robot present, and the log keeps up."""
        while self._timers:
            self._timers.pop().join()
        limit, first = time.monotonic() + HANG_SECONDS, 0
        while time.monotonic() < limit and _lives(self._launcher):
            time.sleep(0.05)
            try:
                world = ask(self.folder.keyring().invite("operator", "launcher"), "status", 0.5)
                if self._network and not (self._remote and _lives(self._remote)):
                    self._launch_remote()
                if [*world.robots.values()] != ["present"] * self._robots:
                    continue
                pids, first = requests.ask(self.folder, "pids"), first or world.tick
            except (AtronError, ProtocolError):
                continue
            if self.folder.logged() > first + 8:
                self._pids = pids.pop("robots") | pids
                self._pids["launcher"] = self._launcher.pid
                if self._remote:
                    self._pids[f"r{self._robots}"] = self._remote.pid
                self.outcome.damage += audit.rejuvenated(self.folder, self._ages)
                return True
        self.outcome.damage.append(f"the run has hung or ended; see {self.folder.path}/chaos.txt")
        return False

    def _launch(self) -> None:
        """Always as fast as it can. With a rate, snapshots come every two seconds."""
        rate = self._chance.choice([0, 10**6])
        listen = [f"--listen={HOST}:{PORT}"] if self._network else []
        options = f"--rate={rate}", f"--restarts={10**6}", *listen
        self._launcher = self._start("resume", self.folder.path, *options)

    def _launch_remote(self) -> None:
        if self._remote:
            self._remote.wait()
        home, key = self.folder.home(f"r{self._robots}"), self.folder.world / "remote.json"
        options = [f"--seed={self._seed}", f"--robots={self._robots}"]
        options += [f"--set={setting}" for setting in self._settings]
        self._remote = self._start("robot", "--invitation", key, "--home", home, *options)

    def _start(self, *arguments: object) -> psutil.Popen:
        prefix = self._network.prefix if self._network else []
        command = [*prefix, sys.executable, "-m", "atron", *map(str, arguments)]
        with (self.folder.path / "chaos.txt").open("ab") as output:
            return psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)

    def _family(self) -> dict[int, psutil.Process]:
        """What was started here, and its living descendants: nothing else is ever sent a signal."""
        family: list[psutil.Process] = [self._remote] if self._remote else []
        with contextlib.suppress(psutil.NoSuchProcess):
            family += [self._launcher, *self._launcher.children(recursive=True)]
        self._seen = {process for process in (*self._seen, *family) if _lives(process)}
        return {process.pid: process for process in family if process in self._seen}

    def _stop_all(self) -> None:
        for timer in self._timers:
            timer.join()
        self._family()
        _send([self._launcher], signal.SIGTERM)
        self._await_end(spared=self._remote)
        if self._remote:
            _send([self._remote], signal.SIGTERM)
            self._await_end()
            self._remote.wait()

    def _await_end(self, spared: psutil.Process | None = None) -> None:
        """The launcher is ending, and every other process must end by itself."""
        limit = time.monotonic() + 30
        while (left := [*filter(_lives, self._seen - {spared})]) and time.monotonic() < limit:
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
