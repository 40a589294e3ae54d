"""Snapshots, diaries, checkpoints and journals: cut, damaged, too new, or on a full disk."""

import contextlib
import os
import resource

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict
from odd_minds import Counter

from atron.base.errors import AtronError
from atron.base.storage import Format, Ledger, entries
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.checkpoints import Checkpoint, Checkpoints
from atron.core_world.server.journal import Journal, replay_from
from atron.core_world.world import World
from atron.protocol.codec import encode
from atron.protocol.messages import to_robot
from atron.protocol.senses import Senses
from atron.robot.runtime.home import Home, Past
from atron.robot.runtime.persistence import Identity, PersistentMind
from atron.robot.snapshot import SNAPSHOT, Snapshot

NOTHING = asdict(Senses().read())
MIND = Snapshot(name="r1", tick=5, age=5, saved=b"mind" * 20)


@given(at=st.integers(0, 100), junk=st.binary(max_size=4), rest=st.booleans())
def test_a_changed_snapshot_is_the_same_or_our_error(tmp_path_factory, at, junk, rest):
    path, whole = tmp_path_factory.getbasetemp() / "changed.atron", MIND.sealed()
    path.write_bytes(whole[:at] + junk + whole[at + len(junk) :] * rest)
    with contextlib.suppress(AtronError):
        assert Snapshot.read(path) == MIND


@given(
    key=st.sampled_from([*dict(MIND)]),
    value=st.none() | st.integers(-5, 2**60) | st.text() | st.binary() | st.lists(st.floats()),
)
def test_a_well_sealed_stranger_is_valid_or_our_error(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "stranger.atron"
    path.write_bytes(SNAPSHOT.seal(dict(MIND) | {key: value}))
    with contextlib.suppress(AtronError):
        assert Snapshot.read(path).age >= 0


@given(written=st.lists(st.binary(min_size=1), max_size=5), cut=st.integers(0, 80))
def test_a_torn_ledger_gives_its_whole_entries(tmp_path_factory, written, cut):
    with contextlib.closing(Ledger(tmp_path_factory.getbasetemp() / "torn")) as ledger:
        for entry in written:
            ledger.append(entry)
    ends = [end for _, end in entries(ledger.path)]
    ledger.path.write_bytes(ledger.path.read_bytes()[:cut])
    assert len(ends) == len(written)
    assert [entry for entry, _ in entries(ledger.path)] == written[: sum(e <= cut for e in ends)]


def test_a_newer_snapshot_is_refused_and_left_in_place(tmp_path):
    home = Home(tmp_path)
    home.store(MIND)
    home.store(MIND)
    newer = Format("snapshot", [dict]).seal({})
    home.snapshot.write_bytes(newer)
    with pytest.raises(AtronError, match="newer Atron"):
        home.newest()
    assert home.snapshot.read_bytes() == newer


def live(life, ticks):
    for tick in ticks:
        frame = encode({"v": 1, "kind": "percept", "run": "ab", **NOTHING, "tick": tick})
        act = life.answer(to_robot(frame), frame)
    return act


def counting(folder):
    return PersistentMind(Home(folder), Identity("r1", "odd_minds:Counter", Counter), interval=0)


def test_the_diary_brings_back_every_percept_and_none_is_lived_twice(tmp_path):
    life = counting(tmp_path)
    life.store()
    act = live(life, [1, 2, 2, 9])
    again = counting(tmp_path)
    assert again.recall()
    again.store()
    assert live(again, [9]) == act
    assert (again.mind.count, again.snapshot().age) == (3, 9)


@pytest.mark.parametrize("diary_bytes", [0, 600, 10**6])
def test_earlier_snapshots_lead_on_through_their_diaries(tmp_path, monkeypatch, diary_bytes):
    monkeypatch.setattr("atron.robot.runtime.persistence.DIARY_BYTES", diary_bytes)
    life = counting(tmp_path)
    life.store()
    for tick in range(1, 60, 2):
        live(life, [tick, tick + 1])
        life.save()
    life.close()
    assert len([*tmp_path.glob("diary/*")]) <= 6
    for path in life.home.snapshot, *sorted(tmp_path.glob("earlier/*"))[1:]:
        path.write_bytes(b"damaged")
    again = counting(tmp_path)
    assert again.recall()
    assert (again.mind.count, len([*tmp_path.glob("damaged/*")])) == (60, 3)


def test_a_full_disk_harms_no_file_and_the_robot_acts_only_once_it_can_write(tmp_path, capsys):
    life = counting(tmp_path)
    live(life, [1, 2])
    life.store()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.atron")}
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, usual[1]))  # No file can grow past 20 bytes.
    try:
        act = live(life, [3])
        with pytest.raises(AtronError, match="cannot write"):
            life.store()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert act is None
    assert "earlier files are unharmed" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.atron*")} == before
    again = counting(tmp_path)
    assert again.recall()
    assert again.mind.count == 2
    life.store()
    assert live(life, [3]).word == 3


@given(tick=st.integers(0, 45))
def test_a_home_goes_back_to_any_tick_that_it_still_holds(tmp_path_factory, tick):
    folder = tmp_path_factory.mktemp("home")
    life = counting(folder)
    life.store()
    for last in 20, 40:
        live(life, range(last - 19, last + 1))
        life.store()
    live(life, range(41, 46))
    life.home.rewind(Past(life.home, "ab").origin(tick, tick), tick)
    again = counting(folder)
    assert again.recall()
    assert (again.tick, again.mind.count) == (tick, tick)


@pytest.fixture
def history(tmp_path):
    """The records of 50 ticks, journalled in tmp_path with a checkpoint every 10."""
    Checkpoints(tmp_path).write(0, Checkpoint(state=World(WorldScenario(), 0).save()))
    records = []
    with contextlib.closing(Journal(tmp_path)) as journal:
        journal.do("join", "r1")
        for tick in range(50):
            if tick % 10 == 0:
                journal.checkpoint(None, needed=0)
            woke = journal.step()
            records.append(journal.world.record())
            for name in woke:
                journal.do("act", name, (tick * 1.5, 30.0), tick % 32)
    return records


@pytest.mark.parametrize("lost", [[], [40], [20, 30, 40]])
def test_the_world_recovers_past_a_torn_journal_and_lost_checkpoints(tmp_path, history, lost):
    for tick in lost[:-1]:
        (tmp_path / f"{tick}.checkpoint").unlink()
    for tick in lost[-1:]:
        (tmp_path / f"{tick}.checkpoint").write_bytes(b"damaged")
    os.truncate(last := tmp_path / "40.journal", last.stat().st_size - 3)
    with contextlib.closing(Journal(tmp_path)) as journal:
        assert journal.world.record() == history[48]
    assert [replay.world.record() for replay in replay_from(tmp_path, 45)][-5:] == history[44:49]


def test_a_journal_that_has_lost_only_its_last_acts_is_not_joined_to_the_next(tmp_path, history):
    (tmp_path / "40.checkpoint").unlink()
    os.truncate(cut := tmp_path / "30.journal", cut.stat().st_size - 1)
    with contextlib.closing(Journal(tmp_path)) as journal:
        assert journal.world.record() == history[39]
    assert not (tmp_path / "40.journal").exists()
