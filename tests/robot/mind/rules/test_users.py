"""Rules as a user writes them: in a file of their own in the working directory."""

import itertools
import json
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from percepts import ONE, born, sense
from societies import complaint, json_of

import atron
from atron.base.errors import AtronError
from atron.robot.mind import Mind
from atron.robot.mind.rules import users
from atron.robot.portrait import portrait
from atron.robot.snapshot import Snapshot
from atron.scenario import load_scenario, template

PAGE = (Path(__file__).parents[4] / "docs/rules.md").read_text()
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
HEAD = """
import math
from typing import Annotated
import numpy as np
from pydantic import Field, field_validator
from atron.robot.mind.rules import *
"""
# `hebb`, `source`, `mean` and `sum`, written again.
COPIES = """
@compiled
def say(mind, settings, entry):
    word = 0
    for bit in range(WORD_BITS):
        level = 0.0
        for cell in range(CELLS):
            level += mind.voice[bit, cell] * mind.cores[entry, cell]
        word += (level > 0) * 2**bit
    return word

@compiled
def hear(mind, settings, word):
    for cell in range(CELLS):
        level = 0.0
        for bit in range(WORD_BITS):
            level += mind.voice[bit, cell] * (1 if word >> bit & 1 else -1)
        mind.heard[cell] = 1 if level > 0 else -1
    return OWN_CORE

@compiled
def learn(mind, settings, entry, word, likely):
    for bit in range(WORD_BITS):
        rate = settings.word_rate * likely * (1 if word >> bit & 1 else -1)
        for cell in range(CELLS):
            mind.voice[bit, cell] *= 1 - settings.word_forgetting * likely
            mind.voice[bit, cell] += rate * mind.cores[entry, cell]

@compiled
def said(mind, settings, entry, word):
    for _ in range(settings.stride):
        mind.uttered += 1

@compiled
def deepen(mind, settings, seen, heard):
    afraid = mind.mode == 1 or mind.mode == 2
    rate = settings.frightened_rate if afraid else settings.calm_rate
    kept = 1 - (settings.frightened_forgetting if afraid else settings.forgetting)
    x, z, w, depth = mind.spare[0], mind.heard, mind.weights, 0.0
    for i in range(CELLS):
        x[i] = 1 if mind.activation[i] > 0 else -1
    for i in range(CELLS):
        for j in range(CELLS):
            social = settings.social_rate * heard / 2 * (x[i] * z[j] + z[i] * x[j])
            w[i, j] = w[i, j] * kept + (rate * seen * x[i] * x[j] + social) / CELLS
            depth += x[i] * w[i, j] * x[j] / CELLS
    for i in range(CELLS if depth > 1 else 0):
        for j in range(CELLS):
            w[i, j] *= 1 - (1 - 1 / depth)

@compiled
def appraise(mind, settings, entry, feeling):
    rate = max(1 / mind.touches[entry], settings.appraisal)
    return mind.worth[entry] + rate * (feeling - mind.worth[entry])

@compiled
def grow(mind, settings, weight, step):
    return weight + settings.relapse * (1 - weight) + settings.sum_rate * step

class Stride(Settings):
    stride: int = 2

class Count:
    uttered: int

speech = SpeechRule(say=say, hear=hear, learn=learn, said=said, settings=Stride, state=Count)
valleys, valuation = ValleyRule(deepen=deepen), ValuationRule(appraise=appraise)
growth = GrowthRule(grow=grow)
"""
_numbers = itertools.count()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a module and gives its name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def module(source, compiled=False):
        name = f"my_rules_{next(_numbers)}"
        source = source if compiled else source.replace("@compiled\n", "")
        (tmp_path / f"{name}.py").write_text(HEAD + source)
        return name

    return module


def society(**mind):
    return atron.society(settings={"robots": 3, "mind": mind})


both_ways = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])


@both_ways
def test_copies_of_stock_rules_give_the_same_lives(write, compiled):
    stock = {"speech": "hebb", "valleys": "source", "valuation": "mean", "growth": "sum"}
    module = write(COPIES, compiled)
    ours = society(**stock).skip(2500)
    theirs = society(**{key: f"{module}:{key}" for key in stock}).skip(2500)
    for name in "voice", "weights", "worth", "dispositions", "x":
        stocks, own = ([m.state[name] for m in s.minds.values()] for s in (ours, theirs))
        assert np.any(own)
        assert np.array_equal(own, stocks)
    uttered = theirs.minds["r1"].state["uttered"]
    assert uttered > 0 == uttered % 2


def test_the_pages_example_gives_a_language_and_plain_python_gives_the_same(write):
    fast, plain = (society(speech=f"{write(EXAMPLE, way)}:tally") for way in (True, False))
    assert [*fast.run(300)] == [*plain.run(300)]
    minds = [*fast.skip(20_000).minds.values()]
    assert len({mind.word_for("BF") for mind in minds}) == 1


def test_the_page_gives_the_shape_of_each_field():
    rows = re.findall(r"^\| `(\w+)` \|([\d ×]*)\| ", PAGE, re.MULTILINE)
    rows = [(name, shape) for name, shape in rows if not name.endswith("Rule")]
    assert len(rows) > 20
    for name, shape in rows:
        assert born().state[name].shape == tuple(map(int, re.findall(r"\d+", shape)))


def test_a_society_with_a_rule_is_copied_pickled_and_changed(write):
    first = society(speech=f"{write(EXAMPLE)}:tally").skip(300)
    twins = [first.copy(), pickle.loads(pickle.dumps(first))]
    faded, stock = first.copy({"mind.fading": 0.9}), first.copy({"mind.speech": "matrix"})
    saved = [each.skip(3000).minds["r1"].save() for each in (first, *twins)]
    assert saved[0] == saved[1] == saved[2]
    assert (faded.skip(3000).minds["r1"].state["tally"] != first.minds["r1"].state["tally"]).any()
    assert stock.skip(300).minds["r1"].settings.speech == "matrix"


def test_settings_and_state_reach_inspect_and_the_schema(write, atron_command):
    rule = f"{write(EXAMPLE)}:tally"
    mind = society(speech=rule).skip(500).minds["r1"]
    Snapshot(name="r1", saved=mind.save()).write(Path("r1.atron"))
    schema = template.schema(load_scenario(None, {"mind.speech": rule}))
    fading = schema["$defs"]["MindSettings"]["properties"]["fading"]
    assert (fading["default"], fading["description"][:9]) == (0.05, "The share")

    Path(f"{rule.partition(':')[0]}.py").write_text("raise SystemExit('imported')")
    view = json_of(atron_command("inspect", "r1.atron", "--json"))
    assert view["settings"]["fading"] == 0.05  # A default too is stored, since it may change.
    assert view["own"] == {"tally": mind.state["tally"].tolist()}
    assert [*view["words"].values()] == mind.words() != []


def test_a_rules_setting_is_varied(write):
    rule = {"mind.speech": f"{write(EXAMPLE)}:tally", "robots": 4}
    vary = {"mind.fading": [0.0, 1.0]}
    rows = atron.sweep(settings=rule, vary=vary, seeds=[0], ticks=1500, jobs=1)
    assert rows["mind.fading"].to_list() == [0.0, 1.0]
    assert rows["agreement"].n_unique() == 2


def test_a_stored_mind_imports_no_code_and_keeps_its_rule_where_that_is_loaded(write):
    module = write(EXAMPLE)
    old = society(speech=f"{module}:tally", fading=0.2).skip(500).minds["r1"]
    guest = born()
    guest.load(saved := old.save())
    assert (guest.settings.fading, guest.words()) == (0.2, old.words())

    del users.loaded[f"{module}:tally"], sys.modules[module]
    for opening in Mind.from_saved, born().load:
        with pytest.raises(AtronError, match="loaded only where a scenario names it"):
            opening(saved)
    born(convert=True).load(saved)
    assert json.dumps(portrait(Snapshot(name="r1", saved=saved)))
    assert module not in sys.modules


def speech(say="return 3", hear="return NONE", learn="pass", more="", given=""):
    return f"""
@compiled
def say(mind, settings, entry):
    {say}
{"@compiled" if hear != "return NONE" else ""}
def hear(mind, settings, word):
    {hear}
{"@compiled" if learn != "pass" else ""}
def learn(mind, settings, entry, word, likely):
    {learn}
{more}
rule = SpeechRule(**dict(say=say, hear=hear, learn=learn) | dict({given}))
"""


def declaring(state=None, settings=None):
    if state:
        return speech(more=f"class Own:\n    {state}", given="state=Own")
    return speech(more=f"class Own(Settings):\n    {settings}", given="settings=Own")


def live_by(rule, key="speech"):
    mind = born(**{key: rule})
    mind.state["slept"] = True
    sense(mind, things=[(ONE, 51, 50)], voices=[(9, 52, 50)], food=1)
    mind.save()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:", r"cannot load the rule .*SyntaxError.*line 7"),
        ("1 / 0", r"cannot load the rule .*ZeroDivisionError.*\.py, line 7"),
        ("", "cannot load the rule .*no attribute 'rule'"),
        ("rule = SpeechRule(say=print)", "missing .*'hear' and 'learn'"),
        ("rule = GrowthRule(grow=print)", "must name a SpeechRule"),
        (speech(given="say=None"), r"`say` .* function of \(mind, settings, entry\)"),
        (speech(given="hear=lambda word: 0"), r"function of \(mind, settings, word\)"),
        (speech(given="settings=dict"), "subclass of Settings"),
        (speech(given="state={}"), "must be a class"),
        *((declaring(f"{name}: float"), "in use") for name in ("weights", "trust", "size")),
        (declaring("name: str"), "must hold numbers"),
        (declaring("table: np.ndarray"), "must hold numbers"),
        (declaring("level: float = 0.5"), "is 0 at birth"),
        (declaring("level: 'Unknown'"), "cannot be laid out"),
        (declaring("vast: Annotated[np.ndarray, 'f8', 10**7]"), "takes more than"),
        *(
            (declaring(settings=f"{key}: float = 1"), "in use")
            for key in ("noise", "say_at", "max")
        ),
        (declaring(settings="label: str = ''"), "bool, int or float"),
        (declaring(settings="needed: int"), "needed: Field required"),
        (declaring(settings="vast: int = 10**30"), "too large"),
        (speech(say="return mind.worth[64]"), r"`say`.*IndexError.*\.py, line 9"),
        (speech(say="return mind.traces"), "`say`.*AttributeError.*traces"),
        (speech(say="pass"), "`say`.*must return a number, not None"),
        (speech(say="return '3'"), "`say`.*must return a number, not '3'"),
        *((speech(say=f"return {w}"), "from 0 to 31") for w in (32, -1, 2.5, "math.inf")),
        (speech(hear="return 5"), "must return an entry"),
        (speech(learn="raise KeyError('oops')"), "`learn`.*KeyError: 'oops'"),
        *((speech(learn=f"mind.{name} = 99"), "only read") for name in ("entries", "mode", "age")),
        (speech(learn="settings.noise = 9"), "changed a setting"),
        (speech(learn="mind.voice[0, 0] = math.nan"), "voice is not finite"),
    ],
    ids=lambda value: "" if "\n" in value else value[:30],
)
def test_a_mistake_gets_a_plain_message(write, source, message):
    with pytest.raises(AtronError, match=message):
        live_by(f"{write(source)}:rule")


@pytest.mark.parametrize(
    ("say", "message"),
    [
        ("mind.cores[entry + 10**9, 0] = 1; return 0", "`say`.*index out of range"),
        ("return mind.tally", "(?s)`say`.*does not compile.*field 'tally'"),
        ("return open('file')", r"(?s)`say`.*does not compile.*open.*\.py\", line 10"),
        ("return mind.worth.flat[10**9]", r"use `\.ravel\(\)` in say"),
        ("return None", "must always return a number"),
    ],
)
def test_a_mistake_in_compiled_code_gets_a_plain_message(write, say, message):
    with pytest.raises(AtronError, match=message):
        live_by(f"{write(speech(say), compiled=True)}:rule")


@pytest.mark.parametrize(
    ("key", "sort", "step"),
    [
        ("valleys", "ValleyRule", "deepen"),
        ("valuation", "ValuationRule", "appraise"),
        ("growth", "GrowthRule", "grow"),
    ],
)
def test_every_sort_of_rule_reports_its_failure(write, key, sort, step):
    module = write(f"rule = {sort}({step}=lambda mind, settings, a, b: [][0])")
    with pytest.raises(AtronError, match=f"`{step}`.*IndexError"):
        live_by(f"{module}:rule", key)


def test_a_rules_settings_are_checked_as_it_declares(write):
    checked = """odd: int = Field(1, ge=0)
    @field_validator("odd")
    def _is_odd(value):
        assert value % 2, "must be odd"
        return value"""
    rule = f"{write(declaring(settings=checked))}:rule"
    assert born(speech=rule, odd=3).packed_settings["odd"] == 3
    for given, message in ({"odd": -1}, "odd: "), ({"odd": 2}, "be odd"), ({"od": 1}, "'odd'?"):
        with pytest.raises(AtronError, match=re.escape(message)):
            born(speech=rule, **given)


def test_an_interrupt_in_a_plain_step_stays_one(write):
    with pytest.raises(KeyboardInterrupt):
        live_by(f"{write(speech('raise KeyboardInterrupt'))}:rule")


def test_a_command_prints_a_failure_in_mid_run_as_one_message(write, atron_command):
    rule = f"mind.speech={write(speech('return 1 // 0'))}:rule"
    done = atron_command("run", "--in-process", "--ticks", 500, "--set", rule, "--out", "run")
    assert "`say` of your rule failed: ZeroDivisionError" in complaint(done)
