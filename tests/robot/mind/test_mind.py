import json
import lzma
import math
import pickle
import re
from pathlib import Path

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from percepts import HERE, ONE, OTHER, born, forget_the_moment, percepts, sense, teach

from atron.base.errors import AtronError
from atron.robot.interface import restore
from atron.robot.mind import Mind
from atron.robot.mind.migrations import SAVED_MIND
from atron.robot.mind.settings import STOCK_RULES, MindSettings
from atron.robot.mind.state import WEIGHTS
from atron.robot.portrait import describe
from atron.robot.snapshot import Snapshot
from atron.runner.society import Society
from atron.scenario import Scenario, load_scenario


def nears(mind, looks):
    forget_the_moment(mind)
    return sense(mind, things=[(looks, 58, 50)]).position[0] > HERE[0]


@pytest.fixture(scope="module")
def grown():
    society = Society(Scenario(), 0)
    society.skip(8000)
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
        at_birth, leaning = {name: mind.state[name].copy() for name in WEIGHTS}, nears(mind, ONE)
        sense(mind, things=[(ONE, 51, 50)], voices=[(9, 52, 50)], pain=1)
        assert nears(mind, ONE) == leaning
        assert all(
            (mind.state[name] == at_birth[name]).all() for name in WEIGHTS if name != "worth"
        )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("feeling", "toward"), [("pain", False), ("food", True)])
def test_a_learnt_word_alone_moves_the_hearer(seed, feeling, toward):
    mind = teach(born(seed), ONE, 9, **{feeling: 0.8})
    x, y = sense(mind, voices=[(9, 58, 50)]).position
    assert (math.dist((x, y), (58, 50)) < 1) if toward else (x < 46)


def test_under_contrast_two_things_heard_with_one_word_do_not_keep_it_both():
    mind, said = born(speech="contrast"), {}
    for looks in [ONE, OTHER] * 10:
        forget_the_moment(mind)
        said[looks] = sense(mind, things=[(looks, 55, 50)], voices=[(9, 56, 50)]).word
    forget_the_moment(mind)
    assert said[OTHER] == 9
    assert sense(mind, things=[(ONE, 55, 50)]).word not in (9, None)


def test_w_holds_every_core_that_it_has_lived_with_as_a_fixed_point(grown):
    state = grown.minds["r1"].state
    cores = state["cores"][: state["entries"]][state["touches"][: state["entries"]] > 0]
    assert len(cores) >= 4
    assert (np.sign(cores @ state["weights"]) == cores).all()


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
    in_use = [name for name in WEIGHTS if old.state[name].any()]
    assert set(WEIGHTS) - set(in_use) == {"claims"}  # They are another speech rule's.
    assert all((blurred.state[name] != old.state[name]).any() for name in in_use)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda parts: parts.update(format=SAVED_MIND.current + 1), "newer Atron"),
        (lambda parts: parts.update(words=[3]), "do not fit"),
        (lambda parts: parts["own_fields"].update(entries=["<f8", []]), "has the name"),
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
    known = sorted(entry["appearance"] for entry in view["world_memory"])
    assert f"only first         {', '.join(known)}" in shown
    assert "○●○○○● ○●●" in page.read_text()
    refused = atron_command("inspect", tmp_path / "r1", "--html", tmp_path / "baby")
    assert refused.returncode == 2
    assert Snapshot.read(tmp_path / "baby").name == "baby"


def test_a_hungry_robot_does_not_stay_stuck_in_a_corner():
    society = Society(load_scenario("crossing", {"things.nuts.count": 0}), 0)
    late = list(society.run(8000))[-500:]
    for robot in society.minds:
        assert len({record["robots"][robot] for record in late}) > 100


def test_without_learning_a_whole_life_teaches_nothing():
    learnt = [
        *set(WEIGHTS) - {"worth", "claims"},
        *("touches", "hearings", "links", "actions", "trust", "reach", "margin", "escapes"),
        *("fortune", "threats", "restful", "episodes", "cries_placed"),
    ]
    changed = {}
    for learning in True, False:
        society = Society(load_scenario(None, {"mind.learning": learning, "mind.trust": True}), 0)
        at_birth = [mind.copy() for mind in society.minds.values()]
        pairs = [*zip(at_birth, society.skip(8000).minds.values(), strict=True)]
        changed[learning] = {
            n for n in learnt for a, b in pairs if (a.state[n] != b.state[n]).any()
        }
    assert changed == {True: set(learnt), False: set()}


def test_no_line_of_the_mind_names_a_kind():
    kinds = {kind for name in (None, "crossing") for kind in load_scenario(name).things}
    naming = re.compile(rf"(?<![a-z])({'|'.join(kinds)})s?(?![a-z])", re.IGNORECASE)
    sources = [*(Path(__file__).parents[3] / "robot/mind").rglob("*.py")]
    assert len(sources) > 20
    assert naming.search("IS_LION = 3")
    assert {
        path.name: found for path in sources if (found := naming.findall(path.read_text()))
    } == {}


def _choices():
    """For each setting its default, and its extremes or all of its values."""
    choices = {key: [*names] for key, names in STOCK_RULES.items()}
    for key, field in MindSettings.model_json_schema()["properties"].items():
        if field["type"] == "boolean":
            choices[key] = [field["default"], False, True]
        elif "minimum" in field:
            most = field.get("maximum") or math.nextafter(field["exclusiveMaximum"], 0)
            choices[key] = [field["default"], field["minimum"], most]
        elif "enum" in field:
            choices[key] = field["enum"]
    return choices


CHOICES = _choices()


def any_settings(random):
    extreme = random.choice([0.05, 0.3, 1.0])
    return {k: v[random.integers(len(v))] for k, v in CHOICES.items() if random.random() < extreme}


def test_every_setting_is_tried_at_its_extremes():
    assert MindSettings.model_fields.keys() - CHOICES.keys() == {"own"}


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32), life=st.lists(percepts, max_size=5))
def test_any_settings_and_percepts_give_lawful_acts_and_a_mind_that_can_be_stored(
    grown, seed, life
):
    mind = born(seed, **any_settings(np.random.default_rng(seed)))
    if seed % 2:
        mind.load(grown.minds["r1"].save())
    for each in life * 5:
        act = mind.step(each)
        assert all(abs(coordinate) <= 1e6 for coordinate in act.position)
        assert act.word is None or 0 <= act.word < 32
    assert Mind.from_saved(mind.save()).save() == mind.save()


def test_a_society_lives_under_any_settings_and_its_minds_can_be_stored():
    random = np.random.default_rng(0)
    for seed in range(30):
        society = Society(load_scenario(None, {"mind": any_settings(random), "robots": 3}), seed)
        for mind in society.skip(1500).minds.values():
            assert Mind.from_saved(mind.save()).save() == mind.save()
            assert np.isfinite([mind.state["to_x"], mind.state["to_y"]]).all()


def test_questions_leave_a_mind_as_it_was(grown):
    mind = grown.minds["r1"]
    before = mind.save()
    assert mind.meaning_of(mind.word_for("BF")) == "BF"
    assert (mind.stance("BF"), mind.stance("ACF")) == (1, -1)
    assert mind.word_for("ABCDEF") in range(32)
    assert mind.valley() in {
        None,
        *(entry["appearance"] for entry in describe(mind)["world_memory"]),
    }
    assert mind.save() == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda mind: mind.word_for("lion"), "letters of ABCDEF"),
        (lambda mind: mind.stance(5), "letters of ABCDEF"),
        (lambda mind: mind.meaning_of(32), "from 0 to 31"),
        (lambda mind: mind.disturb(-1), "drift must be"),
        (lambda mind: mind.freeze_dispositions([1, 2]), "one number for each"),
        (lambda mind: mind.freeze_dispositions([math.nan] * 5), "one number for each"),
    ],
)
def test_a_bad_argument_is_refused_and_changes_nothing(call, cause):
    mind = Mind(0)
    with pytest.raises(AtronError, match=cause):
        call(mind)
    assert mind.save() == Mind(0).save()


def test_a_copy_and_a_pickle_go_on_alike_and_apart(grown):
    mind = grown.minds["r1"].copy()
    twins, before = [mind.copy(), pickle.loads(pickle.dumps(mind))], mind.save()
    for twin in twins:
        sense(twin, things=[(ONE, 51, 50)], pain=1)
    assert mind.save() == before
    sense(mind, things=[(ONE, 51, 50)], pain=1)
    assert twins[0].save() == twins[1].save() == mind.save() != before


def test_a_mind_of_the_first_release_opens_with_its_words_and_worths_and_lives_on():
    stored = Path(__file__).parents[2] / "stored/mind-1.msgpack.xz"
    old, mind = msgpack.unpackb(lzma.decompress(stored.read_bytes())), Mind(0)
    mind.load(old["saved"])
    view = describe(mind)
    assert (mind.age, mind.settings.speech, view["words"]) == (old["age"], "contrast", old["words"])
    assert {entry["appearance"]: entry["worth"] for entry in view["world_memory"]} == old["worths"]

    society = Society(Scenario(), 1)
    society.admit("elder", mind)
    meals = mind.state["touches"].sum()
    society.skip(3000)
    assert mind.age > old["age"] + 2900
    assert mind.state["touches"].sum() > meals
    assert Mind.from_saved(mind.save()).words() == mind.words()


@pytest.mark.parametrize("theirs", STOCK_RULES["speech"])
@pytest.mark.parametrize("its", STOCK_RULES["speech"])
def test_a_stored_mind_keeps_its_rule_and_words_unless_it_is_converted(its, theirs):
    old = teach(teach(born(speech=its), ONE, 9, pain=1), OTHER, 22, food=1)
    guest, convert = born(1, speech=theirs, chatter=1), born(1, speech=theirs, convert=True)
    guest.load(old.save())
    convert.load(old.save())
    assert (guest.settings.speech, guest.settings.chatter) == (its, 1)
    assert guest.words() == old.words()
    assert [*map(guest.meaning_of, range(32))] == [*map(old.meaning_of, range(32))]
    assert (convert.settings.speech, convert.stance("ACF")) == (theirs, -1)
