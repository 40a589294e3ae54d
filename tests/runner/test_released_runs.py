"""Runs that release 0.1.0 made, each beside what that release read from it (NAME.json)."""

import json
import tarfile

import pytest
from societies import TESTS, lines

import atron
from atron.monitor.log import Log
from atron.monitor.measures.summary import Measures
from atron.monitor.web.report import write_report
from atron.robot.portrait import portrait
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder

RUNS = [f"{way}-{end}" for way in ("processes", "in-process") for end in ("stopped", "killed")]


@pytest.fixture(params=RUNS)
def run(request, tmp_path):
    with tarfile.open(TESTS / "stored/runs-0.1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / request.param


def assert_counts_every_percept(run):
    """The user's mind, that is."""
    counter = Snapshot.read(run / "robots/r3/snapshot.atron")
    woken = sum("r3" in tick["woke"] for tick in Log(run).ticks(1, counter.tick))
    assert int(counter.saved) == woken > 400


def test_it_opens_with_every_word_worth_and_tick(run):
    then = json.loads(run.with_suffix(".json").read_text())
    measures = Measures(Log(run).header)
    for record in Log(run).records():
        measures.add(record)
    summary, words = measures.summary(), then["summary"].pop("words")
    del then["summary"]["common_words"]  # Both were of the last quarter, and are now of all ticks.
    assert {key: summary[key] for key in then["summary"]} == then["summary"]
    assert all(words[name].items() <= summary["words"][name].items() for name in words)
    for name, mind in then["minds"].items():
        now = portrait(Snapshot.read(run / "robots" / name / "snapshot.atron"))
        assert (now["tick"], now["age"]) == (mind["tick"], mind["age"])
        assert now["state"]["worth"][: len(mind["worth"])] == mind["worth"]
        assert now["claims"] == mind["claims"]
        for key in "words", "weights", "dispositions", "activation":
            assert now[key] == mind["inspect"][key]
    assert_counts_every_percept(run)
    write_report([Log(run)], run / "report.html")
    assert "r3" in (run / "report.html").read_text()
    assert len(atron.tables(run)["utterances"]) == then["summary"]["said"]


def test_it_resumes_and_forks_and_loses_no_tick(run):
    old = lines(run)
    if run.name == "processes-stopped":
        made = atron.fork(run, run.with_name("branch"), at=1000, ticks=1030)
        assert (len(lines(made.folder)), lines(made.folder)[:1000]) == (1030, old[:1000])
        assert_counts_every_percept(made.folder)
        other = atron.fork(run.with_name("in-process-stopped"), run / "other", at=1000, ticks=1030)
        assert lines(other.folder) == lines(made.folder)
    assert atron.resume(run, ticks=1130).summary["ticks"] == 1130
    # A killed in-process run has its last ticks run again, and today's mind may go another way.
    tail = [line for path in run.glob("set-aside/*") for _, line in Log(path).lines()]
    assert len(tail) in ((0, 1120 - 1084) if run.name == "in-process-killed" else (0,))
    assert lines(run)[: len(old) - len(tail)] + tail == old
    assert_counts_every_percept(run)
    assert not RunFolder(run).config.made_here(0)
    assert RunFolder(run).config.made_here(1120)
