"""A world and two robots on three hosts: network namespaces, joined by a wire each."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from societies import until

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
    """The world is 10.77.1.1 to the first robot and 10.77.2.1 to the second. Nothing leads out."""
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


def test_robots_join_over_tcp_and_the_world_outlives_lost_packets_and_a_cut_wire(hosts, tmp_path, atron_command):
    (world, first, second), start = hosts
    folder = RunFolder(tmp_path / "run")
    options = ["--robots", 1, "--ticks", 10**9, "--rate", 100, "--deadline", 1]
    launcher = start(
        world, *ATRON, "run", *options, "--out", folder.path, "--listen", "0.0.0.0:7700"
    )
    until((folder.world / "0.checkpoint").exists)
    for number, name in enumerate(["far", "bare"], 1):
        where = ["--address", f"10.77.{number}.1:7700", "--out", tmp_path / f"{name}.json"]
        assert atron_command("invite", folder.path, name, *where).returncode == 0
    start(first, *ATRON, "robot", "--invitation", tmp_path / "far.json", "--home", tmp_path / "far")
    start(second, sys.executable, BARE, ATRON_INVITATION=str(tmp_path / "bare.json"))

    def present():
        robots = admin.status(folder)["robots"]
        return {name for name, robot in robots.items() if robot["state"] == "present"}

    until(lambda: present() == {"r1", "far", "bare"})
    pid = admin.status(folder)["world"]["pid"]
    for _ in range(2):  # Each robot comes back on a new connection, while its old one lingers.
        with losing_packets([world, first, second]):
            time.sleep(RECONNECT_AFTER + 4)
            assert present() == {"r1"}
        until(lambda: present() == {"r1", "far", "bare"})
    ip(f"-n {world} link set wire1 down")
    until(lambda: present() == {"r1", "bare"})
    ip(f"-n {world} link set wire1 up")
    until(lambda: "far" in present())
    goal = folder.logged() + 100
    until(lambda: folder.logged() >= goal)
    assert admin.status(folder)["world"]["pid"] == pid
    launcher.terminate()
    launcher.wait(60)

    records = list(Log(folder.path).ticks())
    events = [e["event"] for record in records for e in record["events"] if e["robot"] == "far"]
    comings = [event for event in events if event in ("joined", "absent", "returned")]
    assert comings[:7] == ["joined", *["absent", "returned"] * 3]
    for name in "far", "bare":
        assert len({tuple(r["robots"][name]) for r in records if name in r["robots"]}) > 2
