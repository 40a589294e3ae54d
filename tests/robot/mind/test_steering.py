import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from percepts import HERE, born, felt

from atron.robot.mind.dread import FIRST_STEP, dread_along, list_dangers
from atron.robot.mind.state import CAUTION, HEADINGS, SHUNNED
from atron.robot.mind.steering import STRIDE, steer

seeds = st.integers(0, 2**32)


def scatter_dangers(mind, random):
    """Rows of x, y, berth and belief."""
    dangers = random.uniform([30, 30, 1, 0], [70, 70, 20, 1], (random.integers(6), 4))
    mind.state["n_dangers"] = len(dangers)
    mind.state["dangers"][: len(dangers)] = [*map(tuple, dangers)]
    return dangers


def plain_dread(dangers, heading, length):
    """By trying many points of the walk."""
    walk = HERE + np.outer(np.linspace(min(FIRST_STEP, length), length, 500), heading)
    nearest = np.linalg.norm(walk[:, None] - dangers[:, :2], axis=2).min(axis=0)
    return np.sum(dangers[:, 3] * np.maximum(0, 1 - nearest / dangers[:, 2]))


@given(seeds, st.floats(0, math.tau), st.floats(0, 15))
def test_dread_counts_each_danger_where_a_walk_comes_nearest_to_it(seed, angle, length):
    mind, heading = born(), (math.cos(angle), math.sin(angle))
    expected = plain_dread(scatter_dangers(mind, np.random.default_rng(seed)), heading, length)
    assert dread_along(mind.state, *HERE, *heading, length) == pytest.approx(expected, abs=0.005)


@given(seeds)
def test_steering_takes_the_heading_of_most_merit(seed):
    random = np.random.default_rng(seed)
    mind = born(momentum=0.5, dread_weight=7, barred_weight=2, look_ahead=9)
    dangers, ground = scatter_dangers(mind, random), random.integers(3, size=9)
    pull, came = random.normal(size=(2, 2))
    mind.state["x"], mind.state["y"] = HERE - came
    mind.state["barred"][2] = 1

    def merit(angle):
        heading = np.array([math.cos(angle), math.sin(angle)])
        beside = [k for k in range(8) if math.cos(k * math.tau / 8 - angle) > 0.9]
        barred = any(ground[1 + k] == 2 for k in beside)
        wish = heading @ (pull + 0.5 * came / np.linalg.norm(came))
        return wish - 7 * plain_dread(dangers, heading, 9) - 2 * barred

    steer(mind.state, mind.packed_settings[0], felt(ground=ground.tolist()), *pull)
    east, south = mind.state["to_x"] - HERE[0], mind.state["to_y"] - HERE[1]
    best = max(merit(k * math.tau / HEADINGS) for k in range(HEADINGS))
    assert math.hypot(east, south) == pytest.approx(STRIDE)
    assert merit(math.atan2(south, east)) == pytest.approx(best, abs=0.01)


@given(st.floats(0, 150), st.floats(0.1, 1), st.floats(0.1, 10), st.booleans())
def test_berth_and_belief_are_their_formulas(lapse, trust, caution, seen):
    own = {"wariness": 10, "caution_share": 0.1, "caution_distance": 0.5, "hearsay": 3}
    mind = born(**own, dread_time=100, carefree=1)
    state, trace = mind.state, mind.state["traces"][0]
    state["age"], state["trust"][SHUNNED] = lapse, trust
    state["dispositions"][CAUTION] = math.log(caution)
    trace["x"], trace["y"], trace["time"], trace["urge"] = 1, 2, 0, -1
    trace["seen"], trace["spread"] = seen, 4
    list_dangers(state, mind.packed_settings[0])
    berth = 10 * (1 + 0.1 * caution) + 0.5 * caution + (0 if seen else 4 + 3)
    belief = (1 - lapse / 100) * (1 if seen else trust)
    listed = state["dangers"][: state["n_dangers"]].tolist()
    assert listed == [pytest.approx((1, 2, berth, belief))] * (belief > 0)
