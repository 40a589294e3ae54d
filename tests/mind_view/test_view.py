"""Following a home, and what a user's mind may offer."""

import contextlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from societies import TESTS, json_of

from atron.base.errors import AtronError
from atron.base.storage import numbered
from atron.mind_view.own_pictures import pictures
from atron.mind_view.reader import Reader
from atron.mind_view.stored import scenario_around
from atron.mind_view.view import View, revive_stock
from atron.monitor.log import Log
from atron.robot.portrait import portrait
from atron.robot.snapshot import Snapshot


@pytest.fixture(scope="module")
def run(tmp_path_factory, atron_command):
    """r1 is removed, and returns from an earlier self just before the end."""
    folder = tmp_path_factory.mktemp("followed")
    (folder / "story.toml").write_text(
        'robots = 3\n[[schedule]]\ntick = 1200\nchange = "removal"\nrobot = "r1"\n'
        '[[schedule]]\ntick = 1250\nchange = "return"\nrobot = "r1"\nfrom_tick = 1000\n'
    )
    json_of(atron_command("run", "story.toml", "--ticks=1400", "--json", "--out=run", cwd=folder))
    return folder / "run"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_copy_fed_from_the_diary_becomes_the_very_mind(run, tmp_path):
    real, home = run / "robots/r2", tmp_path / "home"
    home.mkdir()
    (home / "diary").symlink_to(real / "diary")
    (home / "snapshot.atron").write_bytes((real / "kept/1000.atron").read_bytes())
    before = files(run)
    view = View(home, revive_stock)
    frame, expected = view.now(), portrait(Snapshot.read(real / "snapshot.atron"))
    assert frame["tick"] == expected["tick"] > 1390
    assert frame["mind"].items() <= expected.items()
    assert frame["moments"][-1]["energy"] == expected["energy"]
    assert frame["percept"]["tick"] == frame["tick"]
    said = (e for record in Log(run).ticks() for e in record["events"] if e["event"] == "said")
    assert {hearing["word"] for hearing in frame["hearings"]} <= {e["word"] for e in said}
    assert view.now(frame["version"]) == {"version": frame["version"]}

    (home / "snapshot.atron").write_bytes(b"half")
    assert view.now()["tick"] == frame["tick"]
    with pytest.raises(AtronError, match="damaged"):
        View(home, revive_stock).now()
    assert files(run) == before


def test_a_scheduled_return_is_seen_with_its_jolt(run, tmp_path):
    """The copy starts from before the return, and must end as the robot did."""
    real, home = run / "robots/r1", tmp_path / "home"
    shutil.copytree(real, home, ignore=shutil.ignore_patterns("earlier"))
    shutil.copy(real / "kept/1000.atron", home / "snapshot.atron")
    view = View(home, revive_stock, scenario_around(real)[0])
    frame = view.now()
    assert frame["mind"].items() <= portrait(Snapshot.read(real / "snapshot.atron")).items()
    (back,) = (moment for moment in frame["last_return"] if moment["restored"])
    assert back["tick"] == 1249
    assert frame["last_return"][-1]["tick"] > 1250
    assert back["activation"] != view.earlier("kept/1000")["mind"]["activation"]
    assert frame["age"] < 1200
    assert not View(run / "robots/r2", revive_stock).now()["last_return"]


def test_a_mind_that_waits_to_join_is_not_charted_as_a_newborn(run, tmp_path):
    grown = Snapshot.read(run / "robots/r2/kept/1000.atron")
    view = View(tmp_path, revive_stock)
    for tick in 0, 1000:
        grown.model_copy(update={"tick": tick}).write(tmp_path / "snapshot.atron")
        assert [when for when, _ in view.now()["life"]] == [tick]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("Failing", "RuntimeError: no picture today"), ("Absent", "cannot load"), ("Vanishing", None)],
)
def test_a_fault_in_a_users_code_is_told(kind, expected, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.syspath_prepend(TESTS)
    Snapshot(name="r1", kind=f"shown_minds:{kind}", saved=b"7").write(tmp_path / "snapshot.atron")
    with contextlib.closing(Reader(tmp_path, None, 0)) as reader:
        if expected:
            assert expected in reader.ask("now").result()["fault"]
        else:
            with pytest.raises(AtronError, match="crashed"):
                reader.ask("now").result()


def test_what_a_mind_offers_becomes_text_bars_or_a_heat_map():
    offered = {"n": np.int64(1234567), "x": 0.123456, "on": True, 3: (1, 2), "w": np.eye(2)}
    assert pictures(offered) == [
        {"title": "n", "text": "1234567"},
        {"title": "x", "text": "0.1235"},
        {"title": "on", "text": "True"},
        {"title": "3", "bars": [1, 2], "labels": None},
        {"title": "w", "rows": [[1, 0], [0, 1]], "labels": None},
    ]
    for unfit in [1], {"a": object()}, {"a": [[1], [1, 2]]}, {"a": np.zeros((2, 2, 2))}:
        with pytest.raises(AtronError, match="portrait"):
            pictures(unfit)
    with pytest.raises(AtronError, match="128 by 128"):
        pictures({"a": range(129)})


def test_a_diary_is_followed_as_it_grows_by_any_pieces(run, tmp_path):
    real = run / "robots/r3"
    (tmp_path / "diary").mkdir()
    shutil.copy(real / "kept/1000.atron", tmp_path / "snapshot.atron")
    view, ticks, random = View(tmp_path, revive_stock), [], np.random.default_rng(0)
    for diary in numbered(real / "diary", ".diary").values():
        content = diary.read_bytes()
        for length in [*sorted(random.integers(len(content) + 1, size=20)), len(content)]:
            (tmp_path / "diary" / diary.name).write_bytes(content[:length])
            ticks.append((frame := view.now())["tick"])
    assert ticks == sorted(ticks)
    assert len(set(ticks)) > 3
    assert frame["mind"].items() <= portrait(Snapshot.read(real / "snapshot.atron")).items()
    moments = [moment["tick"] for moment in frame["moments"]]
    assert moments == sorted(set(moments))
