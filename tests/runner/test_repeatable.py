"""A timed run never depends on luck, and says so if it has lost a robot."""

import shutil
import signal
import subprocess
import sys

import pytest
from societies import TESTS, Running, lines, undisturbed, until

import atron
from atron.base.provenance import provenance
from atron.robot.snapshot import Snapshot
from atron.runner import starting
from atron.runner.run_folder import RunFolder
from atron.runner.run_log import LogReader


def test_slow_robots_change_nothing_and_both_runners_give_a_mind_one_age(tmp_path):
    minds = {"minds.r2": "odd_minds:Napper", "minds.r3": "odd_minds:Dawdler", "robots": 3}
    options = [f"--set={key}={value}" for key, value in minds.items()]
    with Running(tmp_path / "a", "--ticks", 300, "--seed", 1, *options, env={"NAP": "2.5"}) as run:
        assert run.launcher.wait(120) == 0
    other = atron.run(ticks=300, seed=1, settings=minds, out=tmp_path / "b", in_process=True)
    assert lines(run.path) == lines(other.folder) != undisturbed(300, seed=0, **minds)
    assert lines(run.path) == undisturbed(300, seed=1, robots=3, minds={"r2": "odd_minds:Napper"})
    for name in "r1", "r2", "r3":
        ours, theirs = (
            Snapshot.read(tmp_path / x / "robots" / name / "snapshot.atron") for x in "ab"
        )
        assert 290 < ours.age == theirs.age <= 300
    assert [path.parts[-4] for path in sorted(tmp_path.glob("?/robots/r2/nap"))] == ["a", "b"]
    assert run.folder.config.provenance == [{"tick": 0} | provenance()._asdict()]


def test_a_timed_run_that_loses_a_robot_says_so_and_fails(tmp_path):
    doomed = "--set", "minds.r2=odd_minds:Doomed", "--restarts", 0, "--deadline", 2
    with Running(tmp_path / "run", "--robots", 2, "--ticks", 50, *doomed) as run:
        assert run.launcher.wait(120) == 1
    assert len(lines(run.path)) == 50
    assert "has ended without r2 (r2 has crashed" in run.output.read_text()


def test_so_does_one_that_a_robot_has_never_joined(tmp_path):
    atron.run(robots=2, ticks=5, out=tmp_path / "run", in_process=True)
    reader = LogReader(folder := RunFolder(tmp_path / "run"), 5, lambda _: None)
    reader.read_on()
    del reader.last["robots"]["r2"], reader.measures.homes["r2"]
    with pytest.raises(atron.AtronError, match=r"without r2 \(it did not come in time\)"):
        starting._result(folder, reader, 5)


@pytest.mark.parametrize("in_process", [False, True], ids=["processes", "in-process"])
def test_a_mind_that_cannot_be_stored_is_refused_before_the_first_tick(tmp_path, in_process):
    wordy = {"minds.r1": "odd_minds:Wordy"}
    with pytest.raises(atron.AtronError, match="`save` of r1's mind must return bytes, not str"):
        atron.run(robots=1, ticks=50, settings=wordy, out=tmp_path, in_process=in_process)
    assert not lines(tmp_path)


def test_in_process_hears_sigterm_though_a_mind_never_returns(tmp_path):
    options = "--in-process", "--robots", 1, "--ticks", 60, "--set", "minds.r1=odd_minds:Napper"
    with Running(tmp_path / "run", *options, env={"NAP": "1000"}) as run:
        until((run.folder.home("r1") / "nap").exists)
        assert run.stop(signal.SIGTERM) == 130
    assert "has not returned" in run.output.read_text()
    atron.resume(run.path)
    assert lines(run.path) == undisturbed(60, robots=1, minds={"r1": "odd_minds:Counter"})


def test_code_that_lets_no_python_run_is_killed():
    script = """if True:
        import ctypes, os, signal
        from atron.base.process import Signalled
        from atron.runner import interrupting
        interrupting.DEAF_SECONDS = 0.2
        with interrupting.interrupting(Signalled(signal.SIGTERM)):
            ctypes.PyDLL(None).system(f"kill {os.getpid()}; exec sleep 3 2>&-".encode())
    """
    done = subprocess.run([sys.executable, "-c", script], stderr=subprocess.PIPE, cwd=TESTS)
    assert done.returncode == -signal.SIGKILL
    assert b"does not return" in done.stderr


def test_python_runs_in_process_and_resumes_in_a_very_long_path(tmp_path):
    out = tmp_path / ("long " * 40)
    first = atron.run(robots=2, ticks=300, out=out, in_process=True)
    whole = atron.resume(out, ticks=700)
    assert first.summary["ticks"] == 300
    assert whole.summary == atron.society(settings={"robots": 2}).skip(700).summary()
    assert lines(out) == undisturbed(700, robots=2)
    assert Snapshot.read(out / "robots/r2/snapshot.atron").age > 690
    with pytest.raises(atron.AtronError, match="already holds a run"):
        atron.run(ticks=1, out=out, in_process=True)


def test_in_process_stops_at_the_disk_reserve_and_goes_on(tmp_path, monkeypatch):
    def usage(path):
        return real(path)._replace(free=2**40 * (RunFolder(path).logged() < 1000))

    real = shutil.disk_usage
    monkeypatch.setattr(shutil, "disk_usage", usage)
    with pytest.raises(atron.AtronError, match="nearly full"):
        atron.run(robots=1, ticks=1100, out=tmp_path, in_process=True)
    monkeypatch.undo()
    assert len(lines(tmp_path)) == 1000
    atron.resume(tmp_path)
    assert lines(tmp_path) == undisturbed(1100, robots=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"out": "x" * 300}, "File name too long"),
        ({"settings": {"minds.r1": "__main__:Mine"}}, "defined in the running script"),
        ({"seed": 1.5}, "seed"),
        ({"ticks": 1.5}, "ticks"),
        ({"rate": -1}, "0 is full speed"),
        ({"robots": 2001}, "Use --in-process"),
    ],
)
def test_a_bad_start_is_named_and_leaves_no_file(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(atron.AtronError, match=cause):
        atron.run(**{"ticks": 5} | arguments)
    assert not any(tmp_path.iterdir())


def test_an_intervention_survives_the_death_of_the_world_and_of_the_monitor(tmp_path):
    storm = {"change": "weather", "weather": "storm", "ticks": 5000}
    options = "--robots", 3, "--rate", 500, "--port", 0, "--deadline", 60
    with Running(tmp_path / "run", *options) as run:
        run.reaches(50)
        run.ask("pause")
        tick = run.ask("change", change=storm).tick
        run.ask("step")
        until(lambda: run.folder.logged() == tick + 1)
        assert run.ask("status").tick == tick + 1
        robots = {name: robot["pid"] for name, robot in run.status()["robots"].items()}
        for victim in "world", "monitor":
            run.process(victim).kill()
            run.advance(100)
        assert {name: robot["pid"] for name, robot in run.status()["robots"].items()} == robots
        assert run.stop() == 0
    logged = lines(run.path)
    assert logged == undisturbed(len(logged), robots=3, schedule=[storm | {"tick": tick + 1}])
