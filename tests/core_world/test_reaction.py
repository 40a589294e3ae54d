"""With `body.reaction` the world runs ahead of the robots' processes, and the run is the same."""

import signal

import tomli_w
from societies import Running, lines, undisturbed, until

SCHEDULE = [
    {"tick": 300, "change": "return", "robot": "r1", "from_tick": 100, "drift": 0.1},
    {"tick": 500, "change": "removal", "robot": "r2"},
    {"tick": 502, "change": "return", "robot": "r2"},
    {"tick": 600, "change": "birth", "robot": "ada"},
    {"tick": 700, "change": "set", "values": {"body.reaction": 0}},
    {"tick": 800, "change": "set", "values": {"body.reaction": 3}},
]


def test_through_returns_changes_checkpoints_and_kills_it_equals_the_run_in_one_process(tmp_path):
    settings = {"robots": 4, "body": {"reaction": 1}, "schedule": SCHEDULE}
    (tmp_path / "story.toml").write_text(tomli_w.dumps(settings))
    options = "--ticks", 10**9, "--rate", 1000, "--deadline", 60
    with Running(tmp_path / "run", tmp_path / "story.toml", *options) as run:
        for tick in 550, 1100:
            run.reaches(tick)
            run.process("world").send_signal(signal.SIGKILL)
        until(lambda: run.folder.logged() >= 1150)
    with Running(run.path, command="resume") as run:
        goal = run.folder.logged() + 100
        until(lambda: run.folder.logged() > goal)
    logged = lines(run.path)
    assert len(logged) > 1200
    assert logged == undisturbed(len(logged), **settings)
