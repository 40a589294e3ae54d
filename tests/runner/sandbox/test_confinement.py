"""What a user's code can do to the run that it lives in. A trusted mind is the control."""

import json
import os
import re
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from societies import TESTS, Running, complaint, is_gone, json_of, start, two_free_ports, until

from atron.robot.snapshot import Snapshot
from atron.runner import admin
from atron.runner.sandbox import landlock
from atron.runner.sandbox.known_folders import remember, remembered

ENDLESS = "--ticks", 10**9, "--rate", 50


@pytest.fixture(autouse=True)
def _landlock(missing, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    if not landlock.version():
        missing("this system has no Landlock")


class Shouting(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.sendall(self.request.recv(5).upper())


def test_each_landlock_abi_forbids_what_the_manual_says(tmp_path_factory):
    root = tmp_path_factory.mktemp("c")
    files = "run/robots/r1/snapshot.atron run/robots/r2/snapshot.atron run/run.json notes.txt"
    files += " beside/run.json far/away/run/run.json"
    files += " code/run.json code/mine.py code/robots/r1/snapshot.atron"
    for path in map(root.joinpath, files.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x")
    remember(root / "far/away/run")
    remember(root / "code")
    with (
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Shouting) as world,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams,
        socket.create_server(str(root / "stream"), family=socket.AF_UNIX),
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as peer,
    ):
        udp.bind(world.server_address)
        datagrams.bind(str(root / "datagram"))
        threading.Thread(target=world.serve_forever, args=[0.05]).start()
        arguments = map(str, (root, world.server_address[1], peer.pid))
        command = [sys.executable, Path(__file__).with_name("attempts.py"), *arguments]
        try:
            found = subprocess.check_output(command, cwd=root / "code", text=True)
        finally:
            world.shutdown()
        assert udp.recv(9, socket.MSG_DONTWAIT) == b"leak"  # the control's
        with pytest.raises(BlockingIOError):
            udp.recv(9, socket.MSG_DONTWAIT)
    results = dict(map(json.loads, found.splitlines()))
    assert len(results) == landlock.version() + 1
    for abi, attempts in results.items():
        expected = {what: since is None or abi < since for what, (since, _) in attempts.items()}
        assert {what: worked for what, (_, worked) in attempts.items()} == expected, abi


def test_folders_that_are_gone_are_forgotten(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    remember(first)
    remember(first)
    assert remembered() == [first]
    remember(first.rename(second))
    assert remembered() == [second]


def loot(plan, output, **deeds):
    """Have odd_minds:Burglar try these, and return those that have worked."""
    with plan.open("r+") as file:  # In one piece, and as the same file.
        file.write(json.dumps(deeds))
    found = until(lambda: re.search(r"LOOT (.*)\n", output.read_text()))
    return {name for name, worked in json.loads(found[1]).items() if worked}


def reading(path):
    return f"Path({str(path)!r}).read_bytes()"


def test_a_mind_in_a_branch_reads_neither_its_run_nor_the_trunk(tmp_path, atron_command):
    plan, trunk, branch = tmp_path / "plan.json", tmp_path / "a/b/trunk", tmp_path / "c/branch"
    plan.write_text("{}")
    branch.parent.mkdir()
    environment = {"BURGLARY": str(plan), "PYTHONPATH": str(TESTS)}
    options = "--robots", 2, "--ticks", 20, "--set", "minds.r1=odd_minds:Burglar", "--json"
    json_of(atron_command("run", *options, "--out", tmp_path / "t", env=os.environ | environment))
    trunk.parent.mkdir(parents=True)
    (tmp_path / "t").rename(trunk)  # Nobody has seen it here, as if it had come from elsewhere.
    with Running(branch, trunk, *ENDLESS, command="fork", env=environment) as run:
        run.reaches(21)
        assert {"control"} == loot(
            plan,
            run.output,
            control=reading(run.folder.home("r1") / "snapshot.atron"),
            trunk=reading(trunk / "robots/r2/snapshot.atron"),
            peer=reading(run.folder.home("r2") / "snapshot.atron"),
            key=reading(run.folder.world / "keys/robot.r2"),
            log=reading(branch / "world.jsonl"),
            chmod=f"os.chmod({str(branch)!r}, 0o777)",
        )
        run.advance(10)


def test_a_mind_that_joins_over_tcp_has_no_network_and_leaves_no_relay(tmp_path):
    plan, output, port = tmp_path / "plan.json", tmp_path / "guest.txt", two_free_ports()
    plan.write_text("{}")
    with Running(tmp_path / "run", "--robots", 1, *ENDLESS, "--listen", f"127.0.0.1:{port}") as run:
        run.reaches(1)
        invitation = run.invite("ada", at=("localhost", port)).model_dump_json()
        environment = {"BURGLARY": str(plan), "ATRON_INVITATION": invitation}
        environment["ATRON_PULSE"] = str(pulse := tmp_path / "pulse")
        options = "--home", tmp_path / "ada", "--mind", "odd_minds:Burglar"
        with output.open("w") as file:
            guest = start("robot", *options, env=environment, stdout=file)
        try:
            until(lambda: run.state("ada") == "present")
            assert {"control"} == loot(
                plan,
                output,
                control="socket.socket(socket.AF_UNIX)",
                tcp=f"socket.create_connection(('127.0.0.1', {port}))",
                udp="socket.socket(type=socket.SOCK_DGRAM)",
                mptcp="socket.socket(proto=socket.IPPROTO_MPTCP)",
            )
            (relay,) = (
                process
                for process in psutil.process_iter(["cmdline"])
                if f"tcp://localhost:{port}" in (process.info["cmdline"] or ())
            )
            folder = Path(next(c.laddr for c in relay.net_connections("unix") if c.laddr)).parent
            first = pulse.stat().st_mtime
            until(lambda: pulse.stat().st_mtime > first)
        finally:
            guest.kill()
            guest.wait()
    until(lambda: is_gone(relay))
    assert not folder.exists()


def test_a_mind_is_stored_again_and_again_under_the_first_abi(tmp_path, atron_command):
    """It refuses each link and rename between folders."""
    forced = "from atron.runner.sandbox import landlock\nlandlock.version = lambda: 1\n"
    (tmp_path / "sitecustomize.py").write_text(forced)
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{TESTS}"}
    run, options = tmp_path / "run", ("--robots", 1, "--set", "minds.r1=odd_minds:Counter")
    snapshot = run / "robots/r1/snapshot.atron"
    first = atron_command("run", *options, "--ticks", 50, "--out", run, env=environment)
    assert "keeps trying" not in first.stderr
    assert 40 < Snapshot.read(snapshot).tick <= 50
    snapshot.write_bytes(b"")  # It is set aside, and an earlier one stands in.
    done = atron_command("resume", run, "--ticks", 100, "--json", env=environment)
    assert json_of(done)["ticks"] == 100
    assert 90 < Snapshot.read(snapshot).tick <= 100


RULE = """
from atron.robot.mind.rules import GrowthRule

try:
    open("mark", "w")
except PermissionError:
    print("confined", flush=True)

mine = GrowthRule(grow=lambda mind, settings, weight, step: weight)
"""


def test_a_rule_is_confined_as_a_mind_is(tmp_path, atron_command):
    (tmp_path / "rules.py").write_text(RULE)
    options = "--robots", 2, "--ticks", 20, "--set", "mind.growth=rules:mine", "--out", "run"
    done = atron_command("run", *options, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("confined")) == (0, 2), done.stderr
    assert not (tmp_path / "mark").exists()


def test_a_robot_inherits_no_other_key_or_mind_and_cannot_command_the_supervisor(tmp_path):
    with Running(tmp_path / "run", "--robots", 2, *ENDLESS) as run:
        run.reaches(1)
        admin.respawn(run.folder, "r2", run.folder.home("r2") / "snapshot.atron")
        admin.respawn(run.folder, "r1")
        keyring, memory = run.folder.keyring(), _memory_of(run.process("r1"))
        assert keyring.invite("robot", "r1").secret_key.encode() in memory
        others = keyring.invite("robot", "r2"), keyring.invite("operator", "launcher")
        for secret in keyring.world_secret(), *(key.secret_key.encode() for key in others):
            assert secret not in memory
        for request in b".request-0", b"../run.json", b"0.checkpoint", b"\xff" * 300:
            with socket.socket(socket.AF_UNIX) as line:
                line.connect(str(keyring.sockets / "supervisor"))
                line.sendall(request)
        assert run.status()["supervisor"]["pid"]
        assert "has died" not in run.output.read_text()


def test_a_mind_is_confined_from_its_first_line(tmp_path, atron_command):
    (tmp_path / "eager.py").write_text("open('mark', 'w')")
    for *command, key in ["run", "minds.r1"], ["scenario", "check", "default", "mind.speech"]:
        done = atron_command(*command, "--set", f"{key}=eager:Mine", cwd=tmp_path)
        assert "ATRON_TRUST_MINDS" in complaint(done)
    assert [path.name for path in tmp_path.iterdir()] == ["eager.py"]


def test_a_confined_mind_can_use_the_memories_and_temporary_files(tmp_path, atron_command):
    mind = "--set", "minds.r1=odd_minds:Scholar"
    done = atron_command(
        "run", "--ticks", 50, "--json", *mind, "--out", tmp_path / "run", cwd=TESTS
    )
    assert json_of(done)["said"] > 0
    assert "Absent" not in done.stderr


def _memory_of(process):
    with open(f"/proc/{process.pid}/mem", "rb") as memory:  # noqa: PTH123
        parts = []
        for region in process.memory_maps(grouped=False):
            if region.perms.startswith("rw"):
                start, end = (int(address, 16) for address in region.addr.split("-"))
                memory.seek(start)
                parts.append(memory.read(end - start))
    return b"".join(parts)
