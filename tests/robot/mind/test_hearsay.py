import math

import pytest
from percepts import HERE, ONE, OTHER, born, sense, teach, wait

from atron.robot.mind.state import SHUNNED, SOUGHT

CRY, CALL = 9, 22


def fluent(seed=0, **settings):
    mind = teach(teach(born(seed, **settings), ONE, CRY, pain=1), OTHER, CALL, food=1)
    assert mind.state["sight"] == pytest.approx(10)
    return mind


def rumours(mind):
    traces = mind.state["traces"]
    lately = mind.age - traces["time"] < 10
    return traces[lately & ~traces["seen"] & (traces["urge"] < 0)][["x", "y"]].tolist()


@pytest.mark.parametrize("angle", range(6))
def test_a_double_cry_places_the_danger_behind_the_crier_and_a_single_one_does_not(angle):
    mind, east, south = fluent(lead=1.2, recoil=0.5), math.cos(angle), math.sin(angle)
    sense(mind, voices=[(CRY, 170, 50)])
    assert rumours(mind) == []
    sense(mind, voices=[(CRY, 170 - east / 2, 50 - south / 2)])
    assert rumours(mind) == [pytest.approx((170 + 12.5 * east, 50 + 12.5 * south))]


@pytest.mark.parametrize(("recoil", "cries"), [(0.5, 2), (0, 1)])
def test_a_startled_robot_cries_starts_back_and_cries_again(recoil, cries):
    mind = fluent(recoil=recoil)
    first = sense(mind, things=[(ONE, 60, 50)])
    second = sense(mind, things=[(ONE, 60, 50)], position=(49.5, 50))
    assert [first.word, second.word].count(CRY) == cries
    assert (first.position == pytest.approx((49.5, 50))) == bool(recoil)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("in_sight", [True, False])
def test_a_danger_in_sight_outweighs_a_rumour(seed, in_sight):
    """The cries put a danger to the west. Alone they drive the robot east, to the real one."""
    mind, things = fluent(seed), [(ONE, 56, 50)] * in_sight
    for voices in [(CRY, 52, 50)], [(CRY, 52.5, 50)], [], []:
        x, _ = sense(mind, things=things, voices=voices).position
    assert (x < HERE[0]) == in_sight


@pytest.mark.parametrize("trust", [True, False])
def test_trust_falls_with_calls_that_lead_to_nothing_and_rises_with_true_ones(trust):
    mind = fluent(trust=trust, trust_rate=0.1)
    mind.state["trust"] = 1
    for _ in range(5):
        sense(mind, voices=[(CALL, 70, 50)])
        sense(mind, position=(70, 50))
    fallen = 0.9**5 if trust else 1
    assert mind.state["trust"][[SOUGHT, SHUNNED]] == pytest.approx([fallen, 1])
    wait(mind, 20)
    sense(mind, voices=[(CALL, 70, 50)])
    sense(mind, position=(62, 50), things=[(OTHER, 70, 50)])
    assert mind.state["trust"][SOUGHT] == pytest.approx(fallen + 0.1 * (1 - fallen))


@pytest.mark.parametrize(("lapse", "place"), [(10, 160), (100, 157)])
def test_a_cry_is_put_at_a_sighting_only_while_that_is_remembered(lapse, place):
    mind = fluent(lead=1.05, recoil=0.5, dread_time=400)
    sense(mind, things=[(ONE, 160, 50)], position=(150, 50))
    for _ in range(lapse):
        sense(mind, after=8)
    for x in 146, 145.5:
        sense(mind, voices=[(CRY, x, 50)])
    assert rumours(mind) == [pytest.approx((place, 50))]
