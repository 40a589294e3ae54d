"""The measures that rest on each robot's current word, on made-up records."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.monitor.measures.agreement import agreement
from atron.monitor.measures.summary import Measures
from atron.monitor.summary import print_summary

WEST, EAST = (0, 0), (100, 0)


def world(kinds, **counts):
    return {
        "things": {kind: {"attributes": "A", "count": counts.get(kind, 1)} for kind in kinds},
        "villages": {"west": {"at": WEST}, "east": {"at": EAST}},
    }


class Run(Measures):
    def __init__(self, robots="ab", kinds="u"):
        super().__init__({"seed": 0, "scenario": world(kinds)})
        self.places = robots if isinstance(robots, dict) else dict.fromkeys(robots, WEST)

    def step(self, *happenings, **more):
        """Each happening is an event, or a naming as (robot, kind, word)."""
        events = [
            h
            if isinstance(h, dict)
            else {"event": "said", "robot": h[0], "saw": [h[1]], "word": h[2]}
            for h in happenings
        ]
        record = {"kind": "tick", "tick": self.tick + 1, "robots": dict(self.places)}
        self.add(record | {"events": events} | more)
        return self.summary()


@pytest.mark.parametrize(
    ("said", "current"),
    [
        ([1], 1),
        ([1, 2], 2),
        ([1, 1, 2], 1),
        ([1, 1, 2, 1], 1),
        ([1, 1, 2, 2], 2),
        ([1, 1, 2, 3], 3),
    ],
)
def test_the_current_word_survives_one_stray_and_follows_a_change(said, current):
    run = Run()
    assert run.step(*(("a", "u", word) for word in said))["words"] == {"a": {"u": current}, "b": {}}


def test_two_villages_of_four_with_two_dialects():
    run = Run(dict.fromkeys("abcd", WEST) | dict.fromkeys("efgh", EAST), "uv")
    summary = run.step(
        *((r, kind, (r > "d") * 2 + (kind == "v")) for r in run.places for kind in "uv")
    )
    assert (summary["agreement"], summary["words_in_use"]) == (12 / 28, 4)
    assert (summary["lexicon_score"], summary["consensus_tick"]) == (1, None)
    assert summary["villages"]["east"] == {
        "robots": list("efgh"),
        "agreement": 1,
        "common_words": {"u": 2, "v": 3},
        "grammar": {"holistic": None, "chance": None, "follows": []},
    }
    moved = run.step({"event": "gave", "robot": "a", "village": "east"})
    assert moved["villages"]["west"]["robots"] == list("bcd")


def test_each_dialect_is_judged_by_itself_and_never_their_mixture(capsys):
    looks = {letters: letters for letters in ("A", "AC", "AD", "ACD", "B", "BC", "BD", "BCD")}
    regular = {k: 16 * ("A" in k) + 8 * ("C" in k) + 4 * ("D" in k) for k in looks}
    arbitrary = dict(zip(looks, (3, 29, 14, 1, 22, 7, 11, 26), strict=True))
    run = Run(dict.fromkeys("ab", WEST) | dict.fromkeys("cd", EAST), looks)
    for kind in looks:
        run.scenario["things"][kind]["attributes"] = kind
    dialects = {"a": regular, "b": regular, "c": arbitrary, "d": arbitrary}
    summary = run.step(*((r, kind, words[kind]) for r, words in dialects.items() for kind in looks))
    assert summary["grammar"]["holistic"] is None
    print_summary(summary)
    printed = capsys.readouterr().out
    assert "west: Syllable 2 is pa for things with C (8 of 8 kinds)." in printed
    assert "east: The language is holistic" in printed


def test_consensus_dates_from_the_last_time_that_it_was_reached():
    run = Run()
    assert run.step(("a", "u", 1))["agreement"] == 0  # A robot with no word disagrees.
    assert run.step(("b", "u", 1))["consensus_tick"] == 2
    assert run.step(("a", "u", 2), ("b", "u", 2))["consensus_tick"] == 2  # never apart at an end
    run.places["c"] = WEST
    assert run.step()["consensus_tick"] is None
    assert run.step(("c", "u", 2))["consensus_tick"] == 5


def test_robots_and_kinds_that_have_left_do_not_count():
    run = Run("abc", "uv")
    assert run.step(("a", "u", 1), ("b", "u", 1), ("c", "u", 9), ("a", "v", 4))["words_in_use"] == 3
    del run.places["c"]
    assert run.step()["agreement"] == 0.5
    summary = run.step({"event": "changed", "scenario": world("uv", v=0)})
    assert (summary["agreement"], summary["words_in_use"], summary["consensus_tick"]) == (1, 1, 3)
    del run.places["b"]
    assert run.step()["agreement"] is None


namings = st.tuples(st.sampled_from("abc"), st.sampled_from("uv"), st.sampled_from([0, 0, 0, 1, 2]))


@given(st.lists(st.lists(namings, max_size=8), min_size=1, max_size=12))
def test_the_running_figures_equal_the_definitions(ticks):
    run, said, since = Run("abc", "uv"), {}, None
    for tick, spoken in enumerate(ticks, 1):
        summary = run.step(*spoken)
        for robot, kind, word in spoken:
            said.setdefault((robot, kind), []).insert(0, word)
        current = {key: max(words[:3], key=words[:3].count) for key, words in said.items()}
        same = [
            current.get((a, kind), a) == current.get((b, kind), b)
            for kind in "uv"
            for a, b in combinations("abc", 2)
        ]
        share = sum(same) / len(same)
        since = (since or tick) if share >= 0.9 else None
        assert summary["agreement"] == share == agreement(summary["words"], "uv", "abc")
        assert summary["consensus_tick"] == since
        assert summary["words_in_use"] == len(set(current.values()))


def test_absence_is_a_share_of_robot_ticks():
    run = Run("abcd")
    run.step(absent=["a", "b"])
    assert run.step()["absent_share"] == 2 / 8


def test_every_figure_over_a_gap_says_so(capsys):
    run = Run()
    assert run.step()["over_gap"] == []
    run.add({"kind": "gap", "from": 2, "to": 10})
    assert (run.summary()["ticks"], run.summary()["missed_ticks"]) == (10, 9)
    assert set(run.over_gap()) == set(run.figures())
    for _ in range(30):
        summary = run.step()
    assert {"agreement", "early_hurt", "said"} <= set(summary["over_gap"])
    assert not {"lexicon_score", "harm_per_food", "late_hurt"} & set(summary["over_gap"])
    print_summary(summary)
    lines = capsys.readouterr().out.splitlines()
    marked = [line.split()[0] for line in lines if "*" in line]
    assert marked == ["Agreement", "Words", "Consensus", "Structure", "Absent", "early", "*"]
    assert "lacks 9 ticks" in "".join(lines)
