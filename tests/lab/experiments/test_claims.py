"""Every experiment runs, and the plainest claims hold on short runs. The command measures sizes."""

from statistics import geometric_mean

import numpy as np
import pytest

from atron.lab.experiments import NAMES, Case, experiments
from atron.lab.experiments.behaviour.parts import PARTS
from atron.lab.experiments.findings import DEFAULT, DRAWN
from atron.lab.experiments.running import find
from atron.lab.experiments.worlds import WITHOUT_W

WITH_A_RIVER = 1  # a drawn world, so that every claim applies
RELEASED = "language warning meaning purpose personality newcomer villages restore sharing parts"


def run(names, **options):
    results = experiments({name: find(name) for name in names}, jobs=1, **options)
    for result in results.values():
        if isinstance(result, Exception):
            raise result
    return results


@pytest.fixture(scope="module")
def briefly():
    return run(NAMES, seeds=1, worlds=1, first_seed=WITH_A_RIVER, ticks=1000)


@pytest.fixture(scope="module")
def means():
    names = "structure mishearing coining listening voices generalisation restore"
    return {
        name: {arm: {m: np.mean(v) for m, v in own.items()} for arm, own in result["arms"].items()}
        for name, result in run(names.split(), seeds=2, worlds=0, ticks=16_000).items()
    }


def test_the_released_names_remain():
    assert set(RELEASED.split()) <= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_every_figure_is_reported_and_every_target_is_judged(briefly, name):
    design, findings = find(name), briefly[name]["figures"]
    labels = {
        where: [f["figure"] for f in findings if f["where"] == where] for where in (DEFAULT, DRAWN)
    }
    assert labels[DEFAULT] == list(dict.fromkeys(figure.label for figure in design.figures))
    assert {figure.label for figure in design.figures if figure.drawn} <= set(labels[DRAWN])
    assert bool(labels[DRAWN]) == design.in_drawn_worlds


def test_sharing_runs_with_other_experiments_changes_no_result(briefly):
    for name in "relay", "restore":
        alone = run([name], seeds=1, worlds=1, first_seed=WITH_A_RIVER, ticks=1000)[name]
        for arms in "arms", "drawn_arms":
            np.testing.assert_equal(alone[arms], briefly[name][arms])


def test_every_part_that_is_switched_off_changes_the_run():
    case = Case(None, 0, 20_000)  # Few chases reach a shelter.
    for name, part in PARTS.items():
        present, absent = (case.life(settings).late.events.tolist() for settings in part[:2])
        assert present != absent, name


def test_words_still_move_a_robot_without_w():
    result = run(["listening"], seeds=1, worlds=0, ticks=10_000, settings=WITHOUT_W)["listening"]
    assert result["arms"]["adults"]["listening score"][0] > 0.3


def test_the_world_image_shortens_trips():
    """One lost robot makes a seed's trips ten times as long, so the mean is the geometric one."""
    arms = run(["purpose"], seeds=6, worlds=0, ticks=16_000)["purpose"]["arms"]
    on, off = arms["late"], arms["late, image off"]
    assert geometric_mean(on["ticks of a trip"]) < geometric_mean(off["ticks of a trip"]) / 2
    assert sum(on["gifts"]) > sum(off["gifts"])


def test_a_deaf_mind_scores_nothing(means):
    assert means["listening"]["deaf"]["size of any word's pull"] == 0
    assert means["listening"]["deaf"]["listening score"] == 0


@pytest.mark.parametrize(
    ("name", "measure", "higher", "lower", "gap"),
    [
        ("listening", "listening score", "adults", "newborns", 0.3),
        ("structure", "structure", "default", "shuffled words", 0.2),
        ("mishearing", "understood, one bit flipped", "default", "contrast", 0.3),
        ("coining", "two robots coin the same word", "default", "contrast", 0.2),
        ("voices", "harm per food", "muted", "open", 0),
        ("generalisation", "right stance at first sight", "default", "W off", 0.2),
        ("restore", "words kept", "another world", "newborn", 0.5),
    ],
)
def test_the_direction_of_a_claim(means, name, measure, higher, lower, gap):
    assert means[name][higher][measure] > means[name][lower][measure] + gap
