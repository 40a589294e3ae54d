import csv
import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import atron
from atron.base.errors import AtronError
from atron.monitor import tables as tabling
from atron.monitor.log import Log, LogWriter, encode
from atron.monitor.measures.lexicon import syllables
from atron.monitor.narration import Narrator
from atron.monitor.tables import TABLES, tables, write_tables
from atron.robot.mind import Mind


def recorded(folder, ticks, settings, society=None):
    society = society or atron.society(None, 1, settings)
    with LogWriter(folder, society.header()) as writer:
        for record in society.run(ticks):
            writer.append(encode(record))
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    storm = {"tick": 300, "change": "weather", "weather": "storm", "ticks": 100}
    return recorded(tmp_path_factory.mktemp("finished"), 1100, {"schedule": [storm]})


def test_the_measures_of_a_log_equal_those_of_the_compiled_loop(finished):
    table = tables(finished, start=400)["measures"]
    society = atron.society(None, 1, Log(finished).header["scenario"])
    assert table["tick"].to_list() == [500, 1000, 1100]
    for row in table.iter_rows(named=True):
        figures = society.skip(row.pop("tick") - society.tick).measures.figures()
        assert row == figures | {"over_gap": None}


def test_hearings_give_the_word_that_each_mind_got(tmp_path):
    got = []

    class Listener(Mind):
        def step(self, percept):
            got.extend((percept.tick, word) for word, _, _ in percept.voices)
            return super().step(percept)

    society = atron.society(None, 1, {"channel": "scrambled"})
    society.admit("ear", Listener(0))
    table = tables(recorded(tmp_path, 400, None, society), ["hearings"])["hearings"]
    assert sorted(table.filter(hearer="ear")["tick", "word"].rows()) == sorted(got) != []
    assert (table["word"] != table["said"]).mean() > 0.8
    wrong = table.filter(pl.col("word") != pl.col("said")).row(0, named=True)
    (record,) = Log(tmp_path).records(wrong["tick"], wrong["tick"])
    assert f"{wrong['hearer']} as {syllables(wrong['word'])}" in "".join(Narrator().tell(record))


def test_a_scrambled_word_that_the_first_release_did_not_log_is_empty(tmp_path):
    stored = Log(Path(__file__).parents[1] / "stored" / "log-v1")
    assert tables(stored.folder, ["hearings"])["hearings"]["word"].null_count() == 0
    header = stored.header | {"scenario": stored.header["scenario"] | {"channel": "scrambled"}}
    with LogWriter(tmp_path, header) as writer:
        for record in stored.records():
            writer.append(encode(record))
    table = tables(tmp_path, ["hearings"])["hearings"]
    opened = next(r["tick"] for r in stored.ticks() if any("scenario" in e for e in r["events"]))
    assert table["word"].is_null().to_list() == (table["tick"] < opened).to_list()
    assert 0 < table["word"].null_count() < table["said"].count()


def test_a_forks_change_of_the_minds_is_an_event(tmp_path):
    atron.run(ticks=1000, robots=2, in_process=True, out=tmp_path / "trunk")
    settings = {"mind.learning": False}
    atron.fork(tmp_path / "trunk", at=1000, ticks=1010, settings=settings, out=tmp_path / "branch")
    changes = tables(tmp_path / "branch")["events"].filter(event="changed")
    ((tick, detail),) = changes["tick", "detail"].rows()
    assert (tick, json.loads(detail)["values"]["mind.learning"]) == (1001, False)


def test_the_frames_hold_what_the_log_says(finished):
    records = list(map(json.loads, (finished / "world.jsonl").read_text().splitlines()))[1:]
    events = [(record["tick"], event) for record in records for event in record["events"]]
    said = [(tick, event) for tick, event in events if event["event"] == "said"]
    frames = tables(finished, list(TABLES))

    assert frames["positions"].select("tick", "robot", "x", "y").rows() == [
        (record["tick"], robot, *at) for record in records for robot, at in record["robots"].items()
    ]
    assert frames["utterances"].select("tick", "robot", "word", "topic", "kinds").rows() == [
        (tick, e["robot"], e["word"], next(iter(e["saw"]), None), len(e["saw"])) for tick, e in said
    ]
    assert frames["events"].select("tick", "event", "robot", "thing").rows() == [
        (tick, e["event"], e.get("robot"), e.get("thing")) for tick, e in events if "word" not in e
    ]
    assert len(frames["hearings"]) == frames["utterances"]["hearers"].sum() > 0
    assert len(frames["things"]) == sum(len(record["things"]) for record in records)
    assert frames["ticks"]["night"].to_list() == [record["night"] for record in records]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_files_written_in_pieces_equal_the_frames(finished, tmp_path, monkeypatch, kind):
    frames = tables(finished)
    monkeypatch.setattr(tabling, "BATCH", 1000)
    paths = write_tables(Log(finished), tmp_path / "out [1]", kind=kind)
    assert sorted(paths) == sorted((tmp_path / "out [1]").iterdir())
    for path in paths:
        frame, content = frames[path.stem], path.read_bytes()
        read = (
            pl.read_csv(content, schema=frame.schema) if kind == "csv" else pl.read_parquet(content)
        )
        assert_frame_equal(read, frame)


def test_the_command_writes_the_tables_and_ticks_asked_for(atron_command, finished, tmp_path):
    chosen = ["--table", "ticks", "--from", 10, "--to", 12, "--format", "Parquet"]
    done = atron_command("export", finished, "--out", tmp_path, *chosen)
    assert pl.read_parquet(done.stdout.strip())["tick"].to_list() == [10, 11, 12]


def test_gaps_absences_and_empty_tables_show():
    stored = Path(__file__).parents[1] / "stored" / "log-v1"
    frames = tables(stored)
    assert frames["events"].filter(event="gap").select("tick", "detail").rows() == [
        (101, '{"to":110}')
    ]
    before, after = tables(stored, every=100)["measures"]["over_gap"]
    assert (before, "agreement" in after.split("|")) == (None, True)
    assert frames["positions"].filter(present=False).row(0)[:2] == (60, "r2")
    assert tables(stored, start=500)["utterances"].schema == frames["utterances"].schema
    with pytest.raises(AtronError, match="no table 'words'; there are measures"):
        tables(stored, ["words"])


def test_a_name_is_no_formula_in_a_spreadsheet(tmp_path):
    names = ['=HYPERLINK("x","y")', "+1", "-1", "@a", "\t=1", "熊,\n熊"]
    things = {name: {"attributes": "A", "count": 1} for name in names}
    folder = recorded(tmp_path, 1, {"things": things})
    (path,) = write_tables(Log(folder), tmp_path, ["things"])
    with path.open(encoding="utf-8", newline="") as file:
        cells = [row["thing"] for row in csv.DictReader(file)]
    assert cells == [*(f"'{name}" for name in names[:-1]), names[-1]]
    assert tables(folder, ["things"])["things"]["thing"].to_list() == names
