"""`atron world`, `atron robot` and `atron monitor`, each started by hand."""

import re
import subprocess
from pathlib import Path

from societies import Running, complaint, lines, start, undisturbed, until

from atron.runner.run_folder import RunFolder


def test_they_may_start_in_any_order_and_give_the_same_run(tmp_path, atron_command):
    keys, log = tmp_path / "keys", tmp_path / "log"
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    robot = ["robot", "--seed", 3, "--invitation", keys / "r1/invitation.json"]
    story = ["--robots", 1, "--seed", 3, "--ticks", 400, "--patience", 120, "--deadline", 60]
    started = [
        start(*robot, "--home", tmp_path / "home", **piped),
        start("monitor", "--invitation", keys / "monitor/invitation.json", "--out", log, **piped),
    ]
    try:
        assert "Waiting for the invitation" in started[1].stderr.readline()
        started.append(
            start(
                "world",
                *story,
                env={"ATRON_OUT": str(tmp_path / "world"), "ATRON_INVITATIONS": str(keys)},
            )
        )
        told, _ = started[1].communicate(timeout=120)
        assert "another process lives" in complaint(
            atron_command(*robot, "--home", tmp_path / "home")
        )
        started[2].wait(60)  # It ends by itself, and a signal during its exit would kill it.
    finally:
        for process in started:
            if process.poll() is None:
                process.terminate()
    assert [process.wait(30) for process in started] == [0, 0, 0]
    assert lines(log) == undisturbed(400, seed=3, robots=1)
    assert "r1 has joined" in told


def test_those_who_name_the_folder_may_come_before_the_world_or_long_after(tmp_path):
    run, log, late = tmp_path / "run", tmp_path / "log", tmp_path / "late"
    started = [
        start("robot", "r1", "--run", run, stderr=subprocess.PIPE),
        start("monitor", run, "--out", log, "--quiet", stderr=subprocess.PIPE),
    ]
    try:
        for process in started:
            assert f"Waiting for a run in {run}" in process.stderr.readline()
        story = ["--robots", 1, "--rate", 100, "--patience", 120, "--deadline", 60]
        started.append(start("world", "--out", run, *story))
        until(lambda: RunFolder(log).logged() >= 50)
        started.append(start("monitor", run, "--out", late, "--quiet"))
        until(lambda: RunFolder(late).logged() >= 50)
    finally:
        for process in started:
            process.terminate()
    assert [process.wait(30) for process in started] == [0, 0, 0, 0]
    assert lines(log)[:50] == lines(late)[:50] == undisturbed(50, robots=1)


def test_a_robot_loads_nothing_of_the_world_or_the_monitor(tmp_path):
    """But for the two modules that describe a scenario, in which it finds its mind's settings."""
    with (
        Running(tmp_path / "run", "--robots", 0, command="world") as run,
        (tmp_path / "imports").open("w") as imports,
    ):
        robot = start("robot", "ada", "--run", run.path, stderr=imports, env={"PYTHONVERBOSE": "1"})
        until(lambda: robot.poll() is not None or run.state("ada") == "present")
        robot.terminate()
        assert robot.wait(30) == 0
    loaded = set(re.findall(r"^import 'atron\.([\w.]+)'", Path(imports.name).read_text(), re.M))
    assert "robot.runtime.client" in loaded
    foreign = {name for name in loaded if name.startswith(("core_world.", "monitor", "base.web"))}
    assert foreign == {"core_world.scenario", "core_world.interventions"}
