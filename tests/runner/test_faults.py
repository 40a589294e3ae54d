"""Robots that die, hang and come back, in a real run."""

import json
import os
import signal
import socket

import pytest
from societies import Running, complaint, is_gone, json_of, lines, until

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.checks.audit import audit
from atron.monitor.log import Log, encode
from atron.robot.mind import Mind
from atron.robot.snapshot import Snapshot
from atron.runner import admin
from atron.runner.fork import branch
from atron.runner.run_folder import RunFolder

DOWN = {"pid": None, "state": "absent"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One society for many tests; each test mistreats a robot of its own."""
    minds = ["--set", "minds.r5=odd_minds:Counter", "--set", "minds.r8=odd_minds:Doomed"]
    path = tmp_path_factory.mktemp("faults") / "run"
    options = ["--robots", 8, "--rate", 400, "--ticks", 10**9, "--deadline", 3, "--restarts", 2]
    with Running(path, *options, *minds) as run:
        run.reaches(300)
        yield run


def test_kill_and_respawn_keep_age_and_words(run, atron_command):
    assert atron_command("kill", run.path, "r1").returncode == 0
    run.advance(300)
    status = json_of(atron_command("status", run.path, "--json"))
    assert status["robots"]["r1"].items() >= DOWN.items()
    run.ask("pause")
    before = run.snapshot("r1")
    assert atron_command("respawn", run.path, "r1").returncode == 0
    recalled = Mind.from_saved(run.snapshot("r1").saved)
    run.ask("step")
    until(lambda: run.state("r1") == "present" or not run.ask("step"))
    back = until(lambda: (now := run.snapshot("r1")).tick >= status["tick"] and now)
    run.ask("resume")
    assert back.age >= recalled.age >= max(before.age, 290)
    assert Mind.from_saved(back.saved).state["voice"] == pytest.approx(
        recalled.state["voice"], abs=0.3
    )
    run.advance(10)
    assert run.comings("r1") == ["joined", "absent", "returned"]


def test_a_branch_starts_a_robot_that_was_absent_only_for_a_while(run, tmp_path):
    for name in "r6", "r7":
        admin.kill(run.folder, name)
    at = milestone_from(run.status()["tick"] + 20)
    run.ask("rate", rate=None)
    until(lambda: run.folder.logged() > at and (run.folder.world / f"{at}.checkpoint").exists())
    run.ask("rate", rate=400)
    assert admin.respawn(run.folder, "r6")
    run.advance(1)
    made = branch(run.folder, tmp_path / "branch", at, {}, None, lambda config: None)
    assert {*made.down()} - {"r8"} == {"r7"}
    assert admin.respawn(run.folder, "r7")


def test_a_robot_that_dies_by_itself_is_respawned(run):
    run.process("r2").kill()
    until(lambda: run.comings("r2") == ["joined", "absent", "returned"])


def test_a_stopped_robot_costs_one_deadline_and_rejoins_by_itself(run):
    robot = run.process("r3")
    robot.suspend()
    until(lambda: run.state("r3") == "absent")
    run.advance(200)  # With a deadline of 3 s for each of its percepts, this would time out.
    robot.resume()
    until(lambda: run.comings("r3") == ["joined", "absent", "returned"])
    assert run.process("r3") == robot


def test_one_name_is_killed_and_respawned_50_times_and_forgets_no_percept(run):
    for _ in range(50):
        admin.kill(run.folder, "r5")
        assert admin.respawn(run.folder, "r5")
    run.ask("pause")
    until(lambda: run.folder.logged() == run.ask("status").tick)
    woken = sum("r5" in record["woke"] for record in Log(run.path).ticks())
    last = max(record["tick"] for record in Log(run.path).ticks() if "r5" in record["woke"])
    until(lambda: run.snapshot("r5").tick == last)
    run.ask("resume")
    assert run.comings("r5") == ["joined", *["absent", "returned"] * 50]
    # Only a percept that was on its way to a killed process is never had.
    assert woken - 50 <= int(run.snapshot("r5").saved)


def test_a_crashing_mind_uses_up_its_budget_and_the_world_goes_on(run):
    until(lambda: "r8 has crashed 3 times in a row" in run.output.read_text())
    run.advance(10)
    assert run.status()["robots"]["r8"].items() >= DOWN.items()


def test_a_newborn_joins_once(run, atron_command):
    assert "joined" in atron_command("add", run.path, "新入り").stdout
    assert "taken" in complaint(atron_command("add", run.path, "新入り"))
    assert "no name" in complaint(atron_command("add", run.path, "../out"))
    assert run.folder.home("新入り").stat().st_mode & 0o777 == 0o700


def test_respawn_from_another_mind_keeps_the_one_that_it_replaces(run, tmp_path):
    home, other = run.folder.home("r4"), tmp_path / "other.atron"
    with pytest.raises(AtronError, match="holds odd_minds:Counter"):
        admin.respawn(run.folder, "r4", run.folder.home("r5") / "snapshot.atron")
    assert run.state("r4") == "present"

    old_age = until(lambda: run.snapshot("r4").age)
    Snapshot(name="stranger", saved=Mind(7).save()).write(other)
    assert admin.respawn(run.folder, "r4", other, drift=0.1)
    assert Snapshot.read(home / "replaced/1.atron").age >= old_age > run.snapshot("r4").age


def test_a_damaged_snapshot_is_named_and_set_aside(run):
    until(lambda: run.snapshot("r6").age)
    admin.kill(run.folder, "r6")
    home, age = run.folder.home("r6"), run.snapshot("r6").age
    cut = (home / "snapshot.atron").read_bytes()[:-9]
    (home / "snapshot.atron").unlink()
    (home / "snapshot.atron").write_bytes(cut)
    assert admin.respawn(run.folder, "r6")
    assert (home / "damaged/1.atron").read_bytes() == cut
    assert "r6/snapshot.atron is damaged" in run.output.read_text()
    assert run.snapshot("r6").age >= age  # The diary leads on from the earlier generation.


def test_a_robot_never_silently_becomes_a_baby(run, atron_command):
    admin.kill(run.folder, "r7")
    files = [*run.folder.home("r7").glob("**/*.atron")]
    for path in files:
        path.write_bytes(b"ruined")
    assert "is damaged" in complaint(atron_command("respawn", run.path, "r7"))
    assert all(path.read_bytes() == b"ruined" for path in files)
    for path in files:
        path.unlink()
    assert "holds no mind" in complaint(atron_command("respawn", run.path, "r7"))


def test_a_stopped_monitor_fetches_what_it_missed(run):
    monitor = run.process("monitor")
    monitor.suspend()
    run.ask("rate", rate=None)
    run.reaches(run.status()["tick"] + 1500)
    run.ask("rate", rate=400)
    monitor.resume()
    run.advance(1)
    assert [record["tick"] for record in Log(run.path).records(1, 2500)] == [*range(1, 2501)]


def test_a_running_run_is_neither_overwritten_nor_run_twice(run, atron_command):
    assert "already holds a run" in complaint(atron_command("run", "--out", run.path, "--ticks", 1))
    with pytest.raises(AtronError, match="still going"), run.folder.occupied(patience=0):
        pass


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_launcher(tmp_path, number):
    with Running(tmp_path / "run", "--robots", 2, "--port", 0) as run:
        run.reaches(3)
        family, tick = run.family(), run.status()["tick"]
        assert len(family) == 6  # with the supervisor, the world and the monitor
        os.kill(run.launcher.pid, number)
        until(lambda: all(map(is_gone, family)), 20)
    assert len(lines(run.path)) >= tick
    assert run.snapshot("r2").tick > 0
    assert not run.folder.keyring().sockets.exists()
    assert "Watch at http://127.0.0.1:" in run.output.read_text()


def test_a_taken_port_or_a_bad_scenario_leaves_no_file(tmp_path, atron_command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert str(port) in complaint(atron_command("run", "--port", port, cwd=tmp_path))
    assert "'channel'" in complaint(atron_command("run", "--set", "chanel=muted", cwd=tmp_path))
    assert "no run" in complaint(atron_command("resume", "nowhere", cwd=tmp_path))
    assert not any(tmp_path.iterdir())


def test_chaos_does_no_damage(atron_command, tmp_path, missing):
    options = "--faults", 10, "--seed", 240, "--out", tmp_path / "run", "--json"
    outcome = json_of(done := atron_command("chaos", *options))
    assert sum(outcome["faults"].values()) == 10
    assert outcome["damage"] == []
    assert outcome["ticks"] > 0
    if "no network cuts" in done.stderr:
        missing(done.stderr)
    assert {"cut files", "cut network", "SIGKILL robot"} <= outcome["faults"].keys()

    folder = RunFolder(tmp_path / "run")  # The audit must be able to find damage.
    header, *logged = (folder.path / "world.jsonl").read_bytes().splitlines(keepends=True)
    moved = json.loads(logged[-1])
    moved["robots"]["r1"][0] += 6
    (folder.path / "world.jsonl").write_bytes(b"".join([header, *logged[1:-1], encode(moved)]))
    Snapshot(name="r2", age=10**9, saved=b"").write(folder.home("r2") / "snapshot.atron")
    found = " ".join(audit(folder, exact=False).damage)
    for damage in "tick 2 follows tick 0", "r1 jumps", "but remembers 1000000000":
        assert damage in found
