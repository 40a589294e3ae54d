"""A world and its robots on three hosts: network namespaces, joined by a wire each."""

import contextlib
import os
import resource
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from societies import Puppet, Running, complaint, two_free_ports, until

from atron.monitor.log import Log
from atron.robot.runtime.session import RECONNECT_AFTER
from atron.runner import admin
from atron.runner.run_folder import RunFolder

BARE = Path(__file__).parents[2] / "examples/bare_robot.py"
ATRON = [sys.executable, "-m", "atron"]


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


@pytest.fixture
def hosts(missing):
    """The world is 10.77.1.1 to the first host and 10.77.2.1 to the second. Nothing leads out."""
    if os.getuid() or not shutil.which("ip"):
        missing("network namespaces need iproute2, and root")
    world, *others = names = [f"atron-{secrets.token_hex(4)}" for _ in range(3)]
    with contextlib.ExitStack() as stack:
        for name in names:
            if subprocess.run(["ip", "netns", "add", name]).returncode:
                missing("this machine allows no network namespaces")
            stack.callback(ip, f"netns delete {name}")
        for number, name in enumerate(others, 1):
            ip(f"-n {world} link add wire{number} type veth peer name wire netns {name}")
            for host, wire, last in (world, f"wire{number}", 1), (name, "wire", 2):
                ip(f"-n {host} address add 10.77.{number}.{last}/24 dev {wire}")
                ip(f"-n {host} link set {wire} up")

        def start(host, *command, **environment):
            command = ["ip", "netns", "exec", host, *map(str, command)]
            process = stack.enter_context(subprocess.Popen(command, env=os.environ | environment))
            stack.callback(process.terminate)
            return process

        yield names, start


@contextlib.contextmanager
def losing_packets(hosts):
    """Each host sends to a hardware address that nobody has, and is told of no fault."""
    world, *others = hosts
    entries = [
        (host, f"10.77.{number}.{last} dev {wire}")
        for number, name in enumerate(others, 1)
        for host, wire, last in [(world, f"wire{number}", 2), (name, "wire", 1)]
    ]
    for host, entry in entries:
        ip(f"-n {host} neighbour replace {entry} lladdr 02:00:00:00:00:01")
    yield
    for host, entry in entries:
        ip(f"-n {host} neighbour delete {entry}")


def test_robots_join_over_tcp_and_the_world_outlives_lost_packets(hosts, tmp_path):
    """With ZeroMQ's own heartbeats, libzmq aborts 12 to 16 s after the first packet is lost."""
    (world, first, second), start = hosts
    folder = RunFolder(tmp_path / "run")
    options = ["--robots", 1, "--ticks", 10**9, "--rate", 20, "--deadline", 1]
    launcher = start(
        world, *ATRON, "run", *options, "--out", folder.path, "--listen", "0.0.0.0:7700"
    )
    until(folder.has_keys)

    def invitation(name, wire):
        key = admin.invite(folder, "robot", name, (f"10.77.{wire}.1", 7700))
        (tmp_path / f"{name}.json").write_text(key.model_dump_json())
        return str(tmp_path / f"{name}.json")

    start(first, *ATRON, "robot", "--invitation", invitation("far", 1), "--home", tmp_path / "far")
    for name in (bare := [f"bare{number}" for number in range(7)]):
        start(second, sys.executable, BARE, ATRON_INVITATION=invitation(name, 2))

    def present():
        robots = admin.status(folder)["robots"]
        return {name for name, robot in robots.items() if robot["state"] == "present"}

    everyone = {"r1", "far", *bare}
    until(lambda: present() == everyone)
    pid, end = admin.status(folder)["world"]["pid"], time.monotonic() + 18
    for _ in range(2):  # Each robot comes back on a new connection, while its old one lingers.
        with losing_packets([world, first, second]):
            time.sleep(RECONNECT_AFTER + 1)
            until(lambda: present() == {"r1"})
        until(lambda: present() == everyone)
    ip(f"-n {world} link set wire1 down")
    until(lambda: present() == everyone - {"far"})
    ip(f"-n {world} link set wire1 up")
    until(lambda: present() == everyone and time.monotonic() > end)
    assert admin.status(folder)["world"]["pid"] == pid
    launcher.terminate()
    launcher.wait(60)

    records = list(Log(folder.path).ticks())
    events = [e["event"] for record in records for e in record["events"] if e["robot"] == "far"]
    comings = [event for event in events if event in ("joined", "absent", "returned")]
    assert comings[:6] == ["joined", *["absent", "returned"] * 2, "absent"]
    for name in "far", "bare0":
        assert len({tuple(r["robots"][name]) for r in records if name in r["robots"]}) > 2


def few_files(limit):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))}


def test_idle_connections_neither_use_up_the_worlds_files_nor_keep_a_robot_out(tmp_path):
    port = two_free_ports()
    options = ["--robots", 0, "--rate", 0, "--deadline", 60, "--listen", f"127.0.0.1:{port}"]
    with (
        Running(tmp_path / "run", *options, command="world", **few_files(256)) as run,
        contextlib.ExitStack() as idle,
    ):
        run.reaches(1)
        early = idle.enter_context(Puppet(run.invite("early", at=("127.0.0.1", port))))
        early.join()
        for number in range(600):
            idle.enter_context(socket.create_connection(("127.0.0.1", port + number % 2)))
        late = idle.enter_context(Puppet(run.invite("late", at=("127.0.0.1", port))))
        late.send()
        late.next("refusal", "wait")
        for puppet in late, early:
            puppet.send(goodbye=True)
            assert "goodbye" in puppet.next("refusal", "absent")["reason"]
        run.reaches(run.status()["tick"] + 2500)  # It has opened new journals meanwhile.
        assert run.launcher.num_fds() < 128


@pytest.mark.parametrize("command", ["run", "world"])
def test_too_few_files_are_refused_before_anything_is_made(tmp_path, atron_command, command):
    done = atron_command(command, "--robots", 200, "--out", tmp_path / "run", **few_files(256))
    assert "`ulimit -n` allows 256" in complaint(done)
    assert not (tmp_path / "run").exists()
