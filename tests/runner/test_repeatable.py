"""A seed fixes the run: with processes or without, slowed, scheduled, resumed or forked."""

import shutil
import signal

import pytest
from societies import Running, complaint, json_of, lines, undisturbed, until

import atron
from atron.robot.snapshot import Snapshot

SCHEDULE = """
robots = 3
minds = { r2 = "odd_minds:Counter" }
schedule = [
    { tick = 150, change = "birth", robot = "late" },
    { tick = 200, change = "removal", robot = "r1" },
    { tick = 260, change = "drop", thing = "lion", at = [40, 30] },
    { tick = 400, change = "return", robot = "r1", drift = 0.5 },
    { tick = 900, change = "removal", robot = "late" },
    { tick = 1100, change = "return", robot = "r3", from_tick = 300 },
    { tick = 1100, change = "return", robot = "r2", from_tick = 50 },
    { tick = 1200, change = "weather", weather = "thunder" },
    { tick = 1300, change = "set", values = { "body.hearing" = 10 } },
    { tick = 1400, change = "return", robot = "late", from_tick = 700 },
]
"""


def test_a_slowed_robot_changes_nothing_but_another_seed_does(tmp_path):
    slow = ["--set", "minds.r3=odd_minds:Dawdler", "--deadline", 60]
    with Running(tmp_path / "run", "--ticks", 1000, "--seed", 1, *slow) as run:
        assert run.launcher.wait(120) == 0
    assert lines(run.path) == undisturbed(1000, seed=1) != undisturbed(1000, seed=0)
    assert "Lexicon score" in run.output.read_text()


def test_python_runs_in_process_and_resumes_in_a_very_long_path(tmp_path):
    out = tmp_path / ("long " * 40)
    first = atron.run(robots=2, ticks=300, out=out, in_process=True)
    whole = atron.resume(out, ticks=700)
    assert (first.summary["ticks"], whole.summary["ticks"]) == (300, 700)
    assert lines(out) == undisturbed(700, robots=2)
    assert Snapshot.read(out / "robots/r2/snapshot.atron").age > 690
    with pytest.raises(atron.AtronError, match="already holds a run"):
        atron.run(ticks=1, out=out, in_process=True)


@pytest.mark.parametrize("mode", [[], ["--in-process"]], ids=["processes", "in-process"])
def test_a_schedule_goes_on_exactly_after_ctrl_c_and_after_a_crash_of_everything(tmp_path, mode):
    scenario, path = tmp_path / "story.toml", tmp_path / ("run" * 50)
    scenario.write_text(SCHEDULE)
    with Running(path, scenario, "--ticks", 1600, "--rate", 300, "--deadline", 60, *mode) as run:
        run.reaches(220)
        assert run.stop(signal.SIGINT) == 130
    with Running(path, "--rate", 800, command="resume") as run:
        run.reaches(950)
        run.stop(signal.SIGKILL)
    with Running(path, "--rate", 0, command="resume") as run:
        assert run.launcher.wait(120) == 0
    assert lines(path) == undisturbed(1600, scenario=scenario)


def test_an_intervention_survives_the_death_of_the_world_and_of_the_monitor(tmp_path):
    storm = {"change": "weather", "weather": "storm", "ticks": 5000}
    with Running(tmp_path / "run", "--robots", 3, "--rate", 500, "--port", 0) as run:
        run.reaches(50)
        run.ask("pause")
        tick = run.ask("change", change=storm).tick
        run.ask("step")
        until(lambda: run.folder.logged() == tick + 1)
        assert run.ask("status").tick == tick + 1
        robots = run.status()["robots"]
        for victim in "world", "monitor":
            run.process(victim).kill()
            run.advance(100)
        assert run.status()["robots"] == robots
        assert run.stop() == 0
    logged = lines(run.path)
    assert logged == undisturbed(len(logged), robots=3, schedule=[storm | {"tick": tick + 1}])


@pytest.mark.parametrize("in_process", [False, True], ids=["processes", "in-process"])
def test_a_fork_shares_the_past_and_differs_by_its_setting(tmp_path, atron_command, in_process):
    trunk = tmp_path / "trunk"
    atron.run(robots=3, ticks=1500, out=trunk, in_process=in_process, deadline=60)
    muted = {"change": "set", "values": {"channel": "muted"}, "tick": 1001}
    fork = ["fork", trunk, "--out", tmp_path / "muted", "--set", "channel=muted", "--json"]
    assert "are at 1000, " in complaint(atron_command(*fork, "--at", 999))
    assert json_of(atron_command(*fork, "--at", 1000))["ticks"] == 1500
    assert lines(tmp_path / "muted") == undisturbed(1500, robots=3, schedule=[muted])

    still = atron.fork(trunk, tmp_path / "still", settings={"mind.learning": False}, ticks=2500)
    shutil.rmtree(trunk)
    assert lines(still.folder)[:1500] == undisturbed(1500, robots=3)
    assert lines(still.folder) != undisturbed(2500, robots=3)
