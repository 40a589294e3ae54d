"""`atron status`, `add` and `respawn --from-tick`. tests/runner/test_faults.py has the rest."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from societies import Running, complaint, json_of, start, until

import atron
from atron.monitor.log import Log
from atron.robot.snapshot import Snapshot
from atron.runner import admin

# It loads its code first, since the other user may be unable to read this Python's files.
STATUS_AS_ANOTHER = """
import os, sys, pathlib, atron.cli.admin, atron.monitor.log
os.getuid() or os.setuid(65534)
atron.cli.admin.status(pathlib.Path(sys.argv[1]))
"""


def test_a_robot_is_added_without_a_name_and_comes_back_as_an_earlier_self(tmp_path, atron_command):
    with Running(tmp_path / "run", "--robots", 1, "--ticks", 10**9, "--deadline", 60) as run:
        run.reaches(1100)
        run.ask("rate", rate=100)
        run.invite("r2")
        done = atron_command("add", run.path)
        assert done.stdout.startswith("r3 "), done.stderr
        earlier = json_of(atron_command("status", run.path, "--json"))["robots"]["r1"]["earlier"]
        assert 990 < earlier[0] <= 1000
        done = atron_command("respawn", run.path, "r1", "--from-tick", 5)
        assert f"no self of tick 5: it has those of {earlier[0]}" in complaint(done)
        assert atron_command("respawn", run.path, "r1", "--from-tick", earlier[0]).returncode == 0
    records = list(Log(run.path).ticks())
    (back,) = [r["tick"] for r in records if {"event": "returned", "robot": "r1"} in r["events"]]
    age = Snapshot.read(run.folder.home("r1") / "snapshot.atron").age
    assert age == pytest.approx(1000 + len(records) - back, abs=30)


def test_inspect_and_status_tell_the_present(tmp_path, atron_command):
    with Running(tmp_path / "run", "--robots", 2, "--ticks", 10**9, "--deadline", 60) as run:
        run.reaches(50)
        robot = run.process("r2")

        def stopped_beyond_its_snapshot():
            robot.resume()
            run.advance(100)
            robot.suspend()
            return run.snapshot("r2").tick < run.status()["tick"] - 50

        until(stopped_beyond_its_snapshot)
        done = atron_command("inspect", run.folder.home("r2") / "snapshot.atron", "--json")
        shown, stored = json_of(done), run.snapshot("r2")
        run.ask("rate", rate=100)
        robot.resume()
        twin = atron.society(settings={"robots": 2}).skip(shown["tick"]).minds["r2"]
        assert shown["age"] == twin.age > stored.age
        assert shown["activation"] == twin.state["activation"].tolist()

        admin.kill(run.folder, "r1")
        assert run.state("r1") == "absent"
        by_hand = start("robot", "r1", "--run", run.path)
        try:
            until(lambda: run.comings("r1") == ["joined", "absent", "returned"])
            assert run.state("r1") == "present"
        finally:
            by_hand.terminate()
            by_hand.wait()


def test_another_users_finished_run_is_stopped(tmp_path, atron_command):
    atron_command("run", "--robots", 1, "--ticks", 5, "--in-process", "--out", tmp_path / "run")
    with tempfile.TemporaryDirectory() as public:
        run = shutil.copytree(tmp_path / "run", Path(public, "run"))
        subprocess.run(["chmod", "-R", "a=rX", public], check=True)
        for mode in 0o555, 0:
            (run / "world").chmod(mode)
            told = subprocess.check_output(
                [sys.executable, "-c", STATUS_AS_ANOTHER, run], text=True
            )
            assert told.split()[:4] == ["tick", "5", "world", "stopped"]
