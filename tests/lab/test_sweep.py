import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal
from societies import complaint, start, until

import atron
from atron.base.storage import entries
from atron.cli.sweep import _variations
from atron.lab.sweeps.folder import LEDGER, occupied

SMALL = {
    "vary": {"body.hearing": [5, 40.5], "channel": ["open", "muted"]},
    "seeds": 2,
    "ticks": 1000,
}
FRAGILE = """
import os
from atron.protocol.senses import Act

class Sound:
    def __init__(self, seed): pass
    def step(self, percept): return Act(percept.position)
    def save(self): return b""
    def load(self, saved): pass

class Raises(Sound):
    def step(self, percept): raise ValueError("out of ideas")

class Crashes(Sound):
    def step(self, percept): os._exit(7)
"""


def test_rows_are_the_same_for_any_jobs_and_each_runs_again_alone(tmp_path):
    table = atron.sweep(**SMALL, jobs=1, out=tmp_path / "sweep")
    assert_frame_equal(table, atron.sweep(**SMALL, jobs=3), check_exact=True)
    assert table.columns[:5] == ["body.hearing", "channel", "ticks", "seed", "lexicon_score"]
    assert table["seed"].to_list() == [0, 1] * 4
    assert table["wakeups"].n_unique() > 4

    row = table.row(5, named=True)
    settings = {key: row[key] for key in SMALL["vary"]}
    alone = atron.run(settings=settings, seed=1, ticks=1000, in_process=True, out=tmp_path / "one")
    for name in "lexicon_score", "said", "wakeups":
        assert row[name] == alone.summary[name]
    assert row["said"] > 0

    assert_frame_equal(pl.read_parquet(tmp_path / "sweep/results.parquet"), table)
    assert_frame_equal(pl.read_csv(tmp_path / "sweep/results.csv", schema=table.schema), table)
    means = pl.read_csv(tmp_path / "sweep/summary.csv").row(2, named=True)
    scores = table["lexicon_score"][4:6]
    assert means["lexicon_score"] == pytest.approx(scores.mean())
    assert (means["lexicon_score_low"], means["lexicon_score_high"]) == (scores.min(), scores.max())
    assert Image.open(tmp_path / "sweep/plot.png").width > 600


def test_it_goes_on_after_sigkill_and_a_torn_note(tmp_path, atron_command):
    arguments = ["sweep", "--vary", "robots=2,3", "--seeds", 5, "--ticks", 2000, "--out", tmp_path]
    ledger = tmp_path / LEDGER
    first = start(*arguments, "--jobs", 1, stderr=subprocess.DEVNULL)
    until(lambda: len(list(entries(ledger))) > 2)
    first.send_signal(signal.SIGKILL)
    first.wait()
    ledger.write_bytes(ledger.read_bytes()[:-3])
    kept = len(list(entries(ledger))) - 1
    second = atron_command(*arguments)
    assert f"{kept} of 10 runs have ended before" in second.stderr
    assert f"{10 - kept}/{10 - kept}" in second.stderr
    assert "lexicon_score [95%]" in second.stdout
    whole = atron.sweep(vary={"robots": np.arange(2, 4)}, seeds=5, ticks=2000)
    assert_frame_equal(pl.read_parquet(tmp_path / "results.parquet"), whole, check_exact=True)


def test_a_folder_takes_more_runs_but_never_loses_any(tmp_path):
    atron.sweep(seeds=1, ticks=50, out=tmp_path)
    assert len(atron.sweep(seeds=2, ticks=50, out=tmp_path)) == 2
    before = (tmp_path / "results.csv").read_bytes()
    for other in {"seeds": 1}, {"ticks": 51}, {"settings": {"channel": "muted"}}:
        with pytest.raises(atron.AtronError, match="no part of this sweep"):
            atron.sweep(**{"seeds": 2, "ticks": 50, **other}, out=tmp_path)
    (tmp_path / LEDGER).unlink()
    with pytest.raises(atron.AtronError, match="would be overwritten"):
        atron.sweep(seeds=2, ticks=50, out=tmp_path)
    assert (tmp_path / "results.csv").read_bytes() == before


def test_the_stored_ledger_opens_and_serves_one_sweep_at_a_time(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "stored/sweep-v1.ledger", tmp_path / LEDGER)
    with occupied(tmp_path, ["fingerprint 0"]) as (finished, _):
        assert finished == {"fingerprint 0": {"lexicon_score": 0.5, "harm_per_food": None}}
        with pytest.raises(atron.AtronError, match="another sweep"):
            atron.sweep(out=tmp_path)


def test_failed_runs_are_reported_and_an_edited_mind_is_noticed(tmp_path, atron_command):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    minds = "minds.r1=fragile:Crashes,fragile:Raises,fragile:Sound"
    arguments = ["sweep", "--vary", minds, "--seeds", 1, "--ticks", 50, "--jobs", 1, "--out", "out"]
    done = atron_command(*arguments, cwd=tmp_path)
    assert done.returncode == 1
    assert "minds.r1=fragile:Raises seed=0 failed: ValueError: out of ideas" in done.stderr
    table = pl.read_csv(tmp_path / "out/results.csv")
    assert "exit status 7" in table["error"][0]
    assert table["robot_ticks"].to_list() == [None, None, 400]
    (tmp_path / "fragile.py").write_text(FRAGILE.replace("percept.position", "(0, 0)"))
    assert "other code" in complaint(atron_command(*arguments, cwd=tmp_path))


def test_users_text_stays_text(tmp_path):
    things = {"=1+$\\frac$": {"attributes": "A"}}
    atron.sweep(vary={"things": [things, {}]}, seeds=1, ticks=5, out=tmp_path / "a")
    villages = {"=cmd": {"at": [5, 5]}}
    settings = {"villages": villages, "body.born_in": [""]}
    atron.sweep(vary={"body.born_in.0": ["=cmd"]}, settings=settings, ticks=5, out=tmp_path / "b")
    assert pl.read_csv(tmp_path / "b/results.csv")["body.born_in.0"][0] == "'=cmd"


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"vary": {"body.heering": [1]}}, "did you mean 'hearing'"),
        ({"vary": {"body.hearing": [1, -1]}}, "not -1"),
        ({"vary": {"body.hearing": [4, 4.0]}}, "twice"),
        ({"vary": {"channel": "open"}}, "list of values"),
        ({"vary": {"channel": []}}, "no values"),
        ({"vary": {"seed": [1, 2]}}, "--seeds"),
        ({"vary": {"robots": [1]}, "settings": {"robots": 2}}, "both set and varied"),
        ({"vary": {"robots": range(200), "ticks": range(1, 200)}}, "at most 10,000"),
        ({"settings": {"minds.r1": "nowhere:Mind"}}, "cannot load"),
        ({"seeds": 0}, "one seed or more"),
        ({"seeds": 10**12}, "at most"),
        ({"seeds": [1.5]}, "whole number"),
        ({"ticks": 0}, "ticks must be"),
        ({"jobs": 0}, "jobs"),
        ({"plot": ["score"]}, "lexicon_score"),
    ],
)
def test_a_mistake_is_found_before_anything_is_made(tmp_path, monkeypatch, arguments, told):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(atron.AtronError, match=told):
        atron.sweep(**arguments, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("key=1,2.5", [1, 2.5]),
        ("key = open, muted,", ["open", "muted"]),
        ("key=true,false", [True, False]),
        ("key=[1,2],[3,4]", [[1, 2], [3, 4]]),
        ('key="a,b","c"', ["a,b", "c"]),
        ('key={},{r1="a:B"}', [{}, {"r1": "a:B"}]),
    ],
)
def test_values_are_read_as_typed(text, values):
    assert _variations([text]) == {"key": values}
