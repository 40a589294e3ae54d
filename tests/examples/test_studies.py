"""The four studies, run small: consensus.py, minority.py, own_rule.py and generations.py."""

import importlib
from pathlib import Path

import pytest
from PIL import Image

import atron

STUDIES = Path(__file__).parents[2] / "examples/studies"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(STUDIES)
    monkeypatch.chdir(tmp_path)

    def run(name, **size):
        table = importlib.import_module(name).study(**size)
        assert Image.open(tmp_path / f"{name}.png").width > 400
        return table

    return run


def test_consensus_is_followed_in_each_population(study):
    table = study("consensus", tiles=(1, 2), seeds=[0], ticks=2000)
    assert table["robots"].to_list() == [4, 16]
    assert table["agreement"].min() > 0.1


def test_a_word_is_overturned_by_a_committed_majority_and_not_by_itself(study):
    table = study("minority", counts=(0, 14), seeds=[0], ticks=4000)
    assert table.filter(rule="contrast")["overturned"].to_list() == [0, 1]
    assert table.filter(rule="matrix", committed=0)["new word"].item() == 0


def test_the_naming_game_brings_agreement(study):
    rule, size = "own_rule:naming_game", {"seeds": range(3), "ticks": 12_000}
    table = study("own_rule", **size)
    muted = atron.sweep(vary={"mind.speech": [rule], "channel": ["muted"]}, **size)
    assert table.filter(table["mind.speech"] == rule)["agreement"].item() > 0.4
    assert muted["agreement"].mean() < 0.1  # Chance gives 1/32.


def test_short_lives_cost_agreement(study):
    table = study("generations", lifetimes=(0, 400), seeds=[0], ticks=4000)
    lasting, brief = table.filter(table["mind.speech"] == "contrast")["agreement"]
    assert lasting > brief
