"""A world and a robot that each lose the tails of their own files, and meet again."""

import contextlib
import os
import shutil
import zlib
from collections import deque
from itertools import count
from types import SimpleNamespace

import pytest
from societies import Running, lines, start, undisturbed, until

from atron.core_world.scenario import WorldScenario
from atron.core_world.server import resending
from atron.core_world.server.checkpoints import Checkpoint, Checkpoints
from atron.core_world.server.journal import Journal, Position, cut_journals
from atron.core_world.server.sessions import Probe, Sessions
from atron.core_world.world import World
from atron.protocol.messages import to_robot
from atron.protocol.senses import Act
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import Identity, PersistentMind
from atron.robot.runtime.session import RobotSession
from atron.runner.run_folder import RunFolder

SESSION = b"s" * 16


class Digest:
    """Its state and its acts depend on every bit of every percept that it has lived."""

    def __init__(self, _):
        self.crc = 0

    def step(self, percept):
        self.crc = zlib.crc32(repr(percept).encode(), self.crc)
        return Act((self.crc % 97, self.crc % 59), self.crc % 32)

    def save(self):
        return self.crc.to_bytes(4)

    def load(self, saved):
        self.crc = int.from_bytes(saved)


class Pair:
    """The two processes with their real files, and no socket between them."""

    def __init__(self, folder, reaction=0):
        self.folder, self.home = folder / "world", Home(folder / "home")
        self.records, self.warnings = {}, []
        if not self.folder.exists():
            self.folder.mkdir(parents=True)
            self.home.folder.mkdir()
            world = World(WorldScenario().changed({"body.reaction": reaction}), 0)
            Checkpoints(self.folder).write(0, Checkpoint(state=world.save(), answered={}))
        self.journal = Journal(self.folder)
        self.resender = resending.Resender(self.journal, "ab")
        self.sessions = Sessions(self.journal, "ab", lambda *_: False, self.resender.answer)
        self.sessions.wake(self.journal.unanswered)

    def start_robot(self):
        self.life = PersistentMind(self.home, Identity("r1", "test:Digest", Digest))
        self.life.recall()
        self.life.store()
        self.robot = RobotSession("r1", self.life, "", self.warnings.append)
        self.carry(self.sessions.receive(SESSION, "r1", self.robot.connected(0), 0))
        return self

    def carry(self, outgoing):
        waiting = deque(outgoing)
        while waiting:
            if isinstance(message := waiting.popleft(), Probe):
                self.sessions.probed(SESSION, True)
            if frame := self.robot.receive(message[1], 0):
                waiting += self.sessions.receive(SESSION, "r1", frame, 0)

    def run_to(self, end):
        while (tick := self.journal.world.tick) < end:
            assert not self.sessions.due
            if tick % 100 == 0:
                self.journal.checkpoint(None, needed=0)
            outgoing = [*self.sessions.admit(0)]
            self.carry(outgoing)
            outgoing = self.sessions.wake(self.journal.step())
            self.records[tick + 1] = self.journal.world.record()
            self.carry(outgoing)
        return self

    def comings(self):
        events = (event["event"] for record in self.records.values() for event in record["events"])
        return [event for event in events if event in ("absent", "returned")]

    def power_cut(self, lost_bytes=0):
        self.journal.close()
        diary = max(self.home.folder.glob("diary/*"), key=lambda path: int(path.stem))
        os.truncate(diary, max(0, diary.stat().st_size - lost_bytes))


@pytest.mark.parametrize("reaction", [0, 2])
@pytest.mark.parametrize("lost_bytes", [1, 700, 10**6])
def test_a_robot_lives_again_what_its_diary_has_lost(tmp_path, reaction, lost_bytes):
    whole = Pair(tmp_path / "whole", reaction).start_robot().run_to(400)
    Pair(tmp_path / "cut", reaction).start_robot().run_to(350).power_cut(lost_bytes)
    again = Pair(tmp_path / "cut").start_robot().run_to(400)
    assert again.life.mind.crc == whole.life.mind.crc
    assert again.records.items() < whole.records.items()


def test_it_does_so_too_if_the_world_has_gone_on_without_it(tmp_path):
    first = Pair(tmp_path).start_robot().run_to(250)
    first.journal.flush()
    first.power_cut(5000)
    again = Pair(tmp_path)
    again.sessions.dismiss("r1", "not there")
    again.run_to(420).start_robot()
    again.carry(again.sessions.admit(0))
    assert again.life.mind.crc == first.life.mind.crc
    assert again.run_to(450).comings() == ["absent", "returned"]


def test_a_loss_that_the_world_cannot_make_up_for_is_told_and_logged(tmp_path):
    first = Pair(tmp_path).start_robot().run_to(250)
    first.power_cut(10**6)
    (first.folder / "0.journal").unlink()
    again = Pair(tmp_path).start_robot().run_to(300)
    assert again.comings() == ["absent", "returned"]
    assert "its files have lost ticks 1 to 24" in again.warnings[0]
    assert again.life.tick > 290


@pytest.mark.parametrize("late", [False, True], ids=["in time", "late"])
def test_a_robot_forgets_what_the_world_has_lost(tmp_path, capsys, late):
    first = Pair(tmp_path).start_robot().run_to(200)
    crc = first.life.mind.crc
    first.run_to(230).power_cut()
    cut_journals(first.folder, Position(200, 0))
    again = Pair(tmp_path)
    if late:
        again.sessions.dismiss("r1", "not there")
        again.run_to(260)
    again.start_robot().carry(again.sessions.admit(0))
    assert again.life.mind.crc == crc
    assert "the world has gone back" in capsys.readouterr().err


def test_a_newborn_in_an_old_body_is_not_given_the_past(tmp_path):
    Pair(tmp_path).start_robot().run_to(50).power_cut()
    shutil.rmtree(tmp_path / "home")
    (tmp_path / "home").mkdir()
    for _ in range(2):
        again = Pair(tmp_path).start_robot()
        again.journal.close()
        assert again.resender.batches == 0


def test_replays_take_a_tenth_of_the_worlds_time_at_most(tmp_path, monkeypatch):
    pair = Pair(tmp_path).start_robot().run_to(30)
    monkeypatch.setattr(resending, "time", SimpleNamespace(monotonic=count().__next__))
    answers = [pair.resender.answer("r1", 0) for _ in range(11)]  # The first takes a second.
    assert [bool(answer) for answer in answers] == [True, *[False] * 9, True]
    assert to_robot(to_robot(answers[0]).percepts[0]).tick == 1


def test_processes_started_by_hand_go_on_exactly_though_a_home_has_lost_its_tail(tmp_path):
    def run_to(end):
        story = "--robots", 1, "--ticks", end, "--patience", 120
        with Running(tmp_path / "run", *story, command="world") as run, contextlib.ExitStack() as s:
            for command in (
                ["robot", "r1", "--run", run.path],
                ["monitor", run.path, "--out", tmp_path / "log", "--quiet"],
            ):
                s.callback(s.enter_context(start(*command)).terminate)
            until(lambda: RunFolder(tmp_path / "log").logged() == end)
        return Home(run.folder.home("r1"))

    home = run_to(1200)
    newborn = home.generations()[-1].read_bytes()
    shutil.rmtree(home.folder)
    home.folder.mkdir()
    home.snapshot.write_bytes(newborn)
    run_to(1400)
    assert lines(tmp_path / "log") == undisturbed(1400, robots=1)
