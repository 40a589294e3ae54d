import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from percepts import ONE, born, sense, teach

from atron.robot.mind.settling import STILL, SWEEPS, descend
from atron.robot.mind.state import CALM, CELLS, FLEEING

pulls = st.floats(0, 3)


@given(st.integers(0, 2**32), pulls, pulls, st.booleans(), st.booleans())
def test_settling_is_its_formula_and_never_climbs(seed, cue_pull, voice_pull, fleeing, attractor):
    random = np.random.default_rng(seed)
    mind = born(noise=0, calm_gain=0.7, fleeing_gain=0.95, attractor=attractor)
    axes = np.linalg.qr(random.normal(size=(CELLS, CELLS)))[0]
    w, x = axes * random.random(CELLS) @ axes.T, random.uniform(-1, 1, CELLS)
    cue, heard = random.choice([-1.0, 1.0], (2, CELLS))
    state, gain = mind.state, attractor * (0.95 if fleeing else 0.7)
    state["weights"], state["activation"], state["cue"], state["heard"] = w, x, cue, heard
    state["mode"] = FLEEING if fleeing else CALM

    def energy(x):
        pulled = cue_pull * np.sum((x - cue) ** 2) + voice_pull * np.sum((x - heard) ** 2)
        return (x @ x - gain * x @ w @ x + pulled) / 2

    start = energy(x)
    for _ in range(SWEEPS):
        before = x.copy()
        for cell in range(CELLS):
            drive = gain * w[cell] @ x + cue_pull * cue[cell] + voice_pull * heard[cell]
            x[cell] = np.clip(drive / (1 + cue_pull + voice_pull), -1, 1)
        if abs(x - before).max() < STILL:
            break
    descend(state, mind.packed_settings[0], cue_pull, voice_pull)
    assert state["activation"] == pytest.approx(x)
    assert energy(state["activation"]) <= start + 1e-9


@pytest.mark.parametrize("attractor", [True, False])
def test_a_valley_holds_the_activation_when_the_cue_has_gone(attractor):
    mind = teach(born(attractor=attractor, noise=0, calm_gain=1, fleeing_gain=1), ONE, 9, pain=1)
    sense(mind, things=[(ONE, 55, 50)])
    assert mind.valley() == ("ACF" if attractor else None)
