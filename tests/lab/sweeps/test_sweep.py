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
from societies import start, until

import atron
from atron.base.provenance import provenance
from atron.base.storage import entries
from atron.cli.sweep import _measures, _variations
from atron.lab.sweeps.folder import LEDGER, occupied, read_ledger
from atron.lab.sweeps.plot import labels
from atron.monitor.measures.catalog import MEASURES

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

class Hangs(Sound):
    def step(self, percept):
        sum(range(10**18))  # One call into C, which no signal handler of Python's can interrupt.

def count(records): return len(records)
"""


def test_rows_are_the_same_for_any_jobs_and_each_runs_again_alone(tmp_path):
    table = atron.sweep(**SMALL, jobs=1, out=tmp_path / "sweep")
    assert_frame_equal(table, atron.sweep(**SMALL, jobs=3), check_exact=True)
    assert table.columns[:5] == ["body.hearing", "channel", "ticks", "seed", "agreement"]
    assert table["version", "code", "arithmetic"].unique().rows() == [provenance()]
    assert table["seed"].to_list() == [0, 1] * 4
    assert table["wakeups"].n_unique() > 4

    row = table.row(5, named=True)
    settings = {key: row[key] for key in SMALL["vary"]}
    alone = atron.run(settings=settings, seed=1, ticks=1000, in_process=True, out=tmp_path / "one")
    for name in MEASURES:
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
    arguments = ["sweep", "--vary", "robots=2,3", "--seeds", 5, "--ticks", 9000, "--out", tmp_path]
    arguments += ["--every", 4000]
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
    assert "agreement [95%]" in second.stdout
    whole = atron.sweep(vary={"robots": np.arange(2, 4)}, seeds=5, ticks=9000, every=4000)
    assert_frame_equal(pl.read_parquet(tmp_path / "results.parquet"), whole, check_exact=True)


def test_a_folder_takes_more_runs_but_never_loses_any(tmp_path):
    atron.sweep(seeds=1, ticks=50, out=tmp_path)
    assert len(atron.sweep(seeds=2, ticks=50, out=tmp_path)) == 2
    before = (tmp_path / "results.csv").read_bytes()
    for other in (
        {"seeds": 1},
        {"ticks": 51},
        {"every": 10},
        {"measures": {"ticks_seen": len}},
        {"settings": {"channel": "muted"}},
    ):
        with pytest.raises(atron.AtronError, match="no part of this sweep"):
            atron.sweep(**{"seeds": 2, "ticks": 50, **other}, out=tmp_path)
    (tmp_path / LEDGER).unlink()
    with pytest.raises(atron.AtronError, match="would be overwritten"):
        atron.sweep(seeds=2, ticks=50, out=tmp_path)
    assert (tmp_path / "results.csv").read_bytes() == before


def test_a_folder_of_the_first_release_opens_and_is_not_mixed_with_new_rows(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "stored/sweep-1", tmp_path, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    rows = [row for outcome in read_ledger(tmp_path)[0].values() for row in outcome.rows]
    written = pl.read_csv(tmp_path / "results.csv").select(*rows[0])
    assert_frame_equal(pl.DataFrame(rows), written, check_row_order=False)
    with pytest.raises(atron.AtronError, match=r"Atron 0.1.0 \(code unknown\) made them"):
        atron.sweep(vary={"channel": ["open", "muted"]}, seeds=2, ticks=500, out=tmp_path)
    assert before == {path: path.read_bytes() for path in before}


def test_a_folder_serves_one_sweep_at_a_time(tmp_path):
    with occupied(tmp_path, {}), pytest.raises(atron.AtronError, match="another sweep"):
        atron.sweep(out=tmp_path)


def test_a_run_that_fails_or_never_returns_spoils_no_other(tmp_path, atron_command):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    minds = "minds.*=fragile:Crashes,fragile:Raises,fragile:Hangs,fragile:Sound"
    arguments = ["--vary", minds, "--measure", "n=fragile:count", "--seeds", 1, "--ticks", 50]
    done = atron_command("sweep", *arguments, "--deadline", 1.5, "--out", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert "minds.*=fragile:Raises seed=0 failed: ValueError: out of ideas" in done.stderr
    table = pl.read_csv(tmp_path / "out/results.csv")
    assert "exit status 7" in table["error"][0]
    assert "stood still for 1.5 s" in table["error"][2]
    assert 'fragile.py", line 19 in step' in table["error"][2]
    assert table["robot_ticks", "n"].rows() == [(None, None)] * 3 + [(400, 50)]


def test_each_row_over_time_is_that_of_a_run_that_ended_there(tmp_path):
    def said(records):
        return np.sum([e["event"] == "said" for record in records for e in record["events"]])

    def spoil(records):
        records[0]["events"].append({"event": "said"})

    own = {"spoil": spoil, "words": said, "last": lambda records: records[-3:][1]["tick"] / 2}
    curves = atron.sweep(seeds=2, ticks=500, every=200, measures=own, out=tmp_path)
    ended = atron.sweep(seeds=2, vary={"ticks": [200, 400, 500]}).sort("seed", "ticks")
    assert curves["tick"].to_list() == [200, 400, 500] * 2
    assert_frame_equal(curves.select(*MEASURES), ended.select(*MEASURES), check_exact=True)
    assert curves["words"].to_list() == ended["said"].to_list()
    assert curves["spoil", "last"].rows() == [(None, 99.5), (None, 199.5), (None, 249.5)] * 2
    means = pl.read_csv(tmp_path / "summary.csv")
    assert means["tick", "last", "last_runs", "spoil_runs"].row(1) == (400, 199.5, 2, 0)


def test_a_measure_that_gives_no_number_is_named():
    table = atron.sweep(seeds=1, ticks=2, measures={"odd": lambda records: "many"})
    assert "the measure odd must give a number or None, not 'many'" in table["error"][0]


def test_worlds_are_the_samples_and_effects_are_paired_by_them(tmp_path):
    def level(records):
        """Worlds differ far more than the arms do."""
        world = records.header["scenario"]
        return 100 * world["field"]["width"] + world["robots"] + records.header["seed"]

    arms = {"few": {"robots": 1}, "more": {"robots": 3, "channel": "muted"}}
    common = {"seeds": 2, "ticks": 60, "measures": {"level": level}, "plot": ["level"]}
    table = atron.sweep(arms=arms, worlds=[4, 7, "default"], **common, out=tmp_path)
    alone = atron.sweep("drawn:7", settings=arms["more"], **common)
    assert table["world"].unique(maintain_order=True).to_list() == ["drawn:4", "drawn:7", "default"]
    same = table.filter(arm="more", world="drawn:7")
    assert_frame_equal(same.select("level", *MEASURES), alone.select("level", *MEASURES))
    few = pl.read_csv(tmp_path / "summary.csv").row(0, named=True)
    by_world = table.filter(arm="few").group_by("world").agg(pl.mean("level"))["level"]
    assert (few["level_low"], few["level_high"]) == (by_world.min(), by_world.max())
    assert pl.read_csv(tmp_path / "effects.csv").rows() == [("more", 6, 2, 2, 2, 6)]


def test_numpy_values_are_recorded_as_numbers_and_a_key_without_effect_is_told(capsys):
    vary = {"villages.east.at": [(np.int64(70), 40), np.array([90, 40])], "sky.night": [100, 200]}
    table = atron.sweep(vary=vary, seeds=np.int64(1), ticks=np.int32(300))
    assert table["villages.east.at"].to_list() == ["[70, 40]"] * 2 + ["[90, 40]"] * 2
    told = [line for line in capsys.readouterr().err.splitlines() if "no difference" in line]
    assert [line.split()[0] for line in told] == ["sky.night"]  # Night has not yet fallen.


def test_labels_are_short_and_differ():
    long = [f"laboratory.minds.experimental.walkers:{name}" for name in ("Fast", "Slow")]
    assert list(labels(long).values()) == ["…Fast", "…Slow"]
    alike = labels([f"{first} {'long ' * 50}{last}" for first, last in ("ax", "ay", "bz")]).values()
    assert len(set(alike)) == 3
    assert max(map(len, alike)) < 90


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
        ({"seeds": 1.5}, "whole number"),
        ({"seeds": None}, "whole number"),
        ({"seeds": [True]}, "whole number"),
        ({"vary": {"robots": [True]}}, "true or false"),
        ({"vary": {"mind.own.pace": [1, 2]}}, "`minds` names none"),
        ({"worlds": 2, "scenario": "default"}, "not both"),
        ({"worlds": [1, "drawn:1"]}, "twice"),
        ({"worlds": 10**6}, "at most"),
        ({"arms": {"a": {"robots": 1}}, "vary": {"robots": [2]}}, "both set and varied"),
        ({"every": 0}, "every must be"),
        ({"every": 1, "ticks": 10**9}, "at most 5,000,000 rows"),
        ({"measures": {"agreement": len}}, "rename"),
        ({"measures": {"=cmd": len}}, "name is"),
        ({"measures": {"own": 3}}, "must be a function"),
        ({"measures": {"own": "nowhere:f"}}, "cannot load the measure"),
        ({"measures": [len]}, "a dict"),
        ({"deadline": 0}, "deadline"),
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


def test_a_measure_is_named_after_its_function_unless_it_has_a_name():
    assert _measures(["a.b:f", "g = a:f"]) == {"f": "a.b:f", "g": "a:f"}
    with pytest.raises(atron.AtronError, match="two measures"):
        _measures(["a:f", "b:f"])
