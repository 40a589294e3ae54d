import math
from pathlib import Path

import msgpack
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.core_world.scenario import WorldScenario, from_first_release
from atron.core_world.world import World
from atron.protocol.senses import LONGEST_SLEEP, MOST_SEEN, Percept

HOME = (20.0, 40.0)
BARE = {
    "villages": {"home": {"at": HOME}},
    "trees.patches": [],
    "mountains.patches": [],
    "river.path": [],
    "sky.storm": 0,
    "sky.night": 0,
    "body.weariness": 0,
    "habits.stays": 10**9,
} | {f"things.{kind}.count": 0 for kind in WorldScenario().things}


def lawful(percept):
    """Raises if the protocol would not let it pass."""
    return msgspec.convert(msgspec.structs.asdict(percept), Percept)


def bare(*robots, **settings):
    """An empty field with one village, one tick old."""
    changes = BARE | {key.replace("__", "."): value for key, value in settings.items()}
    world = World(WorldScenario().changed(changes), 0)
    for name in robots:
        world.join(name)
    world.step()
    return world


def run(world, ticks):
    events = []
    for _ in range(ticks):
        world.step()
        events += world.record()["events"]
    return events


def walk(world, name, to):
    world.act(name, to, None)
    events = []
    while True:
        causes = world.step().get(name, ())
        events += world.record()["events"]
        if "arrival" in causes or "blocked" in causes:
            return events


def drop(world, thing, at):
    world.change({"change": "drop", "thing": thing, "at": at})


def named(events, name):
    return [event for event in events if event["event"] == name]


def test_a_robot_walks_straight_at_its_speed_and_wakes_on_arrival():
    world = bare("a")
    world.act("a", (23, 44), None)
    woke = [dict(world.step()) for _ in range(6)]
    assert world.record()["robots"]["a"] == (23, 44)
    assert [w for w in woke if w] == [{"a": ("arrival",)}]
    assert woke.index({"a": ("arrival",)}) in (4, 5)


def test_a_robot_with_nothing_to_sense_wakes_every_eighth_tick():
    world = bare("a")
    assert [tick for tick in range(1, 25) if world.step()] == [8, 16, 24]


def test_the_river_bars_the_way_except_at_a_crossing():
    crossing = [{"at": (40, 10), "radius": 5}]
    world = bare("a", river__path=[(40, 0), (40, 80)], river__crossings=crossing)
    walk(world, "a", (60, 40))
    assert world.senses["a"].read().blocked
    assert world.record()["robots"]["a"][0] < 40
    walk(world, "a", (30, 10))
    walk(world, "a", (60, 10))
    assert world.record()["robots"]["a"] == (60, 10)


@pytest.mark.parametrize(("patches", "seen"), [([], 1), ([{"at": (28, 40), "radius": 6}], 0)])
def test_trees_hinder_sight(patches, seen):
    world = bare("a", trees__patches=patches)
    drop(world, "nuts", (29.5, 40))
    run(world, LONGEST_SLEEP)
    assert len(world.senses["a"].read().things) == seen


def test_a_percept_holds_appearances_and_no_kinds():
    world = bare("a", "b")
    drop(world, "nuts", (24, 43))
    world.step()
    percept = lawful(world.senses["a"].read())
    assert percept.things == [(0b100010, 24, 43)]
    assert percept.robots == [(0b111000, *HOME)]


def test_a_crowded_percept_keeps_the_nearest():
    world = bare("a")
    for step in reversed(range(MOST_SEEN + 4)):
        drop(world, "nuts", (22 + step / 4, 40))
    world.step()
    assert [x for _, x, _ in world.senses["a"].read().things] == [
        22 + step / 4 for step in range(MOST_SEEN)
    ]


def test_a_lion_hurts_in_the_open_and_not_in_a_village():
    world = bare("a")
    drop(world, "lion", (28, 40))
    assert not named(run(world, 60), "hurt")
    hurt = named(walk(world, "a", (27, 44)) + run(world, 10), "hurt")
    assert hurt == [{"event": "hurt", "robot": "a", "thing": "lion", "amount": 0.8}]


def test_what_a_thing_does_follows_from_harm_and_food_alone():
    world = bare("a", things__lion__harm=0, things__lion__food=1)
    drop(world, "lion", (28, 40))
    events = walk(world, "a", (70, 40))
    assert named(events, "gathered")
    assert not named(events, "hurt")


def test_a_load_is_gathered_and_half_of_it_left_at_the_store():
    world = bare("a", body__appetite=0, body__bite=1000)
    drop(world, "nuts", (30, 40))
    assert len(named(walk(world, "a", (30, 40)), "gathered")) == 1
    assert world.record()["loads"] == [0.1]
    gave = named(walk(world, "a", HOME), "gave")
    assert gave == [{"event": "gave", "robot": "a", "village": "home", "amount": 0.05}]
    assert world.record()["loads"] == [0.05]


def test_a_word_is_logged_with_the_kinds_in_sight_and_heard_only_nearby():
    world = bare("a", "b", "c", things__boar__speed=0)
    walk(world, "c", (100, 40))
    for kind, x in ("boar", 28), ("nuts", 24), ("nuts", 29):
        drop(world, kind, (x, 40))
    world.step()
    world.act("a", HOME, 19)
    said = {"event": "said", "robot": "a", "word": 19, "saw": ["nuts", "boar"], "heard": ["b"]}
    assert run(world, 1) == [said]
    assert world.senses["b"].read().voices == [(19, *HOME)]
    assert run(world, 1) == []


@pytest.mark.parametrize(
    ("channel", "least", "most"), [("open", 1, 1), ("scrambled", 20, 32), ("muted", 0, 0)]
)
def test_channels(channel, least, most):
    world, heard = bare("a", "b", channel=channel), set()
    for _ in range(100):
        world.act("a", HOME, 7)
        assert run(world, 1)[0]["word"] == 7
        heard.update(word for word, _, _ in world.senses["b"].read().voices)
    assert least <= len(heard) <= most


@pytest.mark.parametrize("channel", ["no-alarms", "alarms-only"])
@pytest.mark.parametrize(
    ("in_sight", "alarm"),
    [([], True), (["lion"], True), (["nuts", "lion"], True), (["nuts"], False)],
)
def test_a_channel_can_hold_back_alarms_or_all_else(channel, in_sight, alarm):
    world = bare("a", "b", channel=channel, things__lion__speed=0)
    for kind in in_sight:
        drop(world, kind, (28, 40))
    world.step()
    world.act("a", HOME, 7)
    (said,) = run(world, 1)
    assert said["heard"] == (["b"] if alarm == (channel == "alarms-only") else [])


@pytest.mark.parametrize(
    ("settings", "share"),
    [({}, 0), ({"body.mishearing": 0.2}, 0.2), ({"channel": "scrambled"}, 0.5)],
)
def test_bits_are_flipped_for_each_hearer_and_the_log_says_what_each_got(settings, share):
    world, flips, alike = bare("a", "b", "c", **settings), 0, []
    for _ in range(300):
        world.act("a", HOME, 7)
        (said,) = run(world, 1)
        got = {name: world.senses[name].read().voices[0][0] for name in "bc"}
        assert said.get("misheard", {}) == {name: word for name, word in got.items() if word != 7}
        flips += sum((word ^ 7).bit_count() for word in got.values())
        alike.append(got["b"] == got["c"])
    assert flips / 3000 == pytest.approx(share, abs=0.03)
    assert all(alike) == (share == 0)


def test_without_shelter_a_village_gives_rest_but_lions_and_lightning_reach_it():
    world = bare("a", body__shelter=False, sky__lightning=0.2)
    drop(world, "lion", (28, 40))
    world.change({"change": "weather", "weather": "thunder", "ticks": 100})
    assert {e["thing"] for e in named(run(world, 60), "hurt")} == {"lion", "lightning"}
    assert world.senses["a"].read().fatigue == 0


def test_an_area_outside_the_field_is_refused_unless_the_first_release_stored_it():
    area = [[0, 0], [121, 80]]
    with pytest.raises(AtronError, match=r"things\.lion\.area reaches outside the field"):
        WorldScenario().changed({"things.lion.area": area})
    table = WorldScenario().model_dump(mode="json")
    table["things"]["lion"]["area"] = area
    world = World(WorldScenario.check(from_first_release(table)), 0)
    drop(world, "lion", HOME)
    assert World.load(world.save()).scenario.things["lion"].area == ((0, 0), (121, 80))


def test_a_repeated_area_gets_its_share_of_the_kind_in_each_place():
    world = bare(field__repeats=2, things__nuts__count=8, things__nuts__area=[(1, 1), (9, 9)])
    places = sorted((x // 10, y // 10) for _, x, y in world.record()["things"])
    assert places == sorted([(0, 0), (0, 4), (6, 0), (6, 4)] * 2)


def test_thunder_strikes_only_in_the_open():
    world = bare("in", "out", sky__lightning=0.2)
    walk(world, "out", (40, 40))
    world.change({"change": "weather", "weather": "thunder", "ticks": 100})
    assert {(e["robot"], e["thing"]) for e in named(run(world, 100), "hurt")} == {
        ("out", "lightning")
    }


def test_the_sky_shows_every_weather_and_both_halves_of_the_day():
    world, skies = World(WorldScenario(), 0), set()
    for _ in range(20_000):
        world.step()
        skies.add((world.record()["weather"], world.record()["night"]))
    assert len(skies) == 6


def test_an_absent_body_stands_still_and_returns():
    world = bare("a")
    world.act("a", (90, 40), 3)
    world.leave("a")
    assert run(world, 20) == [{"event": "absent", "robot": "a"}]
    assert world.record()["robots"] == {"a": HOME}
    world.join("a")
    assert run(world, 1) == [{"event": "returned", "robot": "a"}]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"change": "drop", "thing": "dragon", "at": (1, 1)}, "no kind 'dragon'"),
        ({"change": "drop", "thing": "lion", "at": (500, 1)}, "outside the field"),
        ({"change": "set", "values": {"chanel": "muted"}}, "did you mean 'channel'"),
        ({"change": "weather", "weather": "snow"}, "snow"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(request_, cause):
    world = bare("a")
    before = world.save()
    with pytest.raises(AtronError, match=cause):
        world.change(request_)
    assert world.save() == before


def test_a_word_names_the_right_kinds_when_the_kinds_change_under_it():
    world = bare("a")
    drop(world, "nuts", (24, 40))
    world.step()
    world.act("a", HOME, 1)
    kinds = world.scenario.model_dump(mode="json")["things"]
    world.change({"change": "set", "values": {"things": dict(reversed(kinds.items()))}})
    assert named(run(world, 1), "said")[0]["saw"] == ["nuts"]


places = st.tuples(*[st.floats(-1e6, 1e6) | st.floats(0, 120)] * 2)
acts = st.lists(st.tuples(places, st.none() | st.integers(0, 31)), min_size=3, max_size=3)


@given(seed=st.integers(0, 2**32), rounds=st.lists(acts, min_size=1, max_size=5))
def test_any_acts_keep_the_laws_in_any_order_and_across_a_save(seed, rounds):
    world, names = World(WorldScenario(), seed), ["a", "b", "c"]
    for name in names:
        world.join(name)
    world.step()
    woken = dict.fromkeys(names, 1)
    for round_ in rounds:
        twin = World.load(msgpack.unpackb(msgpack.packb(world.save())))
        for one, order in (world, 1), (twin, -1):
            for name, act in list(zip(names, round_, strict=True))[::order]:
                one.act(name, *act)
        for _ in range(30):
            before = world.record()["robots"]
            for name in world.step():
                lawful(world.senses[name].read())
                woken[name] = world.tick
            twin.step()
            assert world.record() == twin.record()
            for name, (x, y) in world.record()["robots"].items():
                assert math.dist((x, y), before[name]) <= 1.02
                assert 0 <= x <= 120
                assert 0 <= y <= 80
                assert world.tick - woken[name] < LONGEST_SLEEP


@pytest.mark.parametrize("reaction", [0, 1, 3])
def test_an_act_takes_effect_after_the_reaction_whenever_it_is_given(reaction):
    lives = []
    for late in 0, reaction:
        world, records = bare("a", body__reaction=reaction), []
        assert (world.unanswered, world.due("a")) == (["a"], 2 + reaction)
        for waited in range(reaction + 2):
            if waited == late:
                world.act("a", (90, 40), 7)
            world.step()
            records.append(world.record())
        lives.append((records, world.save()))
    assert lives[0] == lives[1]
    assert [record["robots"]["a"][0] for record in records] == [20] * reaction + [21, 22]
    assert [record["tick"] for record in records if record["events"]] == [2 + reaction]


def test_a_robot_misses_no_voice_or_touch_while_its_act_is_under_way():
    world = bare("a", "b", body__reaction=3, body__bite=2)
    world.act("a", HOME, 7)
    world.step()
    world.join("b")  # It wakes out of step with a.
    assert list(world.step()) == ["b"]
    in_flight = world.senses["b"].read()
    drop(world, "nuts", HOME)
    for _ in range(3):
        assert "b" not in world.step()
        assert world.senses["b"].read() == in_flight
    assert set(world.step()["b"]) == {"sight", "voice", "touch"}
    percept = lawful(world.senses["b"].read())
    assert (percept.voices, percept.food) == ([(7, *HOME)], 0.8)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"body.sight": 3, "body.hearing": 9, "body.reach": 6, "habits.notice": 30},
        {"field.width": 4000, "body.sight": 200, "body.mishearing": 0.1},
    ],
)
def test_the_spatial_index_finds_what_going_through_everything_finds(settings):
    crowded = WorldScenario().changed({"things.nuts.count": 60, "things.lion.count": 20} | settings)
    indexed, plain, random = World(crowded, 1), World(crowded, 1), np.random.default_rng(0)
    for world in indexed, plain:
        for number in range(60):
            world.join(f"r{number}")
        world.begin_tick()
    assert (indexed.arrays.laws["meshes"]["columns"][0, :2] > 3).all()
    plain.arrays.laws["meshes"] = 0, 1, 1
    for _ in range(150):
        woke = indexed.step()
        assert woke == plain.step()
        assert indexed.record() == plain.record()
        for name in woke:
            assert indexed.senses[name].read() == plain.senses[name].read()
            act = tuple(20.0 * random.integers(0, 6, 2)), 1 if random.random() < 0.3 else None
            indexed.act(name, *act)
            plain.act(name, *act)


def test_a_world_saved_by_the_first_release_goes_on_as_it_did_there():
    """It was saved with a word still to be said, food just felt, and a robot absent."""
    stored = msgpack.unpackb((Path(__file__).parents[1] / "stored/world-1.msgpack").read_bytes())
    world = World.load(stored["saved"])
    for expected in stored["after"]:
        percepts = {name: world.senses[name].fields() for name in world.step()}
        assert msgpack.unpackb(msgpack.packb([world.record(), percepts])) == expected
