"""What the process tests share: a run in the background, and a robot made by hand."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import msgpack
import psutil
import zmq

from atron.monitor.log import Log, encode
from atron.protocol.controls import ask
from atron.protocol.sockets import connect
from atron.robot.snapshot import Snapshot
from atron.runner import admin
from atron.runner.run_folder import RunFolder
from atron.runner.society import Society
from atron.scenario import load_scenario

TESTS = Path(__file__).parent


def until(condition, seconds=90):
    limit = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < limit, "waited in vain"
        time.sleep(0.02)
    return found


def start(*arguments, **options):
    """`atron ARGUMENTS` in the background. It finds the minds of tests/odd_minds.py."""
    command = [sys.executable, "-m", "atron", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(TESTS)} | options.pop("env", {})
    return psutil.Popen(command, env=environment, text=True, start_new_session=True, **options)


def two_free_ports():
    """The first of two in a row. They lie below those that the system hands out by itself."""
    for port in range(20_000 + os.getpid() % 5000 * 2, 32_000, 2):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            socket.create_server(("127.0.0.1", port + 1)).close()
            return port
    raise AssertionError("no free port")


def lines(folder):
    """The tick records as they lie on disk."""
    return (Path(folder) / "world.jsonl").read_bytes().splitlines(keepends=True)[1:]


def undisturbed(ticks, seed=0, scenario=None, **settings):
    return list(map(encode, Society(load_scenario(scenario, settings), seed).run(ticks)))


@contextlib.contextmanager
def hang_ups(socket):
    """A socket on which they are told. With no reader left, ZeroMQ's one I/O thread would block."""
    with socket.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
        try:
            yield monitor
        finally:
            socket.disable_monitor()


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Running:
    """A command that runs a society in `path`, as a context that leaves no process behind."""

    def __init__(self, path, *arguments, command="run", **options):
        self.path, self.folder = path, RunFolder(path)
        place = [path] if command == "resume" else ["--out", path]
        self.output = path.with_name(f"{path.name}.txt")
        with self.output.open("a") as output:
            options |= {"stdout": output, "stderr": subprocess.STDOUT}
            self.launcher = start(command, *place, *arguments, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.launcher.poll() is None:
            self.stop(signal.SIGTERM)
        print(self.output.read_text())

    def stop(self, number=signal.SIGINT):
        """Signal the launcher's own process group, as a terminal does."""
        family = self.family()
        os.killpg(self.launcher.pid, number)
        code = self.launcher.wait(60)
        until(lambda: all(map(is_gone, family)))
        return code

    def family(self):
        return [self.launcher, *self.launcher.children(recursive=True)]

    def status(self):
        assert self.launcher.poll() is None, self.output.read_text()
        if not self.folder.holds_run():
            return {"tick": 0, "robots": {}}
        return admin.status(self.folder)

    def advance(self, ticks):
        """Wait until that many more are in the log."""
        goal = self.status()["tick"] + ticks
        until(lambda: self.launcher.poll() is not None or self.folder.logged() >= goal)
        assert self.folder.logged() >= goal

    def reaches(self, tick):
        until(lambda: self.status()["tick"] >= tick)

    def step_to(self, tick):
        """Stand paused at just that tick, however fast or slow the machine is."""
        self.reaches(1)
        for _ in range(self.ask("pause").tick, tick):
            self.ask("step")
        until(lambda: self.ask("status").tick == tick)

    def state(self, name):
        return self.status()["robots"].get(name, {}).get("state")

    def process(self, name):
        status = self.status()
        pid = (status["robots"] | status)[name]["pid"]
        return next(process for process in self.family() if process.pid == pid)

    def comings(self, name):
        events = (event for record in Log(self.path).ticks() for event in record["events"])
        kinds = ("joined", "absent", "returned", "removed")
        return [e["event"] for e in events if e["event"] in kinds and e["robot"] == name]

    def snapshot(self, name):
        return Snapshot.read(self.folder.home(name) / "snapshot.atron")

    def invite(self, name, role="robot", at=None):
        return admin.invite(self.folder, role, name, at)

    def ask(self, do, **details):
        return ask(self.folder.keyring().invite("operator", "test"), do, patience=30, **details)


class Puppet:
    """A robot that sends only what a test tells it to."""

    def __init__(self, invitation, session=None):
        self.name, self.run = invitation.name, ""
        self.socket = connect(zmq.DEALER, invitation.world, invitation, 2**20, session)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, tick=0, **fields):
        envelope = {"v": 1, "run": self.run, "tick": tick, "name": self.name}
        with contextlib.suppress(zmq.Again):  # A socket that was refused would block for ever.
            self.socket.send(msgpack.packb(envelope | fields), zmq.NOBLOCK)

    def next(self, kind, code=None):
        """The next message of that kind. Percepts on the way are answered."""
        while True:
            assert self.socket.poll(30_000), "the world is silent"
            message = msgpack.unpackb(self.socket.recv())
            if message["kind"] == kind and code in (None, message.get("code")):
                return message
            if message["kind"] == "percept":
                self.send(message["tick"], position=message["position"])

    def join(self):
        self.send()
        self.run = self.next("welcome")["run"]
        return self


def json_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def complaint(done):
    """The one message of a command that has refused."""
    assert done.returncode == 2, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    (message,) = [line for line in done.stderr.splitlines() if line.startswith("atron: ")]
    return message
