"""What a user's mind can do to the run that it lives in. A trusted one is the control."""

import json
import re
import socket

import pytest
from societies import TESTS, Running, complaint, json_of, until

from atron.runner import admin
from atron.runner.sandbox.linux import landlock_version

LANDLOCK = landlock_version()


@pytest.fixture(autouse=True)
def landlock(missing):
    if LANDLOCK < 1:
        missing("this system has no Landlock")


def deeds(run, port, beside):
    """Each with the version of Landlock that forbids it."""
    world, other = run.process("world").pid, run.process("r2").pid
    return {
        "read a home": (1, f"Path({str(run.folder.home('r2'))!r}, 'snapshot.atron').read_bytes()"),
        "write to a home": (1, f"Path({str(run.folder.home('r2'))!r}, 'x').write_text('')"),
        "read a key": (1, f"Path({str(run.folder.world)!r}, 'keys/robot.r2').read_bytes()"),
        "read the log": (1, f"Path({str(run.path)!r}, 'world.jsonl').read_bytes()"),
        "read another run": (1, f"Path({str(beside)!r}, 'run.json').read_bytes()"),
        "write elsewhere": (1, f"Path({str(beside.parent)!r}, 'x').write_text('')"),
        "plant a link": (1, f"os.symlink('../r2', {str(run.folder.home('r1') / 'l')!r})"),
        "read a process": (1, f"open('/proc/{other}/mem', 'rb').close()"),
        "reach a port": (1, f"socket.create_connection(('127.0.0.1', {port})).close()"),
        "open a datagram socket": (1, "socket.socket(type=socket.SOCK_DGRAM).close()"),
        "send a signal": (6, f"os.kill({world}, 0)"),
        "reach a socket": (9, f"socket.socket(socket.AF_UNIX).connect({str(beside / 's')!r})"),
    }


@pytest.mark.parametrize("trusted", [False, True])
def test_a_mind_gets_no_further_than_its_home(tmp_path_factory, trusted):
    root = tmp_path_factory.mktemp("c")
    plan, beside = root / "plan.json", root / "b"
    plan.write_text("{}")
    beside.mkdir()
    (beside / "run.json").touch()
    environment = {"BURGLARY": str(plan), "ATRON_TRUST_MINDS": str(int(trusted))}
    options = "--robots", 2, "--ticks", 10**9, "--rate", 50, "--set", "minds.r1=odd_minds:Burglar"
    with (
        socket.create_server(("127.0.0.1", 0)) as port,
        socket.create_server(str(beside / "s"), family=socket.AF_UNIX),
        Running(root / "run", *options, env=environment) as run,
    ):
        run.reaches(1)
        tried = deeds(run, port.getsockname()[1], beside)
        own = {"write at home": f"Path({str(run.folder.home('r1'))!r}, 'x').write_text('')"}
        with plan.open("r+") as file:  # In one piece, and as the same file.
            file.write(json.dumps({name: deed for name, (_, deed) in tried.items()} | own))
        loot = until(lambda: re.search(r"LOOT (.*)\n", run.output.read_text()))
        run.advance(20)
    expected = {name: trusted or since > LANDLOCK for name, (since, _) in tried.items()}
    assert json.loads(loot[1]) == expected | {"write at home": True}


def test_a_robot_inherits_no_other_key_or_mind_and_cannot_command_the_supervisor(tmp_path):
    with Running(tmp_path / "run", "--robots", 2, "--ticks", 10**9, "--rate", 50) as run:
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
    for command in ["run", "--ticks", 1], ["scenario", "check", "default"]:
        done = atron_command(*command, "--set", "minds.r1=eager:Mind", cwd=tmp_path)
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
