"""A sweep never mixes rows of the user's old code or data with rows of the new."""

import importlib
import os
import subprocess
import sys

import pytest

import atron
from atron.lab.sweeps.code_digest import CodeDigest

MIND = """
from atron.protocol.senses import Act

class Walker:
    def __init__(self, seed, pace=1): self.pace = pace
    def step(self, percept): return Act((self.pace * goal(), 40.0))
    def save(self): return b""
    def load(self, saved): pass
"""
RULE = """
from atron.base.settings import Settings
from atron.robot.mind.rules import SpeechRule

class Own(Settings):
    favourite: int = 3
    '''The only word.'''

def say(mind, settings, entry): return int(settings.favourite) + SHIFT
def hear(mind, settings, word): return -1
def learn(mind, settings, entry, word, likely): pass

SHIFT = 0
rule = SpeechRule(say=say, hear=hear, learn=learn, settings=Own)
"""
# Each is a script in which `root` depends on the number that takes the place of CHANGE.
REACHED = {
    "helper": "def helper(): return CHANGE\nclass root:\n    def step(self): return helper()",
    "constant": "K = {'a': [CHANGE]}\ndef root(): return [K['a'] for _ in 'ab']",
    "base": "class Base:\n    size = CHANGE\nclass root(Base): pass",
    "default": "def root(a, *, b=CHANGE): pass",
    "closure": "root = (lambda n: lambda: n)(CHANGE)",
    "array": "import numpy as np\nW = np.full((2, 2), CHANGE).T\ndef root(): return W",
    "property": "class root:\n    @property\n    def size(self): return CHANGE",
    "static": "class root:\n    @staticmethod\n    def size(): return CHANGE",
    "cached": "import functools\n@functools.cache\ndef f(): return CHANGE\ndef root(): f()",
    "partial": "import functools\nroot = functools.partial(max, CHANGE)",
    "decorated": "import contextlib\n@contextlib.contextmanager\ndef root(): yield CHANGE",
    "compiled": "import numba\n@numba.njit\ndef f(): return CHANGE\ndef root(): f()",
    "instance": "from dataclasses import *\n@dataclass\nclass C:\n    n: int\nroot = C(CHANGE)",
    "settings": "import pydantic\nclass root(pydantic.BaseModel):\n    rate: int = CHANGE",
    "enum": "import enum\nclass E(enum.Enum):\n    A = CHANGE\ndef root(): return E.A",
    "set": "S = {'a', 'b', 'c', CHANGE}\ndef root(): return S",
    "cycle": "L = [CHANGE]\nL.append(L)\ndef root(): return L, root",
    "by name": "def f(): return CHANGE\ndef root(): return globals()['f']()",
    "generator": "import numpy as np\nR = np.random.default_rng(CHANGE)\ndef root(): return R",
    "shared state": "from random import random\nfrom os import environ\nimport threading\n"
    "LOCK = threading.Lock()\ndef root(): return random(), environ, LOCK, CHANGE",
}


def digest(script, value):
    scope = {"__name__": "__main__"}
    exec(script.replace("CHANGE", str(value)), scope)
    return CodeDigest(scope["root"]).text


@pytest.mark.parametrize("script", REACHED.values(), ids=REACHED)
def test_the_digest_follows_what_the_code_reaches_and_nothing_else(script, monkeypatch):
    first = digest(script, 1)
    monkeypatch.setenv("UNRELATED", "1")
    assert digest(f"# A comment.\n\n{script}", 1) == first != digest(script, 2)
    if "globals" not in script:
        assert digest(f"{script}\ndef unused(): pass", 1) == first


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Write the user's modules, each into its own folder on the path, and forget the old."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    written = set()

    def forget():
        for name in written:
            sys.modules.pop(name, None)

    def write(**modules):
        for name, source in modules.items():
            (tmp_path / f"of_{name}").mkdir(exist_ok=True)
            (tmp_path / f"of_{name}" / f"{name}.py").write_text(source)
            sys.path.append(str(tmp_path / f"of_{name}"))
            written.add(name)
        importlib.invalidate_caches()
        forget()

    yield write
    forget()


def goes_on_until(change, told, capsys, **arguments):
    arguments = {"ticks": 5, "out": "out", "plot": ["said"]} | arguments
    assert atron.sweep(seeds=1, **arguments)["error"].count() == 0
    change(1)
    assert atron.sweep(seeds=2, **arguments)["error"].count() == 0
    assert "1 of 2 runs have ended before" in capsys.readouterr().err
    change(2)
    with pytest.raises(atron.AtronError, match=told):
        atron.sweep(seeds=3, **arguments)


@pytest.fixture
def unplotted(monkeypatch):
    monkeypatch.setattr("atron.lab.sweeps.plot.plot", lambda *_: b"")


@pytest.mark.parametrize(
    ("goal", "told"),
    [
        ("from far import X\ndef goal(): return X", "walker:Walker or something"),
        ("import far\ndef goal(): return far.X", "walker:Walker or something"),
        ("def goal():\n    import far\n    return far.X", "walker:Walker or something"),
        ("def goal(): return __import__('far').X", r"far\.py, which has changed"),
        ("X = int(open('weights').read())\ndef goal(): return X", "walker:Walker or something"),
        ("def goal(): return int(open('weights').read())", "weights, which has changed"),
        ("def goal(): return __import__('numpy').loadtxt('weights')", "weights, which has changed"),
    ],
)
@pytest.mark.usefixtures("unplotted")
def test_a_module_or_a_file_that_a_mind_uses_is_followed(project, tmp_path, capsys, goal, told):
    def change(value):
        project(walker=MIND + goal, far=f"X = {value}")
        (tmp_path / "weights").write_text(str(value))

    change(1)
    goes_on_until(change, told, capsys, settings={"minds.r1": "walker:Walker"})


@pytest.mark.usefixtures("unplotted")
def test_a_rule_is_followed(project, capsys):
    def change(value):
        project(mono=RULE.replace("SHIFT = 0", f"SHIFT = {value}"))

    change(1)
    goes_on_until(change, "mono:rule or something", capsys, settings={"mind.speech": "mono:rule"})


@pytest.mark.usefixtures("unplotted")
def test_a_measure_is_followed(project, capsys):
    scale = [1]
    own = {"scaled": lambda records: scale[0] * len(records)}
    goes_on_until(lambda n: scale.__setitem__(0, n), "measure scaled or", capsys, measures=own)


def test_a_file_that_changes_during_a_sweep_fails_the_runs_that_saw_it(project, tmp_path):
    def read_and_spoil(records):
        weight = int((tmp_path / "weights").read_text())
        if records.header["seed"] == 3:
            (tmp_path / "weights").write_text("2")
        return weight

    (tmp_path / "weights").write_text("1")
    table = atron.sweep(seeds=6, ticks=1, jobs=1, measures={"weight": read_and_spoil})
    assert table["weight"].to_list() == [1, 1, 1, 1, None, None]
    assert "changed during the sweep" in table["error"][5]


def test_what_a_mind_writes_is_no_input_and_each_robot_has_an_empty_home(project):
    goal = """
import os, pathlib
def goal():
    note = pathlib.Path(os.environ["ATRON_HOME"], "note")
    before = note.read_text() if note.exists() else ""
    note.write_text(before + "x")
    pathlib.Path("last").write_text(str(os.getpid()))
    with open("log", "a") as log:
        print(len(before), pathlib.Path("last").read_text(), file=log)
    return 9
"""
    project(walker=MIND + goal)
    table = atron.sweep(seeds=2, ticks=1, jobs=1, settings={"minds.*": "walker:Walker"})
    assert table["error"].count() == 0
    with open("log") as log:  # noqa: PTH123
        assert [line.split()[0] for line in log] == ["0"] * 16


def test_the_settings_of_a_users_mind_and_rule_can_be_varied(project):
    def word(records):
        return max(e["word"] for record in records for e in record["events"] if "word" in e)

    project(walker=MIND + "def goal(): return 15.0", mono=RULE)
    common = {"seeds": 1, "ticks": 300}
    rule = {"settings": {"mind.speech": "mono:rule"}, "vary": {"mind.favourite": [5, 9]}}
    assert atron.sweep(**rule, **common, measures={"word": word})["word"].to_list() == [5, 9]
    with pytest.raises(atron.AtronError, match="did you mean 'favourite'"):
        atron.sweep(**rule | {"vary": {"mind.favorite": [5]}})
    mind = {"settings": {"minds.*": "walker:Walker"}, "vary": {"mind.own.pace": [2, 3]}}
    x = {"x": lambda records: records[-1]["robots"]["r1"][0]}
    assert atron.sweep(**mind, **common, measures=x)["x"].to_list() == [30, 45]


def test_a_script_goes_on_in_a_new_python_and_may_use_polars(tmp_path):
    """A frame has been used before the sweep, after which Polars would wait for ever in a fork."""
    script = f"""{MIND}
import atron, polars as pl
NAMES = {{"a", "b", "c"}}
def goal(): return 10 * len(NAMES) + STEP
def groups(records): return pl.DataFrame({{"n": [1, 2] * 99}}).group_by("n").len().height
def sweep(seeds):
    settings, own = {{"minds.r1": "__main__:Walker"}}, {{"groups": groups}}
    return atron.sweep(seeds=seeds, ticks=5, settings=settings, measures=own, out="out")
groups(None)
STEP = 0
print(sweep(1)["groups", "error"].rows())
STEP = 1
sweep(2)
"""
    (tmp_path / "script.py").write_text(script)
    for hash_seed in "12":
        done = subprocess.run(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            capture_output=True,
            text=True,
        )
        assert done.stdout == "[(2, None)]\n"
        assert "__main__:Walker or something that it uses has changed" in done.stderr
    assert "1 of 1 runs have ended before" in done.stderr
