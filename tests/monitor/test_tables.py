import csv
import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from atron.base.errors import AtronError
from atron.monitor import tables as tabling
from atron.monitor.log import Log
from atron.monitor.tables import TABLES, tables, write_tables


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
    paths = write_tables(Log(finished).records(), tmp_path / "out [1]", kind=kind)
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
    assert frames["positions"].filter(present=False).row(0)[:2] == (60, "r2")
    assert tables(stored, start=500)["utterances"].schema == frames["utterances"].schema
    with pytest.raises(AtronError, match="no table 'words'; there are positions"):
        tables(stored, ["words"])


def test_a_name_is_no_formula_in_a_spreadsheet(recorded, tmp_path):
    names = ['=HYPERLINK("x","y")', "+1", "-1", "@a", "\t=1", "熊,\n熊"]
    things = {name: {"attributes": "A", "count": 1} for name in names}
    folder = recorded(tmp_path, 1, {"things": things})
    (path,) = write_tables(Log(folder).records(), tmp_path, ["things"])
    with path.open(encoding="utf-8", newline="") as file:
        cells = [row["thing"] for row in csv.DictReader(file)]
    assert cells == [*(f"'{name}" for name in names[:-1]), names[-1]]
    assert tables(folder, ["things"])["things"]["thing"].to_list() == names
