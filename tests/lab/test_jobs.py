import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest
from societies import is_gone, until

from atron.base.errors import AtronError
from atron.lab.jobs import heartbeat, run_jobs


class TwoPartError(Exception):
    def __init__(self, one, other):
        super().__init__(f"{one} and {other}")


def misbehave(job):
    if job == "raise":
        raise KeyError("lost")
    if job == "odd error":
        raise TwoPartError("this", "that")
    if job == "exit":
        sys.exit(3)
    if job == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    return {"lock": threading.Lock(), "large": bytes(5_000_000)}.get(job, job)


@pytest.mark.parametrize("process", ["fork", "shared"])
def test_a_job_that_fails_in_any_way_spoils_no_other(process):
    jobs = ["first", "raise", "odd error", "exit", "die", "lock", "large", "last"]
    results = dict(run_jobs(misbehave, jobs, workers=2, process=process))
    assert (results["first"], results["last"], len(results["large"])) == (
        "first",
        "last",
        5_000_000,
    )
    assert isinstance(results["raise"], KeyError)
    assert "misbehave" in results["raise"].__notes__[0]
    assert "this and that" in str(results["odd error"])
    assert "pickle" in str(results["lock"])
    assert "Killed" in str(results["die"])
    assert "exit status 3" in str(results["exit"])


def plod(job):
    if job != "unwatched":
        heartbeat()
    for _ in range(10**6 if job == "stuck" else 15):
        time.sleep(0.1)
        if job == "slow":
            heartbeat()
    return tempfile.mkdtemp()


def test_only_a_job_whose_heartbeat_stops_is_ended_and_none_leaves_files():
    results = dict(run_jobs(plod, ["stuck", "slow", "unwatched"], workers=3, deadline=1))
    assert isinstance(results.pop("stuck"), TimeoutError)
    assert [Path(folder).exists() for folder in results.values()] == [False, False]


@pytest.mark.parametrize(("process", "count"), [("fork", 5), ("shared", 2)])
def test_jobs_share_processes_only_if_asked_to(process, count):
    ended = run_jobs(lambda _: os.getpid(), range(5), workers=2, process=process)
    assert len({pid for _, pid in ended}) == count


def test_one_worker_runs_here_unless_apart():
    for apart in False, True:
        ((_, pid),) = run_jobs(lambda _: os.getpid(), [0], workers=1, apart=apart)
        assert (pid != os.getpid()) == apart
    with pytest.raises(AtronError, match="not 0"):
        list(run_jobs(abs, [1], workers=0))


def test_a_caller_that_leaves_early_leaves_no_worker():
    before = set(psutil.Process().children())
    results = run_jobs(time.sleep, [0, 600, 600], workers=3)
    assert next(results) == (0, None)
    results.close()
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_or_folder_outlasts_a_script_with_no_main_guard(tmp_path, monkeypatch, number):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\n"
        "from atron.lab.jobs import run_jobs\n"
        "def nap(job):\n"
        "    os.write(1, b'%d\\n' % os.getpid())\n"
        "    time.sleep(600)\n"
        "list(run_jobs(nap, range(5), workers=2))\n"
    )
    with psutil.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        monkeypatch.setattr(tempfile, "tempdir", f"{temporary}/.")  # Each is cleared once.
        list(run_jobs(abs, [1], apart=True))
        in_use = len([*temporary.iterdir()])
        parent.send_signal(number)
    until(lambda: all(map(is_gone, workers)))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    list(run_jobs(abs, [1], apart=True))
    assert (in_use, [*temporary.iterdir()]) == (2, [])
