"""What a robot learns of a danger by meeting it: to forgive it, and where it leaves off."""

import pytest
from percepts import ONE, ROBOT, born, forget_the_moment, sense, wait

from atron.robot.mind.shelter import FIRM_FAITH, faith_in_shelter
from atron.robot.mind.state import FLEEING

OPEN, VILLAGE = [0] * 9, [1] * 9


def hurt(**settings):
    """A mind that a thing has come for from 10 away, and hurt."""
    mind = born(**settings)
    sense(mind, things=[(ONE, 51, 50)], pain=1)
    forget_the_moment(mind)
    for x in range(60, 50, -1):
        sense(mind, things=[(ONE, x, 50)], pain=float(x == 51))
    forget_the_moment(mind)
    return mind


@pytest.mark.parametrize(
    ("forgiving", "distance", "pace", "stance"),
    [(True, 6, 0, 1), (False, 6, 0, -1), (True, 6, 1, -1), (True, 14, 0, -1)],
)
def test_a_danger_is_forgiven_if_it_could_come_and_does_not(forgiving, distance, pace, stance):
    mind = hurt(forgiving=forgiving, forgiveness=3, calm_gap=50)
    for _ in range(3):
        assert mind.stance("ACF") == -1
        for moment in range(3):
            sense(mind, things=[(ONE, 50 + distance - pace * moment, 50)])
        wait(mind, 60)
    assert mind.stance("ACF") == stance


@pytest.mark.parametrize(
    ("sheltering", "protects", "firm"),
    [(True, True, True), (True, False, False), (False, True, False)],
)
def test_faith_in_shelter_grows_only_where_chases_end_there(sheltering, protects, firm):
    mind = hurt(sheltering=sheltering)
    for fatigue in 0.3, 0.2, 0.1, 0:
        sense(mind, ground=VILLAGE, fatigue=fatigue)
    for _ in range(6):
        forget_the_moment(mind)
        for x in 60, 59, 58, 57:
            sense(mind, things=[(ONE, x, 50)], ground=OPEN)
        for x in (56, 56, 56) if protects else (56, 55, 54):
            sense(mind, things=[(ONE, x, 50)], ground=VILLAGE)
    faith = faith_in_shelter(mind.state, mind.packed_settings[0])
    assert faith > FIRM_FAITH if firm else faith == pytest.approx(0)

    forget_the_moment(mind)
    for _ in range(3):
        act = sense(mind, things=[(ONE, 55, 50)], ground=VILLAGE)
    assert (act.position == (50, 50)) == firm  # It stays in its shelter, or runs.


@pytest.mark.parametrize("fear", [0, 1])
def test_a_fearful_newborn_flees_from_robots_until_it_has_been_hurt_alone(fear):
    mind = born(stranger_fear=fear)

    def flees():
        forget_the_moment(mind)
        sense(mind, robots=[(ROBOT, 60, 50)])
        for x in range(59, 53, -1):
            sense(mind, robots=[(ROBOT, x, 50)])
        return mind.state["mode"] == FLEEING

    assert flees() == bool(fear)
    for _ in range(3):
        sense(mind, pain=1)
    assert not flees()
