"""A player's result, from percepts that the tests make up."""

from msgspec.structs import replace

from atron.play.notebook import HINDSIGHT, RECENT, Notebook
from atron.play.player import LEAVE_AFTER, RUN, STAND_AFTER, WALK, Player
from atron.protocol.senses import Senses


def percept(tick=1, **fields):
    return replace(Senses().read(), tick=tick, **fields)


def overhear(book, look, word, times=1):
    for _ in range(times):
        book.add(percept(things=[(look, 3, 0)], voices=[(word, 2, 0)]), None)


def name(book, word, *looks):
    book.add(percept(things=[(look, 3, 0) for look in looks]), word)


def test_a_word_counts_with_one_look_in_sight_that_the_robots_were_heard_to_name():
    book = Notebook()
    name(book, 7, 1)  # It is judged by what is heard later.
    overhear(book, 1, 7, times=2)
    overhear(book, 1, 9)
    for word, *looks in (7, 1, 1), (9, 1), (7, 1, 2), (7,), (7, 2):
        name(book, word, *looks)
    result = book.result()
    assert [result[key] for key in ("right", "judged", "unjudged")] == [2, 3, 3]
    assert [(row["theirs"], row["yours"]) for row in result["looks"]] == [(7, 9), (None, 7)]


def test_a_voice_is_about_the_one_look_that_is_soon_found_where_it_was():
    book = Notebook()
    book.add(percept(1, voices=[(5, 50, 0), (6, 100, 0), (7, 150, 0), (8, 200, 0)]), None)
    book.add(percept(2, things=[(1, 52, 0), (2, 100, 1), (3, 101, 0), (4, 170, 0)]), None)
    book.add(percept(3, things=[(1, 52, 0), (2, 100, 1)]), None)
    book.add(percept(HINDSIGHT + 2, things=[(5, 200, 0)]), None)
    assert book.evidence() == [(5, [(1, 1)]), (6, []), (7, []), (8, [])]


def test_a_word_is_taught_only_if_it_was_new_and_took_the_place_of_theirs():
    book = Notebook()
    overhear(book, 1, 7, times=RECENT)
    overhear(book, 2, 8, times=RECENT)
    for look, word in (1, 20), (2, 7), (3, 21):
        name(book, word, look)
        assert not book.result()["looks"][-1]["taught"]
        overhear(book, look, word, times=RECENT // 2 + 1)
    rows = [(row["theirs"], row["taught"]) for row in book.result()["looks"]]
    assert rows == [(20, True), (7, False), (21, False)]


def test_pain_and_food_are_put_down_only_to_a_thing_within_touch():
    book = Notebook()
    book.add(percept(things=[(1, 1, 0), (2, 2, 0)], food=0.5), None)
    book.add(percept(things=[(2, 8, 0)], pain=0.5), None)
    assert [(row["pain"], row["food"]) for row in book.met()] == [(0, 1), (0, 0)]


def test_a_player_answers_at_once_says_a_word_once_and_repeats_an_act():
    player = Player()
    player.walk((0, 100), run=False)
    player.say(3)
    assert player.answer(percept(1)) == player.answer(percept(1)) == ((0, WALK), 3)
    player.walk((100, 0), run=True)
    assert player.answer(percept(2)) == ((RUN, 0), None)
    assert abs(player.answer(percept(3, blocked=True)).position[0]) < 0.001


def test_without_its_page_a_player_stands_still_and_then_leaves(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("atron.play.player.monotonic", lambda: now[0])
    player = Player()
    player.walk((0, 100), run=False)
    for now[0], y, has_left in (
        (1, WALK, False),
        (STAND_AFTER + 1, 0, False),
        (LEAVE_AFTER + 1, 0, True),
    ):
        player.save()
        assert (player.answer(percept(now[0])).position[1], player.stop.yes) == (y, has_left)
