import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from atron.base.errors import AtronError
from atron.cli import main
from atron.robot.memory import ART1, ART2, ART3, SOM, StackedART
from atron.workbench.patterns import Workbench

BITS = "a,b,c,d\n1,1,0,0\n0,0,0,1\n1,0,0,0\n0,0,1,1\n"


@pytest.fixture
def atron(tmp_path, monkeypatch, capsys):
    """The command line, in this process: starting a new one would be most of each test."""
    (tmp_path / "bits.csv").write_text(BITS)
    monkeypatch.chdir(tmp_path)

    def call(line):
        monkeypatch.setattr(sys, "argv", ["atron", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return subprocess.CompletedProcess(line, ending.value.code, *capsys.readouterr())

    return call


def session(*commands, rule="associatron"):
    bench = Workbench(rule, None, 0)
    return [" ".join(bench.do(command).split()) for command in commands]


def test_the_workbench_shows_field_and_signs():
    answers = session(
        "make a ++-", "store a 3", "store 1,-1,-1", "recall +??", "matrix", "patterns"
    )
    assert answers[3:] == [
        "cue ● ? ? field 4 2 -4 votes 1 1 -1 signs ● ● ○ That is a.",
        "4 2 -4 2 4 -2 -4 -2 4",
        "a ●●○ ×3 p1 ●○○ ×1",
    ]
    assert session("store ●●○", "matrix", rule="coactive")[1] == "0 1 -1 1 0 -1 -1 -1 0"
    assert "settled ● ● ○" in session("store ++-", "recall 1 0 0", rule="hebb")[1]


def test_the_workbench_resets_either():
    assert session("store +-", "reset matrix", "matrix", "patterns")[2:] == ["0 0 0 0", "p1 ●○ ×0"]
    kept = session("store +-", "reset patterns", "matrix", "patterns")[2:]
    assert kept == ["1 -1 -1 1", "There are no patterns."]
    assert session("store +-", "reset", "store +++")[2] == "p1 ●●● stored ×1"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("store +++", "3 cells, and the memory 2"),
        ("store b", "neither a name nor a pattern"),
        ("store 10", "neither a name nor a pattern"),
        ("store +- often", "number of times"),
        ("make p1 --", "stored already"),
        ("make a", "make NAME PATTERN"),
        ("reset everything", "matrix, patterns or nothing"),
        ("fly", "no command 'fly'"),
    ],
)
def test_a_mistake_at_the_workbench_changes_nothing(command, cause):
    bench = Workbench("associatron", None, 0)
    bench.do("store +-")
    before = bench.do("matrix"), bench.do("patterns")
    with pytest.raises(AtronError, match=cause):
        bench.do(command)
    assert (bench.do("matrix"), bench.do("patterns")) == before


def test_a_script_stops_at_its_first_mistake(atron_command):
    done = atron_command(
        "memory", input="\ufeffstore +- 2  # twice\r\n\r\nrecall +++\r\nmatrix\r\n"
    )
    assert (done.returncode, done.stdout) == (2, "p1  ●○  stored ×2\n")
    assert done.stderr.startswith("atron: line 3")


def test_the_prompt_goes_on_after_a_mistake():
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"fly\nstore +-\nquit\n")
    command = [sys.executable, "-m", "atron", "memory"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert "no command 'fly'" in done.stderr
    assert "memory> p1  ●○  stored ×1" in done.stdout


def test_the_colour_map_is_drawn_beside_an_older_picture(atron, tmp_path):
    (tmp_path / "som.png").write_text("mine")
    result = json.loads(atron("som --width 11 --height 7 --steps 3000 --json").stdout)
    assert np.shape(result["weights"]) == (7, 11, 3)
    assert np.mean(result["u_matrix"]) < 0.25  # Random colours are 0.66 apart.
    assert (tmp_path / "som.png").read_text() == "mine"
    assert Image.open(tmp_path / result["picture"]).format == "PNG"


def test_the_colour_map_can_be_filmed(atron, tmp_path):
    assert atron("som --width 1 --height 3 --hexagonal --out film.gif").returncode == 0
    assert Image.open(tmp_path / "film.gif").n_frames > 20


def test_the_map_of_a_table_is_the_library_s(atron, tmp_path):
    X = np.random.default_rng(0).random((30, 2)) * [1, 1000]
    lines = [f"=$\\{n}$,{a},{b}" for n, (a, b) in enumerate(X)]
    (tmp_path / "t.csv").write_text("\n".join(["name,x,$\\y$", *lines]))
    done = atron("som t.csv --width 4 --height 3 --hexagonal --csv cells.csv --save map.npz")
    scaled = (X - X.mean(0)) / X.std(0)
    som = SOM(3, 4, topology="hexagonal").fit(scaled)
    assert f"Quantisation error  {som.quantisation_error(scaled):.4g}" in done.stdout
    assert "U-matrix" in done.stdout
    assert np.allclose(SOM.load(tmp_path / "map.npz").weights_, som.weights_)
    rows = list(csv.DictReader((tmp_path / "cells.csv").read_text("utf-8-sig").splitlines()))
    assert [4 * int(row["row"]) + int(row["col"]) for row in rows] == som.labels_.tolist()
    assert rows[0]["label"] == "'=$\\0$"


def test_art_reports_categories_templates_and_the_sweep(atron, tmp_path):
    result = json.loads(atron("art bits.csv --vigilance 0.7 --json --save art.npz").stdout)
    assert result["categories"] == [0, 1, 0, 2]
    assert result["templates"] == ART1.load(tmp_path / "art.npz").templates_.tolist()
    assert {"vigilance": 0.4, "categories": 2} in result["sweep"]


def test_the_trace_tells_each_stage(atron):
    text = atron("art bits.csv --vigilance 0.7 --trace").stdout
    last = text.split("Item 4: ○○●●\n")[1].split("\n\n")[0].splitlines()
    stages = ["recognition", "comparison", "reset", "search", "comparison", "resonance"]
    assert [line.split()[0] for line in last] == stages
    assert "match 0.500 ≤ 0.7" in last[1]


def test_real_values_go_to_art2(atron, tmp_path):
    (tmp_path / "real.csv").write_text("x,y\n1.5,0.1\n3,0.3\n0.1,2\n")
    result = json.loads(atron("art real.csv --json --trace").stdout)
    assert (result["kind"], result["categories"]) == ("art2", [0, 0, 1])
    assert [trial["resonates"] for trial in result["trace"][2]] == [False, True]


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("--kind art2-full --vigilance 0.97", ART2(0.97, field="full")),
        ("--kind art3 --vigilance 0.95 --rate 0.5", ART3(0.95, rate=0.5)),
        ("--vigilance 0.8 --vigilance 0.95", StackedART([ART2(0.8), ART2(0.95)])),
        (
            "--kind art3 --feed output --vigilance 0.9 --vigilance 0.97",
            StackedART([ART3(v, code="distributed") for v in (0.9, 0.97)], feed="output"),
        ),
    ],
)
def test_each_kind_of_art_is_the_library_s(atron, tmp_path, options, model):
    X = np.random.default_rng(0).random((20, 4)) ** 2
    np.savetxt(tmp_path / "t.txt", X)
    result = json.loads(atron(f"art t.txt {options} --json --trace --save art.npz").stdout)
    assert result["categories"] == model.fit(X).labels_.tolist()
    assert len(set(result["categories"])) > 2
    searches = [each[-1] if "levels" in result else each for each in result["trace"]]
    assert [search[-1]["node"] for search in searches] == result["categories"]
    assert repr(type(model).load(tmp_path / "art.npz")) == repr(model)
    assert atron(f"art t.txt {options} --trace").stdout.count("\nItem ") == 20


def test_a_stack_is_printed_and_drawn_as_a_tree(atron, tmp_path):
    (tmp_path / "t.csv").write_text("name,x,y\n$a$,9,1\nb,1,9\n$a$,9,4\nc,9,1\n")
    done = atron("art t.csv --vigilance 0.6 --vigilance 0.99 --out tree.svg --csv rows.csv")
    assert done.stdout.split("\n\n")[-1].splitlines() == [
        "├─ 0: 3 rows, $a$ (67%)",
        "│  ├─ 0: 2 rows, $a$ (50%)",
        "│  └─ 2: 1 row, $a$",
        "└─ 1: 1 row, b",
        "   └─ 1: 1 row, b",
    ]
    assert "2: 1 row, $a$" in (tmp_path / "tree.svg").read_text()
    rows = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    assert [row["level_1"] + row["level_2"] for row in rows] == ["00", "11", "02", "00"]


def test_the_example_of_art3_is_printed_and_drawn(atron, tmp_path):
    result = json.loads(atron("art --example --json --out searches.png").stdout)
    assert [turns[-1]["node"] for turns in result.values()] == [1, 5, 5, 1]
    assert Image.open(tmp_path / "searches.png").format == "PNG"


def test_every_column_that_is_used_is_shown(atron, tmp_path):
    names = [f"c{n}" for n in range(30)]
    (tmp_path / "t.csv").write_text(f"Wide 2024,7\n{','.join(names)}\n{'1,' * 29}0\n{'1,' * 29}1\n")
    done = atron("art t.csv --skip 1 --footer 1 --keep c0")
    assert done.stdout.startswith(f"Data: 1 × 30 ({', '.join(names)})\nLine 4 is left out")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("art bits.csv --columns a,b", "line 3 is all zero"),
        ("art bits.csv --csv bits.csv", "named twice"),
        ("art", "either a table to sort or --example"),
        ("art bits.csv --out tree.png", "give --vigilance twice"),
        ("art bits.csv --vigilance 0.7 --vigilance 0.2", "rising vigilance"),
        ("art bits.csv --kind art3 --standardise", "no negative values, which --standardise"),
        ("art bits.csv --separator ab", "one character"),
        ("som --out map.txt", "must end in .png"),
    ],
)
def test_a_mistake_is_one_message(atron, tmp_path, line, cause):
    done = atron(line)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr
    assert (tmp_path / "bits.csv").read_text() == BITS
