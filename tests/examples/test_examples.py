"""The tutorial's commands and the examples, as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from societies import lines

CHECKOUT = Path(__file__).parents[2]


def shell(script, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
    done = subprocess.run(["bash", "-ec", script], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")


def test_the_tutorial_runs_and_finds_what_it_says(tmp_path):
    page = (CHECKOUT / "docs/tutorial.md").read_text()
    blocks = re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL)
    script = (code if kind == "sh" else f"python <<'END'\n{code}END\n" for kind, code in blocks)
    told = shell("".join(script), tmp_path)

    means = pl.read_csv(tmp_path / "hearing/summary.csv")
    late = means.filter(tick=10_000)
    assert late["agreement"].is_sorted()
    assert late["agreement_high"][0] < late["agreement_low"][-1]
    control = pl.read_csv(tmp_path / "control/summary.csv").filter(channel="scrambled")
    assert control["agreement_high"].item() < 3 / 32
    assert pl.read_csv(tmp_path / "worlds/effects.csv")["agreement_low"].item() > 0
    rows = pl.read_csv(tmp_path / "hearing/results.csv")
    row = rows.filter(pl.col("body.hearing") == 10, tick=5000, seed=1)
    assert re.search(rf"Agreement +{row['agreement'].item():.2f}", told)
    assert "listeners" in told
    assert (tmp_path / "hearing/plot.png").exists()


def test_every_example_is_tried():
    tests = "".join(path.read_text() for path in Path(__file__).parents[1].rglob("test_*.py"))
    examples = [path.name for path in (CHECKOUT / "examples").glob("*.*")]
    assert [name for name in examples if name not in tests] == []


def test_a_mind_of_ones_own_gives_one_run_with_processes_and_without(examples):
    """mixed.toml takes the mind in parrot.py out, and brings it back from a snapshot."""
    run = "atron run mixed.toml --ticks 1200 --deadline 60"
    shell(f"{run} --out apart; {run} --in-process --out together", examples)
    assert lines(examples / "apart") == lines(examples / "together")
    assert b'"event":"said","robot":"r3"' in b"".join(lines(examples / "apart"))


def test_the_mind_in_the_manual_can_be_swept_against_the_built_in_one(tmp_path):
    page = (CHECKOUT / "docs/own-robots.md").read_text()
    (tmp_path / "follower.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    shell(re.search(r"atron sweep .*", page)[0] + " --ticks 1000 --seeds 1", tmp_path)
    built_in, follower = pl.read_csv(tmp_path / "DIR/results.csv").select("said", "wakeups").rows()
    assert follower != built_in


def test_the_sweep_from_python(examples):
    told = shell("python sweep_channel.py", examples)
    scores = dict(re.findall(r"(open|scrambled|muted)\W+([\d.]+)", told))
    assert float(scores["open"]) > float(scores["scrambled"])


def test_the_pettingzoo_agents(examples):
    pytest.importorskip("pettingzoo")
    assert re.search(r"'r1': [1-9]", shell("python learning_agents.py", examples))


def test_a_trained_policy_does_better_than_an_untrained_one(examples):
    pytest.importorskip("pettingzoo")
    told = shell("python train_policy.py 3", examples)
    scores = dict(re.findall(r"(\w+): (\S+) ±", told))
    assert float(scores["trained"]) > float(scores["untrained"]) + 1
