"""The parent of a run's processes. It loads the code once, forks them, and restarts the crashed.

It is a process of its own, so that a run can be launched from any program, threads and all. Its
children inherit its memory, so it never reads a secret key or a mind itself.
"""

import gc
import mmap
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
from atron.base.forking import die_with
from atron.base.process import Signalled, say
from atron.protocol.codec import ProtocolError
from atron.robot.interface import create_mind, restore
from atron.robot.runtime.persistence import snapshot_seconds
from atron.robot.snapshot import Snapshot
from atron.runner.defaults import DEADLINE
from atron.runner.plan import Plan
from atron.runner.robot_process import RobotOptions, run_robot
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario
from atron.runner.supervisor import requests
from atron.runner.supervisor.children import STOP_SECONDS, Child, Children, Task
from atron.runner.warm_up import load_kernels, without_blas

# A crash of everything is never quite simultaneous. In this time it ends, before the world could
# log as absent the robots that merely died first.
RESPAWN_SECONDS = 0.5


class Supervisor:
    def __init__(self, folder: RunFolder, plan: Plan, launcher: Connection) -> None:
        self.folder, self.plan, self.launcher = folder, plan, launcher
        self.scenario = RunScenario.of(folder.config, folder.path)
        self.children = Children(launcher)
        if not folder.has_keys():
            self.children.run(folder.make_keys)
        self.keyring, self.listener = folder.keyring(), requests.listen(folder)
        self.children.withheld.append(self.listener)
        names = dict.fromkeys([*self.scenario.schedule.born, *folder.residents()])
        self.robots = {name: Child(self._robot(name)) for name in names}
        self.world, self.monitor = Child(self._world), Child(self._monitor)
        self.begun = self.over = False
        self._robots_started = mmap.mmap(-1, 1)  # shared with the world, which waits for it

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Nobody need wait for a compiler.
        try:
            with without_blas():
                self.children.start(self.world)  # It loads its kernels while the mind's load here.
                self.children.start(self.monitor)
                load_kernels()
            gc.freeze()  # What is loaded by now is shared with the children, and stays untouched.
            gc.enable()
            stop = Signalled(signal.SIGTERM)
            for name in self._wanted():
                self.children.start(self.robots[name])
            self._robots_started[0] = 1
            while not self.over and not stop.yes:
                self._serve_requests()
                self._check_children()
                self.folder.require_room()
        finally:
            self._shut_down()

    def _serve_requests(self) -> None:
        waiting = wait([self.listener, self.launcher], timeout=0.05)
        self.over = self.launcher in waiting  # It has hung up.
        if self.listener in waiting:
            requests.serve_one(self.listener, self.folder, self)

    def _check_children(self) -> None:
        self.children.reap()
        children = self._all()
        for name, child in children.items():
            if child.code is not None:
                self._handle_exit(name, child, child.code)
            if child.due and time.monotonic() >= child.due and not self.over:
                self.children.start(child)
        self.begun = self.begun or all(c.ready or not (c.pid or c.due) for c in children.values())

    def _handle_exit(self, name: str, child: Child, code: int) -> None:
        child.code, vital = None, name not in self.robots
        if code == 0 and child is self.monitor:
            until = self.plan.until
            self.over |= until is not None and self.folder.logged() >= until
            child.due = time.monotonic()
        elif code == 0:  # Somebody has asked it to stop.
            self.over |= vital
        elif fault := child.count_crash(name, code, self.plan.restarts):
            if vital or not self.begun:
                raise AtronError(fault)
            self.folder.down_mark(name).write_text(fault)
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
        self.folder.down_mark(name).write_text("")
        self.children.end([robot], signal.SIGKILL)

    def stop(self, name: str, origin: Path | None, drift: float) -> None:
        """Before a respawn. A living robot is left alone if the respawn is bound to fail."""
        scenario = self.scenario.last
        kind = scenario.mind_of(name)

        def try_out(origin: Path) -> None:
            saved = Snapshot.read(origin).saved_by(kind)
            if kind is None and not scenario.mind.user_rules:  # No code of a user's runs here.
                restore(create_mind(name, self.scenario.seed, scenario.mind), saved, drift)

        if kind and drift:
            raise AtronError("drift applies to the built-in mind only.")
        if origin:
            self.children.run(partial(try_out, origin))
        if name in self.robots or not origin:
            self.children.end([self._known(name)], signal.SIGTERM)

    def respawn(self, name: str, origin: Path | None, drift: float) -> None:
        robot = self.robots.get(name) or Child(self._robot(name))
        self.children.end([robot], signal.SIGTERM)
        self._launch(name, robot, self._robot(name, origin=origin, drift=drift, newborn=False))

    def add(self, name: str) -> None:
        if name.casefold() in map(str.casefold, self.robots):
            raise AtronError(f"the name {name} is taken. `atron respawn` brings a robot back.")
        self._launch(name, Child(self._robot(name)), self._robot(name, newborn=True))

    def _known(self, name: str) -> Child:
        if name not in self.robots:
            raise AtronError(f"this run has started no robot {name!r}.")
        return self.robots[name]

    def _launch(self, name: str, robot: Child, task: Task) -> None:
        self.children.start(robot, task)
        self.children.wait(lambda: robot.ready or not robot.pid, 30)
        if not robot.pid:
            robot.code = None
            raise AtronError(robot.fault or f"{name} has died as it started.")
        self.robots[name], robot.crashes = robot, 0
        self.folder.down_mark(name).unlink(missing_ok=True)

    def _shut_down(self) -> None:
        """The ticks end first, then the log is completed, and only then do the robots go."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if self.world.pid and self.world.ready and self.monitor.pid:
            self.world.send(signal.SIGUSR1)
            self.world.send(signal.SIGCONT)
            self.monitor.send(signal.SIGCONT)
            self.children.wait(lambda: not (self.world.pid and self.monitor.pid), STOP_SECONDS)
        self.children.end([*self._all().values()], signal.SIGTERM)
        shutil.rmtree(self.keyring.sockets, ignore_errors=True)

    def _wanted(self) -> list[str]:
        return [name for name in self.robots if not self.folder.down_mark(name).exists()]

    def _all(self) -> dict[str, Child]:
        return {"The world": self.world, "The monitor": self.monitor, **self.robots}

    def _world(self, ready: Callable[[], None]) -> None:
        from atron.runner.world_process import (
            run_world,
        )  # Whatever is loaded here slows every fork.

        plan, deadline = self.plan, self.folder.config.deadline
        run_world(
            self.folder,
            self.scenario,
            ready,
            deadline,
            plan.until,
            rate=plan.rate,
            hurry_until=plan.hurry_until,
            patience=(deadline or DEADLINE) + 2,  # A living robot says hello within a second.
            starting=[] if self.begun else self._wanted(),
            are_started=lambda: bool(self._robots_started[0]),
            network=plan.network,
        )

    def _monitor(self, ready: Callable[[], None]) -> None:
        from atron.monitor.watch import Watch, watch

        invitation = self.keyring.invite("operator", "launcher")
        watch(Watch(invitation, self.folder.path, port=self.plan.port, supervised=True), ready)

    def _robot(self, name: str, **details: Any) -> Task:
        def task(ready: Callable[[], None]) -> None:
            options = RobotOptions(
                self.keyring.invite("robot", name),
                self.folder.home(name),
                snapshot_seconds=snapshot_seconds(self.plan.rate),
                hidden=[self.folder.path],
                sockets=self.keyring.sockets,
                **details,
            )
            run_robot(self.scenario, options, ready)

        return task


def main() -> None:
    launcher = Connection(int(sys.argv[1]))
    die_with(os.getppid(), signal.SIGTERM)
    with suppress(EOFError, BrokenPipeError):
        path, plan, sys.path = launcher.recv()
        folder = RunFolder(path)
        try:
            with folder.occupied():
                Supervisor(folder, plan, launcher).run()
        except (AtronError, ProtocolError, OSError) as error:
            launcher.send(str(error))
    os._exit(0)  # Taking the interpreter down in order would only keep the user waiting.
