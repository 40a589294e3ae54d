import json
import math

import numpy as np
import pytest
from PIL import Image

import atron

MUTED = {"channel": "muted"}


def hearings(records):
    return sum(len(event.get("heard", ())) for record in records for event in record["events"])


def test_the_effect_is_the_mean_difference_of_paired_runs(tmp_path):
    effect = atron.compare({}, MUTED, "agreement", seeds=range(3, 9), ticks=3000)
    own = [atron.society(seed=s, settings=MUTED).skip(3000).summary()["agreement"] for s in (3, 8)]
    assert [effect.control[0], effect.control[-1]] == own
    assert effect.value == pytest.approx(np.mean(effect.treatment) - np.mean(effect.control))
    assert 0 < effect.low < effect.value < effect.high
    assert (effect.pairs, effect.shown) == (6, True)
    effect.plot(tmp_path / "effect.png")
    assert Image.open(tmp_path / "effect.png").width > 500


def test_a_world_is_one_pair_and_takes_a_measure_of_ones_own():
    effect = atron.compare(MUTED, {}, hearings, worlds=2, seeds=2, ticks=300, by="ratio")
    runs = [hearings(atron.society("drawn:1", seed).run(300)) for seed in range(2)]
    assert (effect.measure, effect.pairs, effect.value) == ("hearings", 2, 0)
    assert effect.control[1] == np.mean(runs)
    assert not effect.shown  # Two pairs are too few.


def test_pairs_without_a_value_are_left_out_and_said_to_be(capsys):
    effect = atron.compare({}, MUTED, "consensus_tick", seeds=2, ticks=100)
    assert math.isnan(effect.value)
    assert "0 of 2 pairs" in str(effect)
    assert "no value in 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (({}, MUTED, "agrement"), {}, "no measure"),
        (({}, MUTED), {"by": "sum"}, "difference, ratio"),
        (("muted", {}), {}, "dict of settings"),
        (({"chanel": "muted"}, {}), {}, "did you mean"),
        (({}, MUTED, lambda records: 1 / 0), {}, "ZeroDivisionError"),
        (({}, MUTED, lambda records: 0), {"by": "geometric"}, "above 0"),
    ],
)
def test_bad_requests_name_their_cause(arguments, options, cause):
    with pytest.raises(atron.AtronError, match=cause):
        atron.compare(*arguments, seeds=1, ticks=10, **options)


def test_the_command(atron_command, tmp_path):
    (tmp_path / "mine.py").write_text("def robots(records):\n    return len(records[-1]['robots'])")
    options = "--treatment robots=5 --control robots=2 --measure mine:robots --seeds 6 --ticks 20"
    done = atron_command("compare", *options.split(), "--json", cwd=tmp_path)
    effect = json.loads(done.stdout)
    assert [effect[key] for key in ("value", "low", "high", "shown")] == [3, 3, 3, True]
    assert (tmp_path / effect["plot"]).exists()
