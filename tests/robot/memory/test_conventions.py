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
from sklearn.utils import estimator_checks

from atron.robot.memory import ART1, ART2, ART3, SOM, Associatron, Hopfield, InputError, StackedART

STORED = Path(__file__).parents[2] / "stored"
BITS = np.array([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]])
SIGNS = 2 * BITS - 1

MAKERS = {
    "associatron": lambda: Associatron(4).store(SIGNS[:3]),
    "hopfield": lambda: Hopfield(4, "projection").store(SIGNS[:2]),
    "som": lambda: SOM(2, 3, topology="hexagonal", steps=200).fit(BITS),
    "art1": lambda: ART1(0.7, rate=0.3, max_nodes=9).fit(BITS),
    "art2": lambda: ART2(0.6).fit(BITS),
    "art2-full": lambda: ART2(0.97, field="full").fit(BITS),
    "art3": lambda: ART3(0.9, code="distributed").fit(BITS),
    "stack": lambda: StackedART([ART1(0.1, rate=0.4), ART2(0.5), ART3(0.98)]).fit(BITS),
    "chain": lambda: StackedART([ART2(0.5), ART3(code="distributed")], feed="output").fit(BITS),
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
        ("art3", [0, 0, 0, 0], "row 1 is all zero"),
        ("art3", [1, -1, 1, 1], "row 1 has -1 at index 1"),
        ("stack", [1, 0.5, 1, 1], "must be 0 or 1"),
        ("chain", [1, -1, 1, 1], "row 1 has -1 at index 1"),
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
        ("art2", "field", "half"),
        ("art3", "code", "sparse"),
        ("art3", "code_threshold", 0),
        ("art3", "noise", 2),
        ("stack", "feed", "grass"),
        *[("stack", "levels", value) for value in (ART2(), [SOM()], [ART2(0.9), ART2(0.6)])],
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


def test_an_art2_of_format_1_stays_art_2a_with_all_that_it_held():
    with np.load(STORED / "art2-v1.npz") as stored:
        header, templates = json.loads(stored["header"].tobytes()), stored["templates"]
    memory = ART2.load(STORED / "art2-v1.npz")
    assert (header["version"], "field" in header["settings"]) == (1, False)
    assert memory.get_params() == header["settings"] | {"field": "2a"}
    assert np.array_equal(memory.templates_, templates)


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


@pytest.mark.parametrize("kind", [SOM, ART1, ART2, ART3])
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


@pytest.mark.parametrize("parents", [[0, 0, 0], [0, 1, 7], [0, 1], [0, 1, -2]])
def test_a_stack_whose_tree_does_not_fit_its_templates_is_damaged(parents, tmp_path):
    stack = StackedART([ART1(0.1), ART1(0.7)]).fit(BITS)
    assert stack.parents_[1].tolist() == [0, 1, 1]
    stack.save(tmp_path / "stack.npz")
    rewrite(tmp_path / "stack.npz", **{"1/parents": np.array(parents)})
    with pytest.raises(InputError, match="damaged: level 1"):
        StackedART.load(tmp_path / "stack.npz")


ONE_ROW = {"check_fit2d_predict1d": "A single row is valid input, and gets a single answer."}
ZERO_ROW = "Its data has a row of zeros, which has no direction."
ART2_EXCEPTIONS = ONE_ROW | {"check_estimators_dtypes": ZERO_ROW}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "exceptions"),
    [
        (SOM(2, 2, steps=300), ONE_ROW),
        (ART2(), ART2_EXCEPTIONS),
        (ART2(field="full"), ART2_EXCEPTIONS),
        (StackedART([ART2(0.6), ART2(0.9)]), ART2_EXCEPTIONS),
        (ART3(), ART2_EXCEPTIONS | {"check_fit2d_1feature": ZERO_ROW}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_scikit_learn_s_checks_pass_but_for_the_declared(estimator, exceptions):
    results = estimator_checks.check_estimator(estimator, expected_failed_checks=exceptions)
    assert {each["check_name"] for each in results if each["status"] == "xfail"} == set(exceptions)


@pytest.mark.parametrize("estimator", [SOM(2, 2, steps=300), ART3()], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_scikit_learn_s_checks_of_names_and_frames_pass(estimator, check):
    check(type(estimator).__name__, estimator)


def test_a_pipeline_with_a_map_gives_named_frames_even_when_cloned():
    X = load_iris(as_frame=True).data[::3]
    pipeline = make_pipeline(StandardScaler(), SOM(2, 3, steps=300)).set_output(transform="pandas")
    pipeline = clone(pipeline)
    frame = pipeline.fit_transform(X)
    assert list(frame) == pipeline.get_feature_names_out().tolist() == ["som0", "som1"]
    assert frame.index.equals(X.index)
    assert (3 * frame.som0 + frame.som1).tolist() == pipeline.predict(X).tolist()


def test_the_error_of_an_unfitted_memory_can_cross_to_another_process():
    with pytest.raises(NotFittedError) as raised:
        SOM().predict(BITS)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert isinstance(copy, NotFittedError)
    assert isinstance(copy, InputError)
    assert str(copy) == str(raised.value)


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


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    docs = Path(__file__).parents[3] / "docs"
    manual = "".join((docs / page).read_text("utf-8") for page in ("memories.md", "art.md"))
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in manual.split("```python")[1:]:
        exec(block.split("```")[0], names)
    assert SOM.load("colours.npz").weights_.shape == (11, 7, 3)
