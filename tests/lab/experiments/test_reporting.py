"""From trials to a verdict, a page and the command's output."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import atron
from atron.lab.experiments import LOWER, NAMES, Experiment, Figure, at_least
from atron.lab.experiments.findings import judge, verdict
from atron.lab.experiments.page import show_results
from atron.lab.statistics import difference, estimate, geometric, ratio

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize(
    ("treated", "words"),
    [
        ([1, 2] * 3, "Partly supported"),
        ([1, 2] * 2, "Not shown"),
        ([4, 6] * 3, "Not shown"),
        ([9, 9] * 3, "Contradicted"),
    ],
)
def test_an_effect_needs_six_pairs_and_its_whole_interval_on_the_right_side(treated, words):
    arms = {"treated": {"harm": treated}, "control": {"harm": [5] * len(treated)}}
    effect = judge(Figure("", ratio, "harm", ("treated", "control"), LOWER), arms)
    missed = judge(Figure("", np.mean, "harm", ["control"], target=at_least(6)), arms)
    assert verdict([effect, missed]).startswith(words)
    assert verdict([effect, missed]).endswith("0 of 1 targets are met.")


def test_pairs_stay_paired_and_one_with_a_gap_is_left_out():
    control = np.array([1.0, 50, 7, 300, np.nan])
    assert estimate(difference, control + 2, control) == (2, 2, 2, 4)
    assert estimate(geometric, [2, 100], [1, 200]).value == pytest.approx(1)


def test_intervals_of_twenty_pairs_cover_the_truth_nine_times_in_ten_or_more():
    noise = np.random.default_rng(0).normal(size=(400, 2, 20))
    covered = [low < 0 < high for _, low, high, _ in (estimate(difference, *own) for own in noise)]
    assert 0.9 < np.mean(covered) < 0.98


def test_an_experiment_of_ones_own():
    def trial(case):
        channels = "open", "muted"
        return {c: {"heard": len(case.life({"channel": c}).late.heard)} for c in channels}

    figures = [Figure("heard", difference, "heard", ("muted", "open"), LOWER)]
    design = Experiment("Nobody hears the muted.", trial, figures)
    result = atron.experiment(design, seeds=6, worlds=0, ticks=1000, jobs=1)
    assert result["arms"]["muted"]["heard"] == [0] * 6
    assert result["verdict"].startswith("Supported")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("langauge", {}, "there are language"),
        ("relay", {"seeds": 0, "worlds": 0}, "at least one seed"),
        ("relay", {"seeds": 10**9}, "seeds must be"),
        ("relay", {"ticks": 10}, "1,000 to"),
        ("relay", {"settings": {"chanel": "open"}}, "did you mean"),
        ("villages", {"seeds": 0}, "no drawn world"),
    ],
)
def test_bad_requests_name_their_cause(name, options, cause):
    with pytest.raises(atron.AtronError, match=cause):
        atron.experiment(name, **options)


def test_the_command_stores_results_and_rewrites_only_the_figures(atron_command, tmp_path):
    blocks = (
        f"<!-- figures: {name} -->\nold\n<!-- end -->\n" for name in ("overview", "voices", "relay")
    )
    (page := tmp_path / "page.md").write_text("Prose.\n".join(blocks))
    options = "--seeds 2 --worlds 1 --first-seed 7 --ticks 1000 -j 1 --out results --page page.md"
    done = atron_command("experiment", "voices", *options.split(), "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["seeds"], result["worlds"]) == ([7, 8], ["drawn:7"])
    assert Image.open(tmp_path / result["plot"]).width > 500

    overview, voices, relay = page.read_text().split("Prose.\n")
    assert re.search(r"`voices`.*\*\*(No|In part)\.\*\*.*Not shown: harm per food", overview)
    assert re.search(r"`relay`.*not run \| not run", overview)
    assert f"| harm per food, over muted | {result['figures'][0]['value']:.3f} [" in voices
    assert "(results/voices.png)" in voices
    assert "\nold\n" in relay

    (tmp_path / "results/relay.json").write_text("{")
    with pytest.raises(atron.AtronError, match=r"relay\.json"):
        show_results(page, tmp_path / "results")


def test_the_manual_has_a_place_for_every_experiment():
    marks = re.findall(r"<!-- figures: (\w+) -->\n", (DOCS / "experiments.md").read_text())
    assert marks == ["overview", *NAMES]
