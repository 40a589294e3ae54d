"""`atron inspect`, and what `atron mind` refuses."""

import numpy as np
import pytest
from societies import complaint, json_of

from atron.core_world.server.checkpoints import Checkpoints
from atron.mind_view.view import View, revive_stock
from atron.robot.mind import Mind
from atron.robot.snapshot import Snapshot


@pytest.fixture(scope="module")
def society(tmp_path_factory, atron_command):
    folder = tmp_path_factory.mktemp("inspected") / "run"
    options = "--in-process", "--robots", 3, "--ticks", 1500, "--json", "--out", folder
    json_of(atron_command("run", *options))
    return folder / "world/1500.society"


def leaves(record):
    names = record.dtype.names
    return {name: leaves(record[name]) for name in names} if names else record.tolist()


def test_json_gives_every_field_of_each_mind_in_a_society_file(society, atron_command):
    minds = json_of(atron_command("inspect", society, "--json"))["minds"]
    assert [mind["name"] for mind in minds] == ["r1", "r2", "r3"]
    for shown in minds:
        saved = Checkpoints(society.parent, "society").read(1500).state
        real = Mind.from_saved(saved["minds"][shown["name"]])
        assert (shown["tick"], shown["age"]) == (1500, real.age)
        assert shown["state"] == leaves(real.state)
        assert shown["voice"] == real.state["voice"].tolist()
        assert np.shape(shown["claims"]) == (real.state["entries"], 32)
        assert np.shape(shown["places"]) == (64, 2)
        assert len(shown["links"]) == np.count_nonzero(real.state["links"]) > 0


def test_two_robots_of_a_society_are_compared(society, atron_command, tmp_path):
    page = tmp_path / "two.html"
    done = atron_command("inspect", society, "--robot=r3", "--robot=r1", "--html", page, "--json")
    assert [json_of(done)[which]["name"] for which in ("first", "second")] == ["r3", "r1"]
    assert "The second against the first" in page.read_text()  # for a browser without scripts
    assert "r1, r2, r3" in complaint(atron_command("inspect", society, "--html", page))
    assert "no robot r9" in complaint(atron_command("inspect", society, "--robot=r9"))


def test_the_view_shows_an_in_process_run_by_its_snapshots(society, atron_command):
    run = society.parent.parent
    frame = View(run / "robots/r2", revive_stock).now()
    assert (frame["tick"], frame["percept"], frame["last_return"]) == (1500, None, [])
    assert frame["moments"][-1]["activation"] == pytest.approx(
        frame["mind"]["activation"], abs=1e-3
    )
    assert "only r1, r2, r3" in complaint(atron_command("mind", run, "r9", timeout=200))
    assert "no robot's home" in complaint(atron_command("mind", run / "world", timeout=200))


def test_a_snapshot_loads_code_only_on_request(tmp_path, atron_command):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    def __init__(self, seed): pass\n    step = save = None.__eq__\n"
        "    def load(self, saved): self.saved = saved.decode()\n"
        "    def portrait(self): return {'held': self.saved.upper()}\n"
    )
    Snapshot(name="r1", kind="mine:Mine", saved=b"a secret").write(tmp_path / "r1.atron")
    for load in [], ["--load"]:
        done = atron_command("inspect", "r1.atron", "--html", "r1.html", *load, cwd=tmp_path)
        assert "mine:Mine" in done.stdout, done.stderr
        assert ("A SECRET" in (tmp_path / "r1.html").read_text()) == bool(load)
