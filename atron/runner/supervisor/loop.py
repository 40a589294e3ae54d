"""The parent of a run's processes. It loads the code once, forks them, and restarts the crashed.

It is a process of its own, so that a run can be launched from any program, threads and all. Its
children inherit its memory, so it never reads a secret key or a mind itself.
"""

import gc
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.process import Signalled, say
from atron.protocol.codec import ProtocolError
from atron.robot.interface import create_mind, restore
from atron.robot.snapshot import Snapshot
from atron.runner import roles
from atron.runner.run_folder import RunFolder
from atron.runner.session import Session
from atron.runner.supervisor import requests
from atron.runner.supervisor.children import (
    STOP_SECONDS,
    Child,
    Nursery,
    Task,
    allow_many_files,
    die_with,
)
from atron.runner.warm_up import load_kernels, without_blas

# A crash of everything is never quite simultaneous. In this time it ends, before the world could
# log as absent the robots that merely died first.
RESPAWN_SECONDS = 0.5


class Supervisor:
    def __init__(self, folder: RunFolder, session: Session, launcher: Connection) -> None:
        self.folder, self.session, self.launcher = folder, session, launcher
        self.scenario, self.seed = roles.scenario_of(folder)
        self.nursery = Nursery(launcher)
        if not folder.has_keys():
            self.nursery.run(folder.make_keys)
        self.keyring, self.desk = folder.keyring(), requests.open_desk(folder)
        self.nursery.withheld.append(self.desk)
        names = dict.fromkeys([*roles.cast(self.scenario), *folder.residents()])
        self.robots = {name: Child(self._robot(name)) for name in names}
        self.world, self.monitor = Child(self._world), Child(self._monitor)
        self.begun = self.over = False

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Nobody need wait for a compiler.
        try:
            with without_blas():
                self.nursery.start(self.world)  # It loads its kernels while the mind's load here.
                self.nursery.start(self.monitor)
                load_kernels()
            gc.freeze()  # What is loaded by now is shared with the children, and stays untouched.
            gc.enable()
            stop = Signalled(signal.SIGTERM)
            for name in self._wanted():
                self.nursery.start(self.robots[name])
            while not self.over and not stop.yes:
                self._attend()
                self._tend()
                self.folder.require_room()
        finally:
            self._wind_up()

    def _attend(self) -> None:
        waiting = wait([self.desk, self.launcher], timeout=0.05)
        self.over = self.launcher in waiting  # It has hung up.
        if self.desk in waiting:
            requests.attend(self.desk, self.folder, self)

    def _tend(self) -> None:
        self.nursery.reap()
        children = self._children()
        for name, child in children.items():
            if child.code is not None:
                self._mourn(name, child, child.code)
            if child.due and time.monotonic() >= child.due and not self.over:
                self.nursery.start(child)
        self.begun = self.begun or all(c.ready or not (c.pid or c.due) for c in children.values())

    def _mourn(self, name: str, child: Child, code: int) -> None:
        child.code, vital = None, name not in self.robots
        if code == 0 and child is self.monitor:
            until = self.session.until
            self.over |= until is not None and self.folder.logged() >= until
            child.due = time.monotonic()
        elif code == 0:  # Somebody has asked it to stop.
            self.over |= vital
        elif fault := child.last_words(name, code, self.session.restarts):
            if vital or not self.begun:
                raise AtronError(fault)
            say(f"{fault} {name} stays down until `atron respawn`.")
        else:
            cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
            say(f"{name} has died ({cause}), and starts again.")
            child.due = time.monotonic() + (0.0 if vital else RESPAWN_SECONDS)

    # What `atron status`, `kill`, `respawn` and `add` ask for.

    def pids(self) -> dict[str, Any]:
        robots = {name: robot.pid for name, robot in self.robots.items()}
        own = {"supervisor": os.getpid(), "world": self.world.pid, "monitor": self.monitor.pid}
        return own | {"robots": robots}

    def kill(self, name: str) -> None:
        robot = self._known(name)
        self.folder.down_mark(name).touch()
        self.nursery.end([robot], signal.SIGKILL)

    def stop(self, name: str, origin: Path | None, drift: float) -> None:
        """Before a respawn. A living robot is left alone if the respawn is bound to fail."""
        kind = self.scenario.mind_of(name)

        def try_on(origin: Path) -> None:
            saved = Snapshot.read(origin).saved_by(kind)
            if kind is None:
                restore(create_mind(name, self.seed, self.scenario.mind), saved, drift)

        if kind and drift:
            raise AtronError("drift applies to the built-in mind only.")
        if origin:
            self.nursery.run(partial(try_on, origin))
        if name in self.robots or not origin:
            self.nursery.end([self._known(name)], signal.SIGTERM)

    def respawn(self, name: str, origin: Path | None, drift: float) -> None:
        robot = self.robots.get(name) or Child(self._robot(name))
        self.nursery.end([robot], signal.SIGTERM)
        self._launch(name, robot, self._robot(name, origin, drift=drift, newborn=False))

    def add(self, name: str) -> None:
        if name.casefold() in map(str.casefold, self.robots):
            raise AtronError(f"the name {name} is taken. `atron respawn` brings a robot back.")
        self._launch(name, Child(self._robot(name)), self._robot(name, newborn=True))

    def _known(self, name: str) -> Child:
        if name not in self.robots:
            raise AtronError(f"this run has started no robot {name!r}.")
        return self.robots[name]

    def _launch(self, name: str, robot: Child, task: Task) -> None:
        self.nursery.start(robot, task)
        self.nursery.wait(lambda: robot.ready or not robot.pid, 30)
        if not robot.pid:
            robot.code = None
            raise AtronError(robot.fault or f"{name} has died as it started.")
        self.robots[name], robot.crashes = robot, 0
        self.folder.down_mark(name).unlink(missing_ok=True)

    def _wind_up(self) -> None:
        """The ticks end first, then the log is completed, and only then do the robots go."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if self.world.pid and self.world.ready and self.monitor.pid:
            self.world.send(signal.SIGUSR1)
            self.world.send(signal.SIGCONT)
            self.monitor.send(signal.SIGCONT)
            self.nursery.wait(lambda: not (self.world.pid and self.monitor.pid), STOP_SECONDS)
        self.nursery.end([*self._children().values()], signal.SIGTERM)
        shutil.rmtree(self.keyring.sockets, ignore_errors=True)

    def _wanted(self) -> list[str]:
        return [name for name in self.robots if not self.folder.down_mark(name).exists()]

    def _children(self) -> dict[str, Child]:
        return {"The world": self.world, "The monitor": self.monitor, **self.robots}

    def _world(self, ready: Callable[[], None]) -> None:
        session, deadline = self.session, self.folder.charter.deadline
        roles.run_world(
            self.folder,
            ready,
            until=session.until,
            rate=session.rate,
            deadline=deadline,
            patience=deadline + 2,  # A living robot says hello within a second.
            starting=[] if self.begun else self._wanted(),
            logged=self.folder.logged(),
            network=session.network,
        )

    def _monitor(self, ready: Callable[[], None]) -> None:
        from atron.monitor.watch import Watch, watch  # Whatever is loaded here slows every fork.

        invitation = self.keyring.invite("operator", "launcher")
        watch(Watch(invitation, self.folder.path, port=self.session.port, patient=True), ready)

    def _robot(self, name: str, origin: Path | None = None, **details: Any) -> Task:
        def task(ready: Callable[[], None]) -> None:
            invitation, home = self.keyring.invite("robot", name), self.folder.home(name)
            birth = roles.birth(self.scenario, self.seed, invitation, home, origin, **details)
            roles.run_robot(birth, ready, [self.folder.path], self.keyring.sockets)

        return task


def main() -> None:
    launcher = Connection(int(sys.argv[1]))
    die_with(os.getppid(), signal.SIGTERM)
    allow_many_files()
    with suppress(EOFError, BrokenPipeError):
        path, session, sys.path = launcher.recv()
        folder = RunFolder(path)
        try:
            lock = session.open(folder)
            Supervisor(folder, session, launcher).run()
            lock.release()
        except (AtronError, ProtocolError, OSError) as error:
            launcher.send(str(error))
    os._exit(0)  # Taking the interpreter down in order would only keep the user waiting.
