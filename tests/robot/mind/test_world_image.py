import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from percepts import born

from atron.robot.mind.state import NONE, PLACES, SIDE
from atron.robot.mind.world_image import way_to

GRID = 10.0 * np.array([(cell % SIDE, cell // SIDE) for cell in range(PLACES)])
places = st.integers(0, PLACES - 1)


def steps_to(goal, links):
    """Breadth-first search, along the steps that have succeeded."""
    steps, queue = {goal: 0}, [goal]
    for end in queue:
        for start in np.flatnonzero(links[end] > 0).tolist():
            if start not in steps:
                steps[start] = steps[end] + 1
                queue.append(start)
    return steps


def check_way(seed, density, counts, here, goal):
    random, mind = np.random.default_rng(seed), born(actions="table")
    links = random.choice(counts, (PLACES, PLACES)) * (random.random((PLACES, PLACES)) < density)
    np.fill_diagonal(links, 0)
    state = mind.state
    state["places"], state["links"], state["place"] = GRID.T, links, here
    state["ways"] = GRID[:, None] + 1
    position, steps = way_to(state, mind.packed_settings[0], *GRID[goal]), steps_to(goal, links)
    if step := state["step_to"] != NONE:
        assert links[state["step_to"], here] > 0
    assert position == tuple(GRID[state["step_to"]] + 1 if step else GRID[goal])
    return steps.get(int(state["step_to"])), steps.get(here)


@given(st.integers(0, 2**32), st.floats(0.01, 0.1), places, places)
def test_each_step_is_on_a_shortest_lived_way(seed, density, here, goal):
    left, needed = check_way(seed, density, [1, 2, 4], here, goal)
    assert left == (needed - 1 if needed else None)


@given(st.integers(0, 2**32), st.floats(0.02, 0.2), places, places)
def test_a_step_that_has_failed_is_never_taken(seed, density, here, goal):
    """It may also outvote a good step from the same place, so the way need not be shortest."""
    left, needed = check_way(seed, density, [-2, 1, 4], here, goal)
    assert left is None or left >= needed - 1
