import json
import math

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.protocol.senses import WEATHERS, Percept
from atron.robot.interface import restore
from atron.robot.mind import Mind
from atron.robot.mind.dispositions import episode
from atron.robot.mind.settings import MindSettings
from atron.robot.mind.state import WEIGHTS
from atron.robot.snapshot import Snapshot
from atron.runner.society import Society
from atron.scenario import Scenario, load_scenario

HERE = (50.0, 50.0)
ONE, OTHER = 0b100101, 0b100010


def sense(mind, after=1, **fields):
    nothing = {"things": [], "robots": [], "voices": [], "ground": [0] * 9, "blocked": False}
    body = {"pain": 0, "food": 0, "load": 0, "fatigue": 0, "weather": "clear", "night": False}
    tick = int(mind.state["tick"]) + after
    return mind.step(Percept(**{"tick": tick, "position": HERE} | nothing | body | fields))


def forget_the_moment(mind):
    for _ in range(70):
        sense(mind, after=8)


def nears(mind, looks):
    forget_the_moment(mind)
    return sense(mind, things=[(looks, 58, 50)]).position[0] > HERE[0]


@pytest.fixture(scope="module")
def grown():
    society = Society(Scenario(), 0)
    list(society.run(8000))
    return society


@given(seed=st.integers(0, 2**32), looks=st.integers(0, 63), hurts=st.booleans())
def test_one_touch_teaches_any_appearance_either_way(seed, looks, hurts):
    mind = Mind(seed)
    sense(mind, things=[(looks, 51, 50)], **{"pain" if hurts else "food": 0.8})
    assert nears(mind, looks) != hurts


def test_newborns_differ_in_what_they_approach():
    assert 8 < sum(nears(Mind(seed), ONE) for seed in range(40)) < 32


def test_without_learning_a_touch_teaches_nothing():
    for seed in range(10):
        mind = Mind(seed, MindSettings(learning=False))
        born, leaning = {name: mind.state[name].copy() for name in WEIGHTS}, nears(mind, ONE)
        sense(mind, things=[(ONE, 51, 50)], voices=[(9, 52, 50)], pain=1)
        assert nears(mind, ONE) == leaning
        assert all((mind.state[name] == born[name]).all() for name in WEIGHTS if name != "worth")


@pytest.mark.parametrize(("feeling", "toward"), [("pain", False), ("food", True)])
def test_a_learnt_word_alone_moves_the_hearer(feeling, toward):
    mind = Mind(3)
    for _ in range(30):
        sense(mind, things=[(ONE, 51, 50)], voices=[(9, 52, 50)], **{feeling: 0.8})
    forget_the_moment(mind)
    x, y = sense(mind, voices=[(9, 58, 50)]).position
    assert (math.dist((x, y), (58, 50)) < 1) if toward else (x < 46)


def test_two_things_heard_with_one_word_do_not_keep_it_both():
    mind, said = Mind(0), {}
    for looks in [ONE, OTHER] * 10:
        forget_the_moment(mind)
        said[looks] = sense(mind, things=[(looks, 55, 50)], voices=[(9, 56, 50)]).word
    forget_the_moment(mind)
    assert said[OTHER] == 9
    assert sense(mind, things=[(ONE, 55, 50)]).word not in (9, None)


def test_hebb_speech_is_its_formula():
    settings = MindSettings(speech="hebb", word_rate=0.3, word_forgetting=0.1)
    mind = Mind(1, settings)
    before = mind.state["voice"].copy()
    word = sense(mind, things=[(ONE, 55, 50)], voices=[(0b01101, 55, 50)]).word
    core, heard = mind.state["cores"][0], np.array([1, -1, 1, 1, -1])
    after = 0.9 * before + 0.3 * np.outer(heard, core)
    assert mind.state["voice"] == pytest.approx(after)
    assert word == sum(2**bit for bit in range(5) if (after @ core)[bit] > 0)


@pytest.mark.parametrize(("growth", "weight"), [("product", math.exp(0.5)), ("sum", 1.5)])
def test_a_good_episode_moves_a_disposition_by_its_formula(growth, weight):
    settings = MindSettings(growth=growth, disposition_rate=0.5, reflection=0)
    mind = Mind(0, settings)
    for trouble in [20.0] * MindSettings().infancy + [10.0]:
        episode(mind.state, settings.packed()[0], 0, trouble)
    assert np.exp(mind.state["dispositions"]) == pytest.approx([weight, 1, 1, 1, 1])


def test_w_holds_every_core_that_it_has_lived_with_as_a_fixed_point(grown):
    state = grown.minds["r1"].state
    cores = state["cores"][: state["entries"]][state["touches"][: state["entries"]] > 0]
    assert len(cores) >= 4
    assert (np.sign(cores @ state["weights"]) == cores).all()


coordinates = st.floats(-1e6, 1e6) | st.floats(40, 60)
levels = st.floats(0, 1)
percepts = st.builds(
    Percept,
    tick=st.integers(0, 2**40),
    position=st.tuples(coordinates, coordinates),
    things=st.lists(st.tuples(st.integers(0, 63), coordinates, coordinates), max_size=16),
    robots=st.lists(st.tuples(st.integers(0, 63), coordinates, coordinates), max_size=3),
    voices=st.lists(st.tuples(st.integers(0, 31), coordinates, coordinates), max_size=8),
    ground=st.lists(st.integers(0, 7), min_size=9, max_size=9),
    pain=levels,
    food=levels,
    load=levels,
    fatigue=levels,
    blocked=st.booleans(),
    weather=st.sampled_from(WEATHERS),
    night=st.booleans(),
)


@given(life=st.lists(percepts, max_size=8))
def test_any_percepts_get_lawful_acts_and_a_saved_mind_goes_on_exactly(grown, life):
    mind = Mind.from_saved(grown.minds["r1"].save())
    for percept in life:
        twin = Mind.from_saved(mind.save())
        act = mind.step(percept)
        assert twin.step(percept) == act
        assert all(abs(coordinate) <= 1e6 for coordinate in act.position)
        assert act.word is None or 0 <= act.word < 32


def test_an_impossible_percept_never_reaches_the_kernels():
    with pytest.raises(AtronError, match="voices"):
        sense(Mind(0), voices=[(99, *HERE)])


def test_restoring_jolts_the_activation_and_keeps_the_weights_unless_they_drift(grown):
    old, back, blurred = grown.minds["r1"], Mind(5), Mind(5)
    restore(back, old.save())
    restore(blurred, old.save(), drift=0.5)
    assert back.age == old.age > 7990
    assert (back.state["activation"] != old.state["activation"]).any()
    assert all((back.state[name] == old.state[name]).all() for name in WEIGHTS)
    assert all((blurred.state[name] != old.state[name]).any() for name in WEIGHTS)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda parts: parts.update(format=2), "upgrade Atron"),
        (lambda parts: parts["state"].pop("weights"), "no saved mind"),
        (lambda parts: parts["state"].update(entries=(999).to_bytes(8, "little")), "out of range"),
        (lambda parts: parts["state"].update(age=b"\xff" * 8), "not finite"),
    ],
)
def test_an_unfit_mind_is_refused_and_changes_nothing(spoil, cause):
    mind, parts = Mind(0), msgpack.unpackb(Mind(1).save())
    spoil(parts)
    with pytest.raises(AtronError, match=cause):
        mind.load(msgpack.packb(parts))
    assert mind.save() == Mind(0).save()


def test_inspect_shows_compares_and_writes_a_page(grown, atron_command, tmp_path):
    minds = {"r1": grown.minds["r1"], "baby": Mind(0)}
    for name, mind in minds.items():
        Snapshot(name=name, age=mind.age, saved=mind.save()).write(tmp_path / name)
    view = json.loads(atron_command("inspect", tmp_path / "r1", "--json").stdout)
    assert view["age"] == minds["r1"].age
    nuts = next(entry for entry in view["world_memory"] if entry["appearance"] == "BF")
    assert nuts["core"] == "○●○○○●○●●"
    events = (event for record in grown.run(1500) for event in record["events"])
    assert view["words"]["BF"] in {e["word"] for e in events if e.get("saw") == ["nuts"]}

    page = tmp_path / "mind.html"
    shown = atron_command("inspect", tmp_path / "r1", tmp_path / "baby", "--html", page).stdout
    assert "○●○○○● ○●●" in shown
    assert "only first         ACE, ACF" in shown
    assert "○●○○○● ○●●" in page.read_text()
    refused = atron_command("inspect", tmp_path / "r1", "--html", tmp_path / "baby")
    assert refused.returncode == 2
    assert Snapshot.read(tmp_path / "baby").name == "baby"


def test_a_hungry_robot_does_not_stay_stuck_in_a_corner():
    society = Society(load_scenario("crossing", {"things.nuts.count": 0}), 0)
    late = list(society.run(8000))[-500:]
    for robot in society.minds:
        assert len({record["robots"][robot] for record in late}) > 100
