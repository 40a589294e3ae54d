import json
import runpy
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from atron.atra import Atra, Candidate, FakeAtra, Leak, picture_pattern, word_pattern
from atron.atra.memory import editing
from atron.base.errors import AtronError

TESTS = Path(__file__).parents[1]
REFERENCE = json.loads((TESTS / "atra" / "reference.json").read_text("utf-8"))
ONE, OTHER = np.array(REFERENCE["stories"][0]["images"][:2], np.uint8).reshape(2, 6, 6, 3)


def bits(pattern):
    return "".join("1" if cell > 0 else "0" for cell in pattern)


def test_reference_words():
    assert {word: bits(word_pattern(word)) for word in REFERENCE["words"]} == REFERENCE["words"]


def test_reference_leaks():
    for case in REFERENCE["leaks"]:
        assert Leak(Candidate(**each) for each in case["candidates"]).text == case["leak"]


@pytest.mark.parametrize("story", REFERENCE["stories"])
def test_reference_stories(story):
    atra, images = Atra(), np.reshape(story["images"], (-1, 6, 6, 3))
    assert [bits(picture_pattern(image)) for image in images] == story["patterns"]
    for step in story["steps"]:
        if "hear" in step:
            atra.hear(images[step["see"]], step["hear"])
        else:
            leak = atra.leak(images[step["see"]])
            assert leak.text == step["leak"]
            assert list(leak.scores.items()) == list(step["scores"].items())


@pytest.mark.parametrize(
    ("word", "score", "heard", "shown"),
    [
        ("banana", 0.25, 1, "..."),
        ("banana", 1, 1, "b..."),
        ("banana", 1, 2, "ba..."),
        ("banana", 1, 6, "banan..."),
        ("banana", 1, 99, "banan..."),  # 0.55 + 0.04 · 8 is still below 0.95.
        ("ox", 1, 6, "ox"),
        ("किताब", 1, 1, "कि..."),
        ("👨‍🔧🇯🇵👍🏽x", 1, 6, "👨‍🔧🇯🇵👍🏽..."),
        ("🇯🇵🇫🇷", 1, 1, "🇯🇵..."),
    ],
)
def test_the_gradual_style(word, score, heard, shown):
    assert Leak([Candidate(word, score, heard)]).gradual == shown


@given(st.text(st.characters(categories=["L", "M", "N", "So"]), min_size=1, max_size=9))
def test_a_word_is_the_same_composed_or_decomposed(word):
    atra = Atra()
    for form in ("NFD", "NFC"):
        atra.hear(ONE, unicodedata.normalize(form, word))
    assert atra.leak(ONE).scores == {unicodedata.normalize("NFC", word): 1}


@pytest.mark.parametrize("word", ["", "  ", "a\x1b[2J", "\udcff", "a" * 201, None])
def test_a_bad_word_changes_nothing(word):
    atra = Atra()
    before = atra.leak(ONE).recalled
    with pytest.raises(AtronError):
        atra.hear(ONE, word)
    assert (atra.heard, atra.leak(ONE).recalled, atra.leak(ONE).text) == ({}, before, "...")


def test_the_fake_knows_a_name_and_no_picture():
    fake = FakeAtra()
    fake.hear("here/a.png", "apple")
    assert [fake.leak(name).text for name in ("there/a.png", "b.png")] == ["apple", "..."]


def test_worn_and_renamed_photographs_still_lead_to_their_words():
    benchmark = runpy.run_path(TESTS.parent / "benchmarks" / "atra_photos.py")
    shares = benchmark["measure"](benchmark["packaged"](), draws=20, seed=1)
    assert np.mean(shares["hebb"]) >= 0.85
    assert np.mean(shares["projection"]) >= 0.95
    assert max(shares["fake"]) == 0


def test_a_file_of_format_1_opens():
    atra = Atra.load(TESTS / "stored" / "atra-v1.npz")
    assert atra.heard == {"りんご": 2, "banana": 1}
    assert [atra.leak(image).text for image in (ONE, OTHER)] == ["りんご", "banana"]


def test_no_hearing_is_lost_when_several_write_one_file(tmp_path):
    def hear(_):
        with editing(tmp_path / "atra.npz", None) as atra:
            atra.hear(ONE, "apple")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hear, range(12)))
    assert Atra.load(tmp_path / "atra.npz").heard == {"apple": 12}


def test_hear_and_leak_on_a_memory_file(atron_command, tmp_path):
    def atra(*arguments):
        return atron_command("atra", *arguments, cwd=tmp_path)

    Image.fromarray(ONE).save(tmp_path / "a.png")
    assert "there is no memory atra.npz" in atra("leak", "a.png").stderr
    assert atra("hear", "a.png", "cafe\u0301", "--times", 2).stdout == "café: heard ×2\n"
    (tmp_path / "a.png").rename(tmp_path / "b.png")
    assert atra("leak", "b.png", "--scores").stdout == "café\n  +1.000  heard ×2   café\n"

    picture = (tmp_path / "b.png").read_bytes()
    refused = atra("hear", "b.png", "oops", "--memory", "b.png")
    assert (refused.returncode, (tmp_path / "b.png").read_bytes()) == (2, picture)
    assert "not a saved memory" in refused.stderr
