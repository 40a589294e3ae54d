"""After a power cut, world, minds and log go back to where they agree, and never splice."""

import contextlib
import json
import os
import random
import shutil
import signal
from types import SimpleNamespace

import pytest
from societies import Running, lines, undisturbed

import atron
from atron.checks.power_cut import cut_files
from atron.core_world.server.journal import Journal
from atron.monitor.log import Log, LogWriter, encode, header, tails
from atron.robot.interface import create_mind
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import Identity, PersistentMind
from atron.runner.recovery import recover
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario
from atron.runner.society import Society
from atron.scenario import load_scenario

END = 1600
STORY = """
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
    { tick = 1300, change = "set", values = { "body.hearing" = 10, "body.reaction" = 1 } },
    { tick = 1500, change = "return", robot = "late", from_tick = 700 },
]
"""


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """A run that was stopped by Ctrl-C, resumed, changed by hand, and killed; and its twin."""
    base = tmp_path_factory.mktemp("killed")
    (story := base / "story.toml").write_text(STORY)
    with Running(base / ("run" * 50), story, "--ticks", END, "--rate", 0.01) as run:
        run.step_to(220)
        assert run.stop(signal.SIGINT) == 130
    with Running(run.path, command="resume") as run:
        run.step_to(1020)
        by_hand = run.ask("change", change={"change": "weather", "weather": "storm"}).tick
        run.step_to(1350)
        run.stop(signal.SIGKILL)
    twin, log, minds = Society(load_scenario(story), 0), [], {}
    while twin.tick < END:
        if twin.tick == by_hand:
            twin.intervene("weather", weather="storm")
        log.append(encode(record := twin.step()))
        minds |= {(name, twin.tick): twin.minds[name].save() for name in record["woke"]}
    return SimpleNamespace(path=run.path, log=log, minds=minds)


@pytest.fixture
def copy(killed, tmp_path):
    return RunFolder(shutil.copytree(killed.path, tmp_path / "copy"))


def recalled(folder, name):
    scenario = RunScenario.of(folder.config)
    kind = scenario.first.mind_of(name)
    who = Identity(
        name,
        kind,
        lambda tick: create_mind(name, 0, scenario.first.mind, kind),
        scenario.schedule.restorations_of(name),
    )
    with contextlib.closing(PersistentMind(Home(folder.home(name)), who)) as mind:
        mind.recall()
        return mind.tick, mind.mind.save()


def assert_all_is_as_it_was(folder, killed, tick):
    logged = lines(folder.path)
    assert logged == killed.log[: len(logged)]
    assert len(logged) <= tick
    with contextlib.closing(Journal(folder.world)) as journal:
        assert journal.world.tick == tick
    for name in "r1", "r2", "r3", "late":
        woken = [0] + [at for who, at in killed.minds if who == name and at <= tick]
        lived, saved = recalled(folder, name)
        assert lived == woken[-1] or (lived == woken[-2] and woken[-1] >= tick - 1)
        assert not lived or saved == killed.minds[name, lived]


def test_a_kill_alone_takes_nothing_back(killed, copy):
    logged = lines(copy.path)
    tick = recover(copy)
    assert tick >= 1350
    assert len(lines(copy.path)) >= len(logged) - 1
    assert not (copy.path / "set-aside").exists()
    assert_all_is_as_it_was(copy, killed, tick)


@pytest.mark.parametrize("seed", range(30))
def test_after_any_cuts_all_is_as_it_was_at_one_tick(killed, copy, seed):
    print(cut_files(copy, random.Random(seed)))
    tick = recover(copy)
    assert recover(RunFolder(copy.path)) == tick
    assert_all_is_as_it_was(copy, killed, tick)


def test_half_a_journal_and_a_lost_earlier_self_are_made_again_exactly(killed, copy):
    journal = copy.world / "1000.journal"
    os.truncate(journal, journal.stat().st_size // 2)
    assert 1100 < recover(copy) < 1300
    min(copy.home("late").glob("kept/*"), key=lambda path: abs(int(path.stem) - 700)).unlink()
    with Running(copy.path, "--rate", 0, command="resume") as run:
        assert run.launcher.wait(120) == 0
    assert lines(copy.path) == killed.log
    assert not (copy.path / "set-aside").exists()


def test_a_lost_home_is_lived_again_if_that_is_exact(killed, copy):
    shutil.rmtree(copy.home("late"))
    tick = recover(copy)
    assert tick < 150
    assert_all_is_as_it_was(copy, killed, tick)
    assert [entry["weather"] for entry in copy.config.replayed] == ["storm"]


def test_else_the_run_goes_on_without_that_robot(copy, capsys):
    shutil.rmtree(copy.home("r3"))
    copy.update(provenance=[made | {"arithmetic": "other"} for made in copy.config.provenance])
    assert recover(copy) >= 1350
    assert "holds no mind" in copy.down_mark("r3").read_text()
    assert f"`atron respawn {copy.path} r3 --from SNAPSHOT`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda run: run["header"].update(seed=7), "header.seed is 7, and was 0"),
        (lambda run: run["header"]["scenario"]["mind"].update(noise=1), "mind.noise is 1, and"),
        (lambda run: run.update(run="a" * 12), "run is 'aaaaaaaaaaaa'"),
        (lambda run: run["header"].pop("seed"), "damaged: header.seed: Field required"),
        (lambda run: run.pop("run"), "damaged: run: Field required"),
        (lambda run: run.update(format=3), "newer Atron"),
    ],
)
def test_an_edited_run_json_is_refused_by_its_key(copy, edit, cause):
    before, config = lines(copy.path), json.loads((copy.path / "run.json").read_text())
    edit(config)
    (copy.path / "run.json").write_text(json.dumps(config))
    with pytest.raises(atron.AtronError, match=cause):
        recover(copy)
    assert lines(copy.path) == before


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished") / "run"
    return atron.run(robots=2, ticks=1300, out=out, in_process=True).folder


@pytest.mark.parametrize("seed", range(8))
def test_an_in_process_run_resumes_exactly_after_cuts(finished, tmp_path, seed):
    copy = RunFolder(shutil.copytree(finished, tmp_path / "copy"))
    print(cut_files(copy, random.Random(seed)))
    assert atron.resume(copy.path, ticks=1400).summary["ticks"] == 1400
    assert lines(copy.path) == undisturbed(1400, robots=2)
    assert not [*copy.path.glob("set-aside/[0-9]*")]


def test_a_tail_that_cannot_be_met_again_is_set_aside_and_named(finished, tmp_path, capsys):
    path = shutil.copytree(finished, tmp_path / "copy")
    true = lines(path)
    other = true[:1199] + [line.replace(b'"absent":[]', b'"absent":["r1"]') for line in true[1199:]]
    (path / "world.jsonl").write_bytes(encode(Log(finished).header) + b"".join(other))
    atron.resume(path)
    (aside,) = path.glob("set-aside/*")
    assert lines(path) == true
    assert [line for _, line in Log(aside).lines()] == other[1000:]
    said = capsys.readouterr().err
    assert "From tick 1,200 on" in said
    assert f"1,001 to 1,300 are set aside as {aside}" in said


@pytest.mark.parametrize("tick", [0, 1, 37, 100, 299])
def test_a_log_is_cut_across_its_segments(tmp_path, tick):
    made = undisturbed(300, robots=1)
    with LogWriter(tmp_path, header(0, {}), segment_bytes=20_000) as writer:
        for line in made:
            writer.append(line)
            writer.flush()
    assert len([*tmp_path.glob("segments/*")]) > 3
    aside = tails.cut(tmp_path, tick)
    assert [line for _, line in Log(tmp_path).lines()] == made[:tick]
    assert [line for _, line in Log(aside).lines()] == made[tick:]
    with LogWriter(tmp_path, header(0, {})) as writer:
        assert writer.last_tick == tick
        writer.append(b"".join(made[tick:]))
    tails.settle(tmp_path, *tails.pending(tmp_path))
    assert not aside.exists()
