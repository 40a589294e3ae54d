import json
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import Field
from societies import complaint

from atron.base.errors import AtronError
from atron.base.settings import Settings
from atron.robot.mind.rules import ValuationRule
from atron.runner.society import Society
from atron.scenario import Scenario, built_in, load_scenario, parse_settings
from atron.scenario.loading import _dotted
from atron.scenario.template import _key, _value, schema, template

STORED = Path(__file__).parents[1] / "stored/scenario-v1.toml"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenario") / "own.toml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_scenario(path)

    return read


def happenings(records):
    kinds = ("joined", "removed", "returned", "changed")
    events = [(record["tick"], event) for record in records for event in record["events"]]
    return [
        (t, e["event"], e.get("robot") or e["change"]) for t, e in events if e["event"] in kinds
    ]


def test_the_stored_scenario_opens_and_its_schedule_happens_repeatably():
    scenario = load_scenario(STORED)
    assert (scenario.field.width, scenario.things["wolf"].count) == (300, 8)
    society = Society(scenario, 0)
    records = list(society.run(40))
    assert happenings(records)[3:] == [
        (5, "joined", "ada"),
        (10, "removed", "r1"),
        (15, "joined", "r1"),
        (20, "changed", "drop"),
        (25, "changed", "weather"),
        (30, "changed", "set"),
    ]
    assert records == list(Society(scenario, 0).run(40))
    body = society.world.scenario.body
    assert (body.sight, body.hearing) == (5, 25)  # `body.sight = 5` is no new table `body`.


def test_the_built_in_scenarios_show_what_they_say():
    assert {"default", "two-robots", "two-villages", "newcomer", "storm-season"} <= set(built_in())
    pair = list(Society(load_scenario("two-robots"), 0).run(1000))
    speakers = {e["robot"] for record in pair for e in record["events"] if e["event"] == "said"}
    assert speakers == {"r1", "r2"}
    late = Society(load_scenario("newcomer", {"robots": 0}), 0).run(10_000)
    assert happenings(late) == [(10_000, "joined", "newcomer")]
    season = Society(load_scenario("storm-season", {"robots": 0}), 0).run(12_000)
    stormy = [record["tick"] for record in season if record["weather"] != "clear"]
    assert (stormy[0], stormy[-1] < 10_000, len(stormy) > 3000) == (5000, True, True)


@given(st.integers(1, 5), st.integers(1, 12), st.integers(0, 9))
def test_generations_keep_the_population_and_each_newborn_lives_one_lifetime(
    robots, lifetime, start
):
    generations = {"lifetime": lifetime, "start": start, "until": 30}
    scenario = load_scenario(None, {"robots": robots, "generations": generations})
    records = list(Society(scenario, 0).run(45))
    assert {len(record["robots"]) for record in records} == {robots}
    lived = Counter(robot for record in records for robot in record["robots"])
    dead = lived.keys() - records[-1]["robots"].keys()
    assert {lived[robot] for robot in dead - set(scenario.founders)} <= {lifetime}
    assert lived[f"r{robots}"] == start + lifetime
    last = max(tick for tick, _, _ in happenings(records))
    assert 30 - lifetime / robots - 1 < last <= 30


def test_an_area_is_repeated_in_every_tile():
    (record,) = Society(load_scenario("two-villages", {"tiles": 3}), 0).run(1)
    field = load_scenario("two-villages").field
    tiles = Counter((x // field.width, y // field.height) for _, x, y in record["things"])
    assert len(tiles) == 9
    assert max(tiles.values()) < 2 * len(record["things"]) / 9


@pytest.mark.parametrize("source", [*built_in(), STORED])
def test_a_written_scenario_means_the_same_and_fits_the_schema(read, source):
    text = template(load_scenario(source))
    assert read(text) == load_scenario(source)
    for written in text, built_in().get(source, STORED).read_text():
        jsonschema.validate(tomllib.loads(written), schema())


def test_a_file_written_by_the_first_release_keeps_every_value():
    written = STORED.with_name("scenario-1-written.toml")
    table, now = tomllib.loads(written.read_text()), load_scenario(written).model_dump(mode="json")
    old = dict(_dotted({key: table[key] for key in table.keys() - {"format", "tiles"}}))
    new = dict(_dotted(now))
    assert {key: new[key] for key in old if old[key] != {}} == {
        key: value for key, value in old.items() if value != {}
    }
    assert (len(old) > 150, new["mind.speech"], new["mind.growth"]) == (True, "contrast", "sum")


class Tuned(Settings):
    daring: float = Field(0.5, le=1)
    """How bold."""


RULE = ValuationRule(appraise=lambda mind, settings, entry, feeling: feeling, settings=Tuned)


def test_a_rules_settings_are_in_the_written_scenario_and_its_schema(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "own_rules", SimpleNamespace(rule=RULE))
    own = {"mind.valuation": "own_rules:rule", "mind.daring": 0.25, "mind.own.pace": [1, "a"]}
    scenario = load_scenario(None, own | {"minds.*": "a:B"})
    text = template(scenario)
    assert "# How bold.\ndaring = 0.25" in text
    assert read(text) == scenario
    jsonschema.validate(tomllib.loads(text), schema(scenario))
    for mind, rules in ({"daring": 2}, scenario), ({"daring": 1}, None):
        with pytest.raises(jsonschema.ValidationError, match="daring"):
            jsonschema.validate({"mind": mind}, schema(rules))


def test_the_examples_in_a_written_scenario_work(read):
    head, mark, examples = template(Scenario()).partition("# Example")
    lines = [re.sub(r"^# (?=\[\[|\w+ = )", "", line) for line in (mark + examples).splitlines()]
    assert len({entry.change for entry in read(head + "\n".join(lines)).schedule}) == 6


@pytest.mark.parametrize("table", [{"robot": 3}, {"body": {"hearing": -1}}, {"channel": "loud"}])
def test_the_schema_finds_mistakes(table):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(table, schema())


def test_the_command_lists_writes_and_checks(tmp_path, atron_command):
    assert "storm-season" in atron_command("scenario").stdout
    file = tmp_path / "own.toml"
    assert atron_command("scenario", "new", file, "--from", "two-robots").returncode == 0
    assert "# How far a voice carries" in file.read_text()
    assert "File exists" in complaint(atron_command("scenario", "new", file))
    assert json.loads(atron_command("scenario", "check", file, "--json").stdout)["robots"] == 2


def test_an_area_that_the_first_release_took_still_opens(read):
    old = read('format = 1\n[things.x]\nattributes = "A"\narea = [[0, 0], [500, 9]]')
    assert old.things["x"].area == ((0, 0), (500, 9))


def test_a_file_saved_on_windows_means_the_same(read):
    saved = b"\xef\xbb\xbf" + STORED.read_bytes().replace(b"\n", b"\r\n")
    assert read(saved) == load_scenario(STORED)


def entries(count, rest):
    return "".join(f"[[schedule]]\ntick = 5\n{rest}\n" for _ in range(count))


HUGE = "[field]\nwidth = 4000\nheight = 4000\n"
MISTAKES = {
    'base = "default"': "[things.lion]\ncount = 9",
    "villages.east has no `at`": "[villages.east]\nradius = 9",
    "minds.r9: no founder": '[minds]\nr9 = "a:B"',
    "did you mean 'robots'": "Robots = 3",
    "newer Atron": "format = 3\nnovelty = 1",
    "base must be one of": 'base = "../own"',
    "UTF-8": "robots = 3".encode("utf-16"),
    "at most 20,000 robots": "[generations]\nlifetime = 1\nuntil = 1_000_000_000",
    "generations: a lifetime needs `until`": "[generations]\nlifetime = 100",
    "things: Input should be": "format = 1\nthings = 3",
    "area reaches outside": '[things.x]\nattributes = "A"\narea = [[0, 0], [500, 9]]',
    "robots cannot be or hold true": "robots = true",
    "body: sight cannot be or hold true": "[body]\nsight = false",
    "river: path cannot be or hold true": "[river]\npath = [[1, 1], [true, 9]]",
    "is empty": "\r\n",
    "line 2.*'channel = open'": "robots = 3\nchannel = open",
    "tiles: Input should be": "tiles = 2.5",
    "over 5,000 across": "tiles = 2\n" + HUGE,
    "tiles have over": f"tiles = 20\n[river]\npath = {[[1, 1]] * 100}",
    "at most 20,000 patches": f"[river]\nbranches = {[[[1, 1]] * 1000] * 21}",
    "squares in one tick": HUGE + "[trees]\npatches = [" + "{at=[9,9],radius=4000}," * 20 + "]",
    "tick 5: the field with": HUGE + entries(20, 'change = "drop"\nthing = "lion"\nat = [1, 1]'),
    "drops and sets": entries(13_000, 'change = "set"\nvalues = {}'),
    "tick 5: r9 is not there": entries(1, 'change = "removal"\nrobot = "r9"'),
    "at most 32 parts": "a." * 1_000_000 + "a = 1",
    "nested too deeply": "a = " + "[" * 5000,
    "at most 5,000,000 characters": "#" * 5_000_001,
}


@pytest.mark.parametrize("told", MISTAKES)
def test_a_mistake_is_named(read, told):
    with pytest.raises(AtronError, match=rf"own\.toml: .*{told}"):
        read(MISTAKES[told])


def dotted(value, prefix):
    items = value.items() if isinstance(value, dict) else ()
    for key, item in enumerate(value) if isinstance(value, list) else items:
        yield f"{prefix}{key}"
        yield from dotted(item, f"{prefix}{key}.")


KEYS = [*dotted(load_scenario(STORED, {"tiles": 1}).model_dump(mode="json"), ""), "tiles", "base"]
WORDS = st.sampled_from(sorted({part for key in KEYS for part in key.split(".")})) | st.text()
NUMBERS = st.sampled_from([0, 1, 2, 0.5, 10, 300, 1e-300]) | st.integers() | st.floats()
VALUES = st.recursive(
    NUMBERS | st.booleans() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


def runs_or_is_refused(load):
    try:
        records = list(Society(load(), 0).run(32))
    except AtronError as error:
        told = str(error)
    else:
        told = json.dumps(records, allow_nan=False)
    assert told


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(KEYS), NUMBERS | VALUES, max_size=2))
def test_any_settings_give_a_society_that_runs_or_our_own_error(values):
    runs_or_is_refused(lambda: load_scenario(STORED, {"tiles": 1} | values))


@given(st.dictionaries(WORDS, VALUES, max_size=3))
def test_any_table_gives_a_society_that_runs_or_our_own_error(read, table):
    text = "\n".join(f"{_key(key)} = {_value(value)}" for key, value in table.items())
    runs_or_is_refused(lambda: read(text.replace("NaN", "nan").replace("Infinity", "inf")))


@given(st.integers(0, STORED.stat().st_size), st.integers(0, 30), st.binary(max_size=4))
def test_any_damage_gives_a_society_that_runs_or_our_own_error(read, start, length, stuffing):
    whole = STORED.read_bytes()
    runs_or_is_refused(lambda: read(whole[:start] + stuffing + whole[start + length :]))


@given(st.text(), st.text())
def test_any_typed_setting_gives_a_society_that_runs_or_our_own_error(key, value):
    runs_or_is_refused(lambda: load_scenario(None, parse_settings([f"{key}={value}"])))


@given(st.text(min_size=1, max_size=64))
def test_any_name_survives_being_written(read, name):
    scenario = Scenario.check({"things": {name: {"attributes": "A"}}})
    assert read(template(scenario)) == scenario
