"""The experiments' measures, against the log and on scenes whose answer is known."""

import numpy as np
import pytest

import atron
from atron.lab.experiments import Case, Observation, observe
from atron.lab.experiments.behaviour.purpose import TRIP, pace, trips
from atron.lab.experiments.behaviour.shelter import homing
from atron.lab.experiments.speech import pronunciation, relay, villages
from atron.lab.experiments.speech.listening import groups
from atron.lab.experiments.speech.words import language
from atron.protocol.events import EVENT, GATHERED, GAVE, HEARD, SAID, SAW
from atron.scenario import load_scenario

LION, NUTS = 1, 4


def scene(rows=(), robots=(), things=(), ticks=100, count=3, world=None):
    """Rows are (tick, what, robot, detail), and a word's has its topic too."""
    events = np.zeros(len(rows), EVENT)
    for event, (tick, what, robot, detail, *topic) in zip(events, rows, strict=True):
        event["tick"], event["what"], event["robot"], event["detail"] = tick, what, robot, detail
        event["topic"] = topic[0] if topic else -1
    names = [f"r{n + 1}" for n in range(count)]
    world = world or load_scenario()
    return Observation(world, names, 0, ticks, events, np.array(robots), np.array(things))


def naming(tick, robot, kind, word):
    return [(tick, SAID, robot, word, kind), (tick, SAW, robot, kind)]


def test_an_observation_holds_what_the_records_do():
    society = atron.society(seed=3).skip(300)
    records, seen = list(society.copy().run(1500)), observe(society, 1500, track=True)
    events = [(record["tick"], event) for record in records for event in record["events"]]
    said = [(tick, event) for tick, event in events if event["event"] == "said"]
    assert seen.namings == [
        (tick, e["robot"], e["saw"][0], e["word"]) for tick, e in said if len(e["saw"]) == 1
    ]
    harmful = {"lion", "bear", "avalanche"}
    assert seen.said["danger"].tolist() == [bool(harmful & set(e["saw"])) for _, e in said]
    assert len(seen.heard) == sum(len(event["heard"]) for _, event in said) > 0
    for name in "hurt", "gathered", "gave":
        assert getattr(seen, name)["tick"].tolist() == [t for t, e in events if e["event"] == name]
    assert seen.robots[:, 2].tolist() == [complex(*record["robots"]["r3"]) for record in records]


def test_a_lifes_language_is_that_of_its_summary():
    summary, spoken = (
        atron.society(seed=5).skip(6000).summary(),
        language(Case(None, 5, 6000).life()),
    )
    assert spoken.agreement == summary["agreement"]
    assert spoken.score == pytest.approx(summary["lexicon_score"])
    assert spoken.common == summary["common_words"]


def test_a_schedule_is_refused_since_it_would_renumber_the_robots():
    society = atron.society(
        settings={"schedule": [{"tick": 9, "change": "removal", "robot": "r1"}]}
    )
    with pytest.raises(atron.AtronError, match="schedule"):
        observe(society, 20)


def test_flickering_lowers_the_mean_change_but_not_the_first():
    words = [0b00000, 0b01111, 0b01110, 0b01111, 0b01110]
    rows = [row for tick, word in enumerate(words, 1) for row in naming(tick, 0, LION, word)]
    found = pronunciation.distances(scene(rows))
    assert (found[pronunciation.CHANGE], found[pronunciation.EACH_ONCE]) == (7 / 4, 4)


def test_a_chain_of_cries_is_followed_to_its_first_speaker():
    rows = [*naming(1, 0, LION, 6), (1, HEARD, 1, 0), (3, SAID, 1, 6), (3, HEARD, 2, 1)]
    rows += [(5, SAID, 2, 7), (90, SAID, 2, 7)]
    found = relay.chains(scene(rows, robots=[[0, 10, 30]] * 100))
    assert found == {
        relay.OFTEN: 300,
        relay.PROMPTED: 2 / 3,
        relay.OF_HARM: 1,
        relay.SAME: 0.5,
        relay.BITS: 1,
        relay.LINKS: 1.5,
        relay.REACH: 20,
        relay.BEYOND: 1,
    }


@pytest.mark.parametrize(("step", "way", "sideways"), [(-1, 10, 10), (-1j, 0, 0), (1, -10, -10)])
def test_way_toward_a_village_when_a_thing_comes_from_the_side(step, way, sideways):
    start = 52 + 40j  # due east of the western village
    robots = [[start + step * max(tick - 1, 0)] for tick in range(12)]
    things = [[1000] * 13] + [[start + 5j] + [1000] * 12] * 11
    assert homing(scene(robots=robots, things=things, count=1)) == pytest.approx((way, sideways))


def test_a_trip_that_never_ends_counts_its_time():
    rows = [(10, GATHERED, 0, NUTS), (15, GATHERED, 0, NUTS), (30, GAVE, 0, 0), (35, GAVE, 0, 0)]
    rows += [(40, GATHERED, 1, NUTS)]
    made = trips(scene(rows))
    assert [own.tolist() for own in made] == [[[10, 30, 1]], [[40, 100, 0]], []]
    assert pace(np.concatenate(made)) == {TRIP: 80}


@pytest.mark.parametrize(("east", "outcome"), [(10, "stay"), (0, "merge")])
def test_dialects_are_told_from_one_language(east, outcome):
    def speaking(shift):
        words = [
            (robot, kind, kind + shift * (robot > 1)) for robot in range(4) for kind in range(6)
        ]
        rows = [row for _ in range(2) for said in words for row in naming(99, *said)]
        return scene(rows, robots=[[30, 30, 90, 90]] * 100, count=4)

    found = villages.dialects(speaking(10), speaking(east))
    assert [name for name in ("stay", "mix", "merge") if found[name]] == [outcome]
    assert (found[villages.DIALECT], found[villages.CONTACT]) == (outcome == "stay", 0)


def test_words_are_grouped_by_what_they_lie_near():
    food, by_food, far, by_harm, harm = groups({0b00000}, {0b00011})
    assert (food, harm, sorted(by_food), sorted(by_harm)) == ([0], [3], [4, 8, 16], [7, 11, 19])
    assert len(far) == 32 - 10  # Two more words lie next to both.
