"""A real scheduler and two workers on loopback, each in a folder of its own."""

import contextlib
import dataclasses
import json
import socket
import subprocess
import sys

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal
from societies import is_gone, start, until

import atron
from atron.base.storage import entries
from atron.lab import jobs
from atron.lab.sweeps import plan, runs
from atron.lab.sweeps.folder import LEDGER

MIND = """
import os
from atron.protocol.senses import Act
from habits import stroll

class Walker:
    def __init__(self, seed): self.seed = seed
    def step(self, percept): return Act(stroll(self.seed + percept.tick))
    def save(self): return b""
    def load(self, saved): pass

class Crasher(Walker):
    def step(self, percept): os._exit(7)

def east(records): return records[-1]["robots"]["r1"][0]
"""
HABITS = "def stroll(number): return 20.0 + number % 31, 20.0 + number % 37"


@pytest.fixture
def cluster(tmp_path, missing):
    try:
        import distributed
    except ImportError:
        missing("Dask is not installed")
    started = []

    def dask(name, *arguments):
        (tmp_path / name).mkdir()
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
        started.append(psutil.Popen(command, cwd=tmp_path / name))
        return started[-1]

    try:
        note = tmp_path / "scheduler.json"
        scheduler = dask("scheduler", "scheduler", "--port", 0, "--scheduler-file", note)
        until(lambda: note.exists() and note.read_text().endswith("}"))
        address = json.loads(note.read_text())["address"]
        workers = [dask(name, "worker", address, "--nthreads", 1, "--no-nanny") for name in "ab"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers
    finally:
        for process in started:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def test_a_sweep_survives_a_killed_worker_and_needs_no_shared_disk(
    cluster, tmp_path, atron_command
):
    address, scheduler, workers = cluster
    home = tmp_path / "researcher"
    home.mkdir()
    (home / "walker.py").write_text(MIND)
    (home / "habits.py").write_text(HABITS)
    (home / "own.toml").write_text("robots = 3")
    minds = "minds.r1=walker:Walker,walker:Crasher"
    sweep = ["sweep", "own.toml", "--vary", minds, "--seeds", 4, "--ticks", 2000]
    sweep += ["--measure", "walker:east", "--every", 1000]

    far = start(*sweep, "--out", "far", "--scheduler", address, cwd=home)
    until(lambda: len(list(entries(home / "far" / LEDGER))) > 1)
    busy = until(lambda: [(w, jobs) for w in workers if (jobs := w.children())])
    worker, jobs = busy[0]
    worker.kill()
    assert far.wait(300) == 1
    assert all(map(is_gone, jobs))

    assert atron_command(*sweep, "--out", "near", cwd=home).returncode == 1
    far, near = (pl.read_parquet(home / name / "results.parquet") for name in ("far", "near"))
    assert_frame_equal(far, near, check_exact=True)
    assert far["error"].is_null().to_list() == [True] * 8 + [False] * 8

    scale = 3
    own = {"seeds": 1, "ticks": 9, "measures": {"scaled": lambda records: scale * len(records)}}
    assert atron.sweep(**own, scheduler=address)["scaled"].to_list() == [27]

    endless = ["sweep", "--ticks", 10**8, "--out", home / "cut", "--scheduler", address]
    cut = start(*endless, stderr=subprocess.PIPE)
    until(next(w for w in workers if w is not worker).children)
    scheduler.kill()
    assert "lost the Dask scheduler" in cut.communicate(timeout=120)[1]
    assert cut.returncode == 2


def test_a_worker_with_other_code_gives_no_row():
    nothing = {name: {} for name in ("vary", "arms", "settings", "measures")}
    (own,) = plan.plan(**nothing, worlds=None, seeds=1, ticks=1, every=None)
    other = dataclasses.replace(own.condition, made_by=own.condition.made_by._replace(code="0"))
    with pytest.raises(atron.AtronError, match="the worker has Atron"):
        runs.execute(plan.PlannedRun(other, 0))


def test_a_scheduler_that_is_not_there_gets_one_message(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(atron.AtronError, match="no Dask scheduler answers"):
            atron.sweep(seeds=1, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
