"""A branch shares its trunk's past, and differs by its settings alone."""

import os
import shutil

import pytest
from societies import lines

import atron
from atron.monitor.log import Log, encode, scenario_at
from atron.robot.runtime.home import Home
from atron.runner.fork import branch
from atron.runner.run_folder import RunFolder

SETTINGS = {"body.hearing": 9, "mind.speech": "odd_rules:one_word", "mind.chatter": 0.9}


@pytest.fixture(scope="module")
def trunks(tmp_path_factory):
    base = tmp_path_factory.mktemp("trunks")
    return [
        atron.run(robots=3, ticks=1200, out=base / str(flag), in_process=flag).folder
        for flag in (False, True)
    ]


@pytest.fixture(scope="module")
def expected():
    society = atron.society(settings={"robots": 3})
    return [*map(encode, society.run(1000)), *map(encode, society.copy(SETTINGS).run(200))]


@pytest.mark.parametrize("in_process", [False, True], ids=["processes", "in-process"])
def test_a_branch_keeps_its_treatment_even_if_its_log_is_cut(
    trunks, expected, tmp_path, in_process
):
    trunk = shutil.copytree(trunks[in_process], tmp_path / "trunk")
    made = atron.fork(trunk, tmp_path / "branch", at=1000, settings=SETTINGS)
    assert lines(made.folder) == expected != lines(trunk)
    later = (event for tick in made.log.ticks(1010) for event in tick["events"])
    assert {event["word"] for event in later if event["event"] == "said"} == {21}
    chatter = [scenario_at(made.log.header, tick)["mind"]["chatter"] for tick in (1000, 1001)]
    assert chatter == [scenario_at(Log(trunk).header, 1001)["mind"]["chatter"], 0.9]
    shutil.rmtree(trunk)
    os.truncate(made.log.path, made.log.path.stat().st_size // 2)
    atron.resume(made.folder)
    assert lines(made.folder) == expected


def test_with_no_settings_a_branch_of_a_branch_is_the_trunk_before_it(trunks, tmp_path):
    first = atron.fork(trunks[True], tmp_path / "a", settings={"channel": "muted"}, ticks=1300)
    second = atron.fork(first.folder, tmp_path / "b", at=1000, ticks=1200)
    assert lines(second.folder) == lines(trunks[True])
    assert second.log.header["forks"] == [{"tick": 1000, "settings": {}}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "no tick: it starts at tick 1200, and is to end at 1200"),
        ({"at": 1000, "ticks": 900}, "would run no tick"),
        ({"at": 999}, "its checkpoints are at 1000, 1200"),
        ({"at": 1000, "settings": {"robots": 5}}, "cannot change robots"),
        ({"at": 1000, "settings": {"chanel": "muted"}}, "did you mean 'channel'"),
        ({"at": 1000, "settings": {"mind.speech": "odd_rules:none"}}, "cannot load the rule"),
    ],
)
def test_a_refused_fork_leaves_no_folder(trunks, tmp_path, arguments, cause):
    with pytest.raises(atron.AtronError, match=cause):
        atron.fork(trunks[True], tmp_path / "branch", **arguments)
    assert not any(tmp_path.iterdir())


def test_a_fork_that_fails_halfway_leaves_only_what_was_there(trunks, tmp_path, monkeypatch):
    def fail(*_):
        raise atron.AtronError("the disk is full")

    (tmp_path / "notes.txt").touch()
    monkeypatch.setattr(Home, "copy_to", fail)
    with pytest.raises(atron.AtronError, match="disk is full"):
        branch(RunFolder(trunks[False]), tmp_path, 1000, {}, None, lambda config: None)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
