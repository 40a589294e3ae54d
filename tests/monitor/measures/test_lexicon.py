from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.monitor.measures.character import Character
from atron.monitor.measures.lexicon import distinct_words, lexicon_score, syllables
from atron.monitor.measures.summary import Measures
from atron.runner.society import Society
from atron.scenario import Scenario

KINDS = list("uvwxyz")


def everyone_says(words):
    return {
        (robot, kind, word): 5 for robot in "abc" for kind, word in zip(KINDS, words, strict=False)
    }


@pytest.mark.parametrize(
    ("words", "score", "distinct"),
    [
        ([1, 2, 3, 4, 5, 6], 1, 6),
        ([1, 1, 2, 2, 3, 3], 0.5, 3),
        ([7] * 6, 1 / 6, 1),
        ([1, 2, 3], 0.5, 3),
        ([], 0, 0),
    ],
)
def test_known_lexicon_scores(words, score, distinct):
    assert lexicon_score(everyone_says(words), KINDS) == pytest.approx(score)
    assert distinct_words(everyone_says(words)) == distinct


def test_a_robot_is_not_its_own_listener():
    assert lexicon_score({("a", "u", 1): 9, ("b", "u", 2): 9}, ["u"]) == 0


def test_words_are_decoded_by_share_and_not_by_count():
    namings = {
        ("a", "rare", 1): 1,
        ("b", "rare", 1): 1,
        ("b", "common", 1): 5,
        ("b", "common", 2): 95,
    }
    assert lexicon_score(namings, ["rare", "common"], speakers=["a"]) == 0.5


namings = st.dictionaries(
    st.tuples(st.sampled_from("abcd"), st.sampled_from(KINDS), st.integers(0, 4)), st.integers(1, 9)
)


@given(namings, st.permutations(range(5)))
def test_the_score_is_a_share_and_ignores_which_word_is_which(namings, renamed):
    score = lexicon_score(namings, KINDS)
    assert 0 <= score <= 1
    others = {(robot, kind, renamed[word]): n for (robot, kind, word), n in namings.items()}
    assert lexicon_score(others, KINDS) == pytest.approx(score)


def test_the_running_summary_equals_one_made_from_the_whole_log(tmp_path, monkeypatch):
    monkeypatch.setattr("atron.monitor.measures.recent_events.BLOCK", 16)
    society = Society(Scenario(), 4)
    measures, on_disk, events = Measures(society.header()), Measures(society.header(), tmp_path), []
    for record in society.run(22_000):
        measures.add(record)
        on_disk.add(record)
        events += [(record["tick"], event) for event in record["events"]]
    late = Counter(event["event"] for tick, event in events if tick > 11_000)
    said = Counter(
        (event["robot"], event["saw"][0], event["word"])
        for tick, event in events
        if tick > 16_500 and len(event.get("saw", ())) == 1
    )
    summary = measures.summary()
    assert on_disk.summary() == summary
    assert summary["harm_per_food"] == late["hurt"] / late["gathered"]
    assert summary["lexicon_score"] == pytest.approx(lexicon_score(said, list(Scenario().things)))


def test_traits_follow_behaviour():
    character = Character(Society(Scenario(), 0).header(), every=1)
    for tick in range(1, 51):
        alarm = {"event": "said", "robot": "runner", "word": 0, "saw": ["lion"]}
        robots = {"sleeper": (32, 40), "runner": (32, 100 - tick)}
        events = [alarm] if tick == 1 else []
        character.add({"kind": "tick", "tick": tick, "robots": robots, "events": events})
    sleeper, runner = character.traits().values()
    assert (sleeper["home"], runner["home"]) == (1, 0)
    assert (runner["caution"], runner["curiosity"], runner["company"]) == (40, 34.5, 0.98)


def test_syllables():
    assert (syllables(19), syllables(19, kana=True)) == ("pabubupapa", "パブブパパ")
