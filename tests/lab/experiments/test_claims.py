"""The direction of each claim, on short runs. `atron experiment` measures the sizes."""

import json

import numpy as np
import pytest
from PIL import Image

from atron.lab.experiments import experiment
from atron.lab.experiments.design import Figure, compare, mean
from atron.lab.experiments.findings import judge, verdict
from atron.lab.experiments.parts import PARTS
from atron.lab.experiments.watching import outcome, society


def means(name, seeds, ticks):
    arms = experiment(name, seeds=seeds, ticks=ticks, jobs=1)["arms"]
    return {arm: {m: np.nanmean(values) for m, values in arms[arm].items()} for arm in arms}


def test_they_learn():
    learners, control = (
        outcome(society(0, {"mind.learning": learning}), 20_000)["harm per food"]
        for learning in (True, False)
    )
    assert learners <= control / 2


def test_language():
    score = {arm: m["lexicon score"] for arm, m in means("language", 1, 16_000).items()}
    assert min(score["default"], score["32 robots"], score["3 kinds"]) > 0.75
    assert score["default"] > max(score["hebb"], score["scrambled"]) + 0.2


def test_warning():
    arms = means("warning", 3, 20_000)
    for control in "scrambled", "muted":
        assert arms["open"]["harm per food"] < arms[control]["harm per food"]
        assert arms["open"]["flight"] > arms[control]["flight"]


def test_meaning():
    arms = means("meaning", 2, 12_000)
    for world in "swapped", "dealt anew":
        assert arms[world]["harm per food"] < 0.5
        assert arms[world]["lexicon score"] > 0.6
    assert all(0 < share < 1 for share in arms["newborns"].values())


def test_purpose():
    trip = {arm: m["ticks of a trip"] for arm, m in means("purpose", 1, 30_000).items()}
    assert trip["late"] < min(trip["first"], trip["late, image off"]) / 2


def test_personality():
    arms = means("personality", 2, 24_000)
    assert arms["product"]["spread of giving"] > arms["sum"]["spread of giving"]
    assert arms["product"]["lasting"] > 0.3
    assert arms["same order"]["distance of log weights"] == 0
    assert arms["another order"]["distance of log weights"] > 0.1


def test_newcomer():
    arms, score = means("newcomer", 2, 24_000), "score by the founders' usage"
    assert arms["newcomer"][score] > arms["alone"][score] + 0.4
    assert arms["one by one"][score] > arms["all at once"][score] + 0.3
    assert arms["newcomer"]["hurt"] < arms["alone"]["hurt"]


def test_villages():
    arms = means("villages", 1, 20_000)
    assert arms["divided"]["contact"] < arms["open field"]["contact"] / 2
    assert arms["divided"]["dialect"] > arms["open field"]["dialect"] + 0.2


def test_restore():
    kept = {arm: m["words kept"] for arm, m in means("restore", 2, 24_000).items()}
    assert kept["another world"] > 0.75
    assert max(kept["drift 30"], kept["newborn"]) < 0.4


def test_every_part_that_is_switched_off_changes_the_run():
    whole = list(society(0).run(6000))[-1]
    for part, (off, _, _) in PARTS.items():
        assert list(society(0, off).run(6000))[-1] != whole, part


@pytest.mark.parametrize(
    ("treated", "words"),
    [([1, 2, 1, 2], "Supported"), ([4, 6, 4, 6], "Not shown"), ([9, 9, 9, 9], "Not shown")],
)
def test_an_effect_needs_its_whole_interval_on_the_right_side(treated, words):
    arms = {"treated": {"harm": treated}, "control": {"harm": [5, 5, 5, 5]}}
    effect = judge(compare("", "harm", "treated", "control", toward=-1), arms)
    missed = judge(Figure("", mean, "harm", ["control"], least=6), arms)
    assert verdict([effect, missed]).startswith(words)
    assert verdict([effect, missed]).endswith("0 of 1 targets are met.")


def test_the_command_prints_json_and_writes_a_plot(atron_command, tmp_path):
    options = "--seeds", 2, "--first-seed", 7, "--ticks", 2000, "--json"
    result = json.loads(atron_command("experiment", "sharing", *options, cwd=tmp_path).stdout)
    assert result["seeds"] == [7, 8]
    assert result["arms"]["robots"]["gifts per 1,000 ticks"][0] > 0
    assert Image.open(tmp_path / result["plot"]).width > 500
    refused = atron_command("experiment", "langauge")
    assert refused.returncode == 2
    assert "language, warning" in refused.stderr
