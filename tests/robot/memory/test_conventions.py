"""What all the memories promise: clear errors, saving, and scikit-learn's conventions."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, StandardScaler

from atron.robot.memory import ART1, ART2, SOM, Associatron, Hopfield, InputError

STORED = Path(__file__).parents[2] / "stored"
BITS = np.array([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]])
SIGNS = 2 * BITS - 1

MAKERS = {
    "associatron": lambda: Associatron(4).store(SIGNS[:3]),
    "hopfield": lambda: Hopfield(4, "projection").store(SIGNS[:2]),
    "som": lambda: SOM(2, 3, topology="hexagonal", steps=200).fit(BITS),
    "art1": lambda: ART1(0.7, rate=0.3, max_nodes=9).fit(BITS),
    "art2": lambda: ART2(0.6).fit(BITS),
}


@pytest.fixture(params=MAKERS)
def memory(request):
    return MAKERS[request.param]()


def teachers(memory):
    return [memory.store] if hasattr(memory, "store") else [memory.fit, memory.partial_fit]


def ask(memory, data=...):
    if hasattr(memory, "store"):
        return memory.recall(SIGNS * [1, 1, 0, 0] if data is ... else data)
    return memory.predict(BITS if data is ... else data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([[1, 1, 1, 1], [1, np.nan, 1, 1]], "1 has NaN at index 1"),
        ([[1, 1, 1, 1], [1, 1, np.inf, 1]], "1 has inf at index 2"),
        ([[1, 1, 1, 1], [1, None, 1, 1]], "NaN"),
        ([[1, 1, 1, 1], [1, 1]], "all of one length"),
        ([["1", "1", "1", "1"]], "must be real numbers"),
        (np.ones((2, 4)) * 1j, "must be real numbers"),
        (np.ones((2, 2, 4)), r"shape \(2, 2, 4\)"),
        (np.ma.masked_equal([[1, 1, 1, -1]], -1), "masked"),
        ([], "shape"),
        (None, "shape"),
    ],
)
def test_bad_data_is_named_and_changes_nothing(memory, data, cause):
    before = pickle.dumps(memory)
    for call in [*teachers(memory), lambda data: ask(memory, data)]:
        with pytest.raises(InputError, match=cause):
            call(data)
    assert pickle.dumps(memory) == before


def test_a_wrong_width_is_named(memory):
    for call in (teachers(memory)[-1], lambda data: ask(memory, data)):
        with pytest.raises(InputError, match="must have 4 values, not 3"):
            call([1, 1, 1])


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("associatron", [1, 257, 1, 1], "must be -1, 0 or 1"),
        ("hopfield", [1, 0, 1, 1], "must be -1 or 1"),
        ("art1", [1, 0.5, 1, 1], "must be 0 or 1"),
        ("art1", [0, 0, 0, 0], "row 1 is all zero"),
        ("art2", [0, 0, 0, 0], "row 1 is all zero"),
        ("som", [1, 1e200, 1, 1], "within"),
    ],
)
def test_a_row_outside_the_alphabet_changes_nothing(name, row, cause):
    memory = MAKERS[name]()
    before = pickle.dumps(memory)
    for teach in teachers(memory):
        with pytest.raises(InputError, match=cause):
            teach([[1, 1, 1, 1], row])
    assert pickle.dumps(memory) == before


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        *[("som", "rows", value) for value in (0, 2.5, 10**9)],
        *[
            ("som", key, "wrong")
            for key in ("topology", "method", "init", "radius", "random_state")
        ],
        ("som", "init", np.ones((3, 2, 4))),
        ("som", "rate", np.nan),
        *[("art1", "vigilance", value) for value in (1, -0.1, np.nan, "high")],
        ("art1", "max_nodes", 0),
        ("art2", "noise", 1),
        ("art2", "rate", 0),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(name, setting, value):
    memory = MAKERS[name]().set_params(**{setting: value})
    before = pickle.dumps(memory)
    with pytest.raises(InputError, match=f"^{setting} must"):
        memory.fit(BITS)
    assert pickle.dumps(memory) == before


def test_a_loaded_memory_goes_on_exactly_as_the_saved_one(memory, tmp_path):
    memory.save(tmp_path / "memory")
    assert [path.name for path in tmp_path.iterdir()] == ["memory"]
    loaded = type(memory).load(tmp_path / "memory")
    assert repr(loaded) == repr(memory)
    for each, name in ((memory, "a.npz"), (loaded, "b.npz")):
        teachers(each)[-1]([1, 1, 1, 1])
        each.save(tmp_path / name)
    with np.load(tmp_path / "a.npz") as a, np.load(tmp_path / "b.npz") as b:
        assert all(np.array_equal(a[name], b[name]) for name in a)


@pytest.mark.parametrize(
    ("kind", "answers"),
    [
        (Associatron, [[1, 1, 0, -1], [-1, -1, 0, 1], [0, 0, -1, 0], [-1, -1, 0, 1]]),
        (Hopfield, [[1, 1, 1, -1], [-1, -1, 1, 1], [-1, -1, 1, 1], [-1, -1, 1, 1]]),
        (SOM, [5, 0, 2, 3]),
        (ART1, [0, 1, 0, 2]),
        (ART2, [0, 1, 0, 1]),
    ],
)
def test_files_of_format_1_open(kind, answers):
    assert ask(kind.load(STORED / f"{kind.__name__.lower()}-v1.npz")).tolist() == answers


def rewrite(path, header=(), **arrays):
    with np.load(path) as saved:
        members = dict(saved)
    text = json.dumps(json.loads(members["header"].tobytes()) | dict(header))
    np.savez(path, **members | arrays | {"header": np.frombuffer(text.encode(), np.uint8)})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:200]), "cut short"),
        (lambda path: path.write_bytes(pickle.dumps(1)), "not a saved memory"),
        (lambda path: rewrite(path, {"version": 3}), "newer Atron: it has memory format 3"),
        (lambda path: rewrite(path, {"kind": "SOM"}), "holds a saved SOM, not ART1"),
        (lambda path: rewrite(path, {"settings": {"colour": 1}}), "damaged"),
        (lambda path: rewrite(path, traces=np.ones((1, 4))), "damaged: traces has the shape"),
        (lambda path: rewrite(path, templates=np.array([[{}]])), "damaged"),
    ],
)
def test_a_bad_file_is_named(damage, cause, tmp_path):
    MAKERS["art1"]().save(tmp_path / "art.npz")
    damage(tmp_path / "art.npz")
    with pytest.raises(InputError, match=cause):
        ART1.load(tmp_path / "art.npz")


@pytest.mark.parametrize("kind", [SOM, ART1, ART2])
def test_a_clone_has_the_settings_and_no_learning(kind):
    memory = kind(rate=0.25).fit(BITS)
    assert clone(memory).get_params() == memory.get_params()
    with pytest.raises(NotFittedError):
        clone(memory).predict(BITS)
    assert np.array_equal(clone(memory).fit_predict(BITS), memory.labels_)
    assert memory.predict(BITS[0]) == memory.predict(BITS)[0]


@pytest.mark.parametrize(
    "steps", [[SOM(1, 3)], [ART2(0.3)], [Binarizer(), ART1(0.3, complement=True)]], ids=repr
)
def test_in_a_pipeline_each_finds_the_irises(steps):
    X, species = load_iris(return_X_y=True)
    assert (
        adjusted_rand_score(species, make_pipeline(StandardScaler(), *steps).fit(X).predict(X))
        > 0.4
    )


def test_a_grid_search_tunes_a_map():
    X = np.random.default_rng(0).random((200, 2))
    assert GridSearchCV(SOM(2, steps=500), {"cols": [1, 8]}).fit(X).best_params_ == {"cols": 8}


def test_columns_in_another_order_are_refused():
    table = pl.DataFrame({"a": [1.0, 2.0], "b": [5.0, 3.0]})
    with pytest.raises(InputError, match="those learnt were"):
        SOM(1, 2).fit(table).predict(table.select("b", "a"))


def test_the_library_needs_neither_scikit_learn_nor_other_heavy_packages():
    program = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'polars', 'matplotlib', 'PIL']))\n"
        "from atron.robot.memory import ART1\n"
        "print(ART1(0.8).fit([[1, 1, 0], [1, 0, 1]]).labels_)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0 1]\n"


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "memories.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(manual.split("```python")[1].split("```")[0], {})
    assert SOM.load("colours.npz").weights_.shape == (11, 7, 3)
