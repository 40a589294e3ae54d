"""Whatever has happened to a log, its readers give a result or an AtronError."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.monitor.log import Log, LogWriter
from atron.monitor.tables import TABLES, tables
from atron.monitor.web.replay import Replay
from atron.monitor.web.report import write_report

STORED = Path(__file__).parents[1] / "stored" / "log-v1"
ODD = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        33,
        2**63,
        -1e300,
        0.5,
        "",
        "said",
        "gap",
        "changed",
        [],
        [[]],
        [1],
        {},
        {"a": 1},
    ]
)


def read_in_every_way(folder):
    def replay():
        replay = Replay(Log(folder))
        replay.search(replay.log.last_tick)
        return replay.scene(35, 0), replay.setup(35), replay.scenario_file(35)

    for reader in (
        replay,
        lambda: tables(folder, list(TABLES)),
        lambda: write_report([Log(folder)], folder / "report.html"),
        lambda: LogWriter(folder, {"seed": 1}).close(),
    ):
        with contextlib.suppress(AtronError):
            reader()
    with contextlib.suppress(AtronError):
        ticks = [record["tick"] for record in Log(folder).ticks()]
        assert ticks == sorted(set(ticks))


@given(st.data())
def test_any_bytes_changed(tmp_path_factory, data):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("bytes") / "run")
    path = data.draw(st.sampled_from(sorted(folder.rglob("*.jsonl*"))))
    content = path.read_bytes()
    start = data.draw(st.integers(-len(content), -1))
    rest = content[start:][data.draw(st.sampled_from([0, 1, 50, 10**6])) :]
    path.write_bytes(content[:start] + data.draw(st.binary(max_size=8)) + rest)
    read_in_every_way(folder)


@settings(max_examples=120)
@given(st.data())
def test_any_value_changed(tmp_path_factory, data):
    log = Log(STORED)
    records = json.loads(json.dumps([log.header, *log.ticks(29, 36), *log.records(100, 111)]))
    holder = data.draw(st.sampled_from(records))
    while True:
        key = data.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if not (
            holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 4))
        ):
            break
        holder = holder[key]
    if data.draw(st.integers(0, 5)):
        holder[key] = data.draw(ODD)
    else:
        del holder[key]
    folder = tmp_path_factory.mktemp("values")
    (folder / "world.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    read_in_every_way(folder)


def test_a_damaged_segment_is_named(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    (segment,) = (folder / "segments").iterdir()
    content = bytearray(segment.read_bytes())
    content[len(content) // 2] ^= 1
    segment.write_bytes(content)
    with pytest.raises(AtronError, match=f"{segment.name} is damaged"):
        list(Log(folder).records())
