"""Stale machine code never runs. Each `load` of a module stands for a new process."""

import importlib
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from llvmlite.binding import ExecutionEngine
from numba.core import event

from atron.base import kernel_cache, kernel_digest
from atron.base.errors import AtronError
from atron.base.jit import kernel

FILES = {
    "constants": "GAIN = 2\nTABLE = np.array([0, 10])\n",
    "callee": """
import constants
from constants import TABLE

@kernel
def gained(x):
    return constants.GAIN * x + TABLE[1]

def shifted(x):
    raise NotImplementedError

@numba.extending.overload(shifted)
def _choose(x):
    return lambda x: x + 100
""",
    "caller": """
from callee import gained, shifted

@kernel
def total(x):
    return shifted(gained(x))

@kernel
def again(x):
    return gained(x)
""",
}
IMPORTS = "import numba.extending, numpy as np\nfrom atron.base.jit import kernel\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    for name, source in FILES.items():
        (tmp_path / f"{name}.py").write_text(IMPORTS + source)

    def forget():
        for name in FILES:
            sys.modules.pop(name, None)

    def load():
        forget()
        return importlib.import_module("caller")

    def edit(name, old, new):
        path = tmp_path / f"{name}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def total(module=None):
        """The result, and whether it had to be compiled."""
        with event.install_recorder("numba:compile") as compilations:
            return (module or load()).total(1), bool(compilations.buffer)

    yield SimpleNamespace(cache=cache, load=load, edit=edit, total=total)
    forget()


def test_an_edit_is_compiled_if_and_only_if_it_changes_the_kernel(project):
    assert project.total() == (112, True)
    project.edit("callee", "@kernel", "UNUSED = 1  # and a comment\n\n@kernel")
    assert project.total() == (112, False)
    for name, old, new, expected in [
        ("constants", "GAIN = 2", "GAIN = 3", 113),
        ("constants", "[0, 10]", "[0, 20]", 123),
        ("callee", "x + TABLE", "x - TABLE", 83),
        ("callee", "x + 100", "x + 200", 183),
    ]:
        project.edit(name, old, new)
        assert project.total() == (expected, True)


def test_a_patch_runs_and_is_never_stored_as_the_original(project):
    def patched():
        module = project.load()
        module.gained = kernel(lambda x: -x)
        return module

    assert project.total(patched()) == (99, True)  # with a cold cache
    assert project.total() == (112, True)
    module = project.load()
    sys.modules["constants"].GAIN = 5
    assert project.total(module) == (115, True)  # with a warm one
    assert project.total() == (112, False)


def test_a_patch_that_is_undone_does_not_live_on_in_another_kernel(project):
    module = project.load()
    sys.modules["constants"].GAIN = 5
    assert module.total(1) == 115
    sys.modules["constants"].GAIN = 2
    with pytest.raises(AtronError, match=r"callee\.gained.*start Python again"):
        module.again(1)
    assert project.load().again(1) == 12


def test_a_run_refuses_a_patch_that_comes_too_late(monkeypatch):
    from atron.base import rng
    from atron.runner.warm_up import load_kernels

    kernel_digest.digest(rng.uniform)
    monkeypatch.setattr(rng, "scatter", kernel(lambda number: number))
    with pytest.raises(AtronError, match=r"rng\.uniform"):
        load_kernels()


def test_a_constant_deep_in_the_real_mind_is_part_of_its_key(monkeypatch):
    from atron.robot.mind import settling
    from atron.robot.mind.live import live

    def key():
        monkeypatch.setattr(kernel_digest, "_first_digests", {})  # as in a new process
        return kernel_digest.digest(live)

    before = key()
    assert key() == before
    monkeypatch.setattr(settling, "CELLS", settling.CELLS - 1)  # It comes from state.py.
    assert key() != before


def test_a_run_says_once_that_nothing_can_be_written(project, monkeypatch, capsys):
    from atron.runner import warm_up

    project.cache.write_text("a file is in the way")
    monkeypatch.setattr(warm_up, "warm_up", project.total)
    warm_up.load_kernels(world_too=True)
    (message,) = capsys.readouterr().err.splitlines()
    assert "Set NUMBA_CACHE_DIR" in message


def test_a_damaged_file_is_compiled_again_and_replaced(project):
    project.total()
    (file,) = project.cache.iterdir()
    whole = file.read_bytes()
    for damaged in b"", whole[:-100] + bytes(100):
        file.write_bytes(damaged)
        assert project.total() == (112, True)
    assert project.total() == (112, False)


def test_kernels_run_where_nothing_can_be_written(project, tmp_path):
    project.cache.write_text("a file is in the way")
    before = set(tmp_path.rglob("*"))
    assert project.total() == (112, True)
    assert not kernel_cache.cache_is_writable()
    assert set(tmp_path.rglob("*")) == before


def test_code_kept_apart_is_not_loaded_by_others_but_may_use_theirs(project, monkeypatch):
    project.total()
    monkeypatch.setattr(kernel_cache, "_read_only_folders", [])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    apart = kernel_cache.cache_apart("guest")
    assert project.total() == (112, False)
    project.edit("constants", "GAIN = 2", "GAIN = 3")
    assert project.total() == (113, True)
    assert len(list(apart.iterdir())) == len(list(project.cache.glob("*.kernel"))) == 1


def test_bounds_are_checked_on_request_and_have_files_of_their_own(project):
    def third(numbers):
        return numbers[2]

    def calling(callee):
        return kernel(lambda numbers: callee(numbers))

    short = np.arange(3)[:2]
    assert calling(kernel(third))(short) == kernel(third)(short) == 2
    with pytest.raises(IndexError):
        calling(kernel(boundscheck=True)(third))(short)


OVERRUN = """
@kernel(allocates=False, inline=True)
def read(record, index):
    return record.pair[index]

@kernel(allocates=False)
def first(records, index):
    return read(records[0], index)

try:
    print(first(np.array([([1, 2], 3)], [("pair", "i8", 2), ("next", "i8")]), 2))
except IndexError:
    print("refused")
"""


def test_numba_boundscheck_reaches_every_callee_whatever_the_cache_holds(tmp_path):
    def overrun(**variables):
        variables |= {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-c", IMPORTS + OVERRUN]
        return subprocess.check_output(command, env=variables, text=True).strip()

    assert [overrun(), overrun(NUMBA_BOUNDSCHECK="1"), overrun()] == ["3", "refused", "3"]
    assert len(list(tmp_path.glob("*.kernel"))) == 2


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("is_cached", [False, True])
def test_ctrl_c_inside_llvm_interrupts_and_prints_nothing(project, monkeypatch, is_cached):
    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return usual(*arguments)

    if is_cached:
        project.total()
    usual = ExecutionEngine._find_module_ptr  # LLVM's callbacks call it.
    with monkeypatch.context() as patch:
        patch.setattr(ExecutionEngine, "_find_module_ptr", interrupted)
        with pytest.raises(KeyboardInterrupt):
            project.total()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert project.total()[0] == 112


RULES = f"""
import math, os

def rule(record):
    raise NotImplementedError

@numba.extending.overload(rule)
def _choose(record):
    gain = 1 if "one" in record.fields else 2

    def too_long_to_inline(record):
        x = record.x
        x = {"math.sin(" * 100}x{")" * 100}
        return gain + int(x)

    return too_long_to_inline

@kernel
def apply(records):
    return rule(records[0]) * rule(records[1])

def run(field):
    return apply(np.zeros(2, [(field, "f8"), ("x", "f8")]))

for field in "one", "two":
    if not os.fork():
        run(field)
        os._exit(0)
    os.wait()
print(run("one"), run("two"), run("one"))
"""


def test_code_from_two_processes_does_not_mix_in_a_third(tmp_path):
    (tmp_path / "rules.py").write_text(IMPORTS + RULES)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, tmp_path / "rules.py"]
    assert subprocess.check_output(command, env=variables, text=True) == "1 4 1\n"
    assert len(list(tmp_path.glob("*.kernel"))) == 2
