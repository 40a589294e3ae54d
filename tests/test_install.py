"""Atron as users get it: installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
SOURCES = {
    "atron": "atron",
    **{name: f"atron/{name}" for name in ("core_world", "protocol", "robot")},
}


def call(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def source_files():
    """Each file of the source, by the path at which it is installed. Links are not followed."""
    return {
        Path(installed, Path(folder, name).relative_to(CHECKOUT / source))
        for source, installed in SOURCES.items()
        for folder, _, names in os.walk(CHECKOUT / source)
        for name in names
        if "__pycache__" not in folder
    }


def test_pyproject_lists_every_package():
    listed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {".".join(path.parent.parts) for path in source_files() if path.suffix == ".py"}
    assert set(listed["packages"]) == found


@pytest.fixture
def clone(tmp_path, missing):
    """A repository of the files as they are now, committed or not."""
    for tool in "uv", "git":
        shutil.which(tool) or missing(f"{tool} is not installed")
    folder = tmp_path / "clone"
    for source in SOURCES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / source, folder / source, symlinks=True, ignore=ignore)
    for name in "pyproject.toml", "README.md":
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ["init"], ["add", "."], ["commit", "-m", "All"]:
        call(*git, *step)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_runs_once_installed(clone, tmp_path, monkeypatch, way):
    source = f"git+{clone.as_uri()}"
    if way == "wheel":
        call("uv", "build", "--wheel", "--out-dir", tmp_path, clone)
        (source,) = tmp_path.glob("*.whl")
    home, pins = tmp_path / "venv", CHECKOUT / "constraints.txt"
    call("uv", "venv", "--python", sys.executable, home)
    options = "--python", home, "--constraints", pins, "--no-compile-bytecode"
    call("uv", "pip", "install", *options, source)
    shutil.rmtree(clone)

    (site,) = home.glob("lib/*/site-packages")
    assert {path for path in source_files() if not (site / path).exists()} == set()
    assert not any((site / name).exists() for name in ("robot", "protocol", "core_world"))
    (tmp_path / "robot.py").write_text("raise SystemExit('a file of the user was imported')")
    if way == "wheel" and os.environ.get("ATRON_TEST_EVERYTHING"):  # It compiles all anew.
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    run = call(home / "bin/atron", "run", "--ticks", 2000, "--json", cwd=tmp_path)
    assert json.loads(run)["ticks"] == 2000
    assert len([*tmp_path.glob("runs/*/robots/*/snapshot.atron")]) == 8
