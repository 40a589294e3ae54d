import math

import numpy as np
import pytest
from percepts import born, sense

from atron.robot.mind.dispositions import episode
from atron.robot.mind.state import HOME, RESTING


@pytest.mark.parametrize(("growth", "weight"), [("product", math.exp(0.5)), ("sum", 1.5)])
def test_a_good_episode_moves_a_disposition_by_its_formula(growth, weight):
    mind = born(growth=growth, disposition_rate=0.5, reflection=0, sum_rate=1, infancy=4)
    for trouble in [20.0] * 4 + [10.0]:
        episode(mind.state, mind.packed_settings[0], 0, trouble)
    assert np.exp(mind.state["dispositions"]) == pytest.approx([weight, 1, 1, 1, 1])


@pytest.mark.parametrize("nights", [True, False])
@pytest.mark.parametrize(("pain", "factor"), [(0, 1.25), (1, 0.5)])
def test_a_night_moves_home_at_dawn(nights, pain, factor):
    mind = born(nights=nights, safe_night=1.25, dangerous_night=0.5)
    mind.state["mode"] = RESTING
    sense(mind, night=True, pain=pain)
    assert mind.state["dispositions"][HOME] == 0
    sense(mind)
    assert math.exp(mind.state["dispositions"][HOME]) == pytest.approx(factor if nights else 1)
