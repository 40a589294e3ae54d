import copy
import io
import os
import pickle
import threading
from pathlib import Path

import msgpack
import numpy as np
import pytest
from PIL import Image

import atron
from atron.base.errors import AtronError
from atron.monitor.measures.summary import Measures
from atron.protocol import events
from atron.protocol.senses import Act
from atron.robot.mind import Mind
from atron.runner.society import Society

SCHEDULE = [
    {"tick": 50, "change": "removal", "robot": "r1"},
    {"tick": 90, "change": "return", "robot": "r1", "from_tick": 20, "drift": 0.1},
    {"tick": 91, "change": "return", "robot": "r2"},
    {"tick": 100, "change": "birth", "robot": "ada"},
    {"tick": 200, "change": "drop", "thing": "lion", "at": [40, 40]},
    {"tick": 300, "change": "weather", "weather": "thunder"},
    {"tick": 400, "change": "set", "values": {"things.bear.count": 0, "body.reaction": 2}},
]
TICKS = 3000


class Counter:
    """A user's mind that holds something which cannot be pickled."""

    def __init__(self, seed):
        self.count, self.lock = seed % 7, threading.Lock()

    def step(self, percept):
        self.count += 1
        return Act((self.count % 100, 40), self.count % 32 if self.count % 9 == 0 else None)

    def save(self):
        return b"%d" % self.count

    def load(self, saved):
        self.count = int(saved)


class Diarist(Counter):
    """It keeps its count in a file."""

    def step(self, percept):
        with Path(os.environ["ATRON_HOME"], "steps").open("a") as file:
            file.write(".")
            self.count = file.tell()
        return super().step(percept)


class InPython(Mind):
    """The built-in mind, stepped through percepts as in a process of its own."""


CASES = {
    "plain": {},
    "scheduled": {"schedule": SCHEDULE},
    "mixed": {"schedule": SCHEDULE, "minds": {"r3": f"{__name__}:Counter"}, "body.reaction": 1},
}


@pytest.fixture(scope="module", params=CASES.values(), ids=CASES)
def stepped(request):
    society = atron.society(seed=3, settings=request.param)
    return request.param, society, list(society.run(TICKS))


def test_skipping_ends_in_the_same_state_and_measures_as_stepping(stepped):
    settings, society, records = stepped
    skipped = atron.society(seed=3, settings=settings).skip(TICKS)
    measures = Measures(society.header())
    for record in records:
        measures.add(record)
    assert skipped.save() == society.save()
    assert skipped.summary() == society.summary() == measures.summary()
    assert skipped.world.record() == records[-1]


def test_stretches_hold_what_the_records_hold(stepped):
    settings, _, records = stepped
    stretches = list(atron.society(seed=3, settings=settings).stretches(TICKS, track=True))
    assert len(stretches) < 40
    for stretch in stretches:
        own, rows = records[stretch.first - 1 : stretch.last], stretch.events
        assert stretch.positions.tolist() == [[*map(list, r["robots"].values())] for r in own]
        assert stretch.things.tolist() == [[[x, y] for _, x, y in r["things"]] for r in own]
        said = [
            (r["tick"], e["robot"], e["word"], e["saw"][0] if len(e["saw"]) == 1 else None)
            for r in own
            for e in r["events"]
            if e["event"] == "said"
        ]
        topics = [*stretch.kinds, None]
        assert said == [
            (row["tick"], stretch.robots[row["robot"]], row["detail"], topics[row["topic"]])
            for row in rows[rows["what"] == events.SAID]
        ]
        assert stretch.opening == [
            e for r in own for e in r["events"] if e["event"] not in events.NAMES.values()
        ]
    assert sum(stretch.last - stretch.first + 1 for stretch in stretches) == TICKS


@pytest.mark.parametrize("at", [0, 60, 403])
def test_a_copy_a_pickle_and_a_save_go_on_exactly_alike(stepped, at):
    settings, _, records = stepped
    society = atron.society(seed=3, settings=settings).skip(at)
    saved = msgpack.unpackb(msgpack.packb(society.save()))
    twins = society.copy(), copy.deepcopy(society), pickle.loads(pickle.dumps(society))
    for twin in society, *twins, Society.load(society.scenario, 3, saved):
        assert list(twin.run(300)) == records[at : at + 300]
    assert all(twin.summary() == society.summary() for twin in twins)


@pytest.mark.parametrize("reaction", [0, 1])
def test_the_compiled_loop_does_what_minds_stepped_from_python_do(reaction):
    settings = {"body.reaction": reaction}
    slow = atron.society(settings=settings | {"minds": {"*": f"{__name__}:InPython"}})
    saved, expected = slow.skip(600).save(), atron.society(settings=settings).skip(600).save()
    assert (saved["world"], saved["minds"]) == (expected["world"], expected["minds"])


def test_each_users_mind_has_a_home_and_an_age_and_a_copy_has_its_own():
    society = atron.society(settings={"robots": 2, "minds": {"*": f"{__name__}:Diarist"}})
    woke = [record["tick"] for record in society.run(40) if "r1" in record["woke"]]
    assert (society.minds["r1"].count, society.age_of("r1")) == (len(woke) + 1, woke[-1])
    twin = society.copy()
    assert list(society.run(40)) == list(twin.run(40))
    assert "ATRON_HOME" not in os.environ


def test_a_copy_takes_other_settings_and_leaves_the_original_alone():
    society = atron.society(seed=1).skip(500)
    society.minds["r1"].freeze_dispositions([1] * 5)
    before = society.save()
    twin = society.copy({"channel": "muted", "mind.learning": False}).skip(500)
    assert society.save() == before
    assert twin.world.scenario.channel == "muted"
    assert np.array_equal(twin.minds["r2"].state["weights"], society.minds["r2"].state["weights"])
    assert [twin.minds[name].settings.dispositions for name in ("r1", "r2")] == [False, True]
    assert society.copy({"mind.speech": "hebb"}).minds["r2"].settings.speech == "hebb"
    with pytest.raises(AtronError, match="cannot change robots"):
        society.copy({"robots": 3})


def test_a_mind_that_is_replaced_or_changed_between_ticks_is_the_one_that_runs():
    society = atron.society().skip(200)
    old, society.minds["r1"] = society.minds["r1"], Mind(5)
    society.minds["r2"].freeze_dispositions([1] * 5)
    age = old.age
    society.skip(2000)
    assert old.age == age
    assert society.minds["r1"].age > 1900
    assert not society.minds["r2"].state["dispositions"].any()


def test_interventions_do_what_the_schedule_does():
    entries = [entry for entry in SCHEDULE if "from_tick" not in entry]
    society = atron.society()
    for entry in entries:
        society.skip(entry["tick"] - 1 - society.tick)
        society.intervene(**{key: value for key, value in entry.items() if key != "tick"})
    scheduled = atron.society(settings={"schedule": entries}).skip(500)
    assert society.skip(500 - society.tick).save() == scheduled.save()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.intervene("birth", robot="r1"), "already been born"),
        (lambda s: s.intervene("removal", robot="nobody"), "not been born"),
        (lambda s: s.intervene("birth", robot="a/b"), "no name for a robot"),
        (lambda s: s.intervene("flood"), "flood"),
        (lambda s: s.run(-1), "whole number"),
        (lambda s: s.skip(1.5), "whole number"),
        (lambda s: atron.society(seed=None), "seed must be a whole number"),
        (lambda s: atron.society(settings={"robots": 10_001}), "10000"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(AtronError, match=cause):
        call(atron.society())


def test_it_draws_itself_with_each_robot_in_its_place():
    society = atron.society().skip(300)
    image = Image.open(io.BytesIO(society._repr_png_()))
    assert image.size == (720, 480)
    for x, y in society.world.record()["robots"].values():
        red, green, blue = image.getpixel((int(6 * x), int(6 * y)))
        assert blue > 2 * max(red, green)
