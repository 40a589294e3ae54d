"""`atron play` in Chromium, against a real world that would wait ten minutes for a silent robot."""

import json
import re
import subprocess
import threading
import urllib.error
import urllib.request

import pytest
from pages import tab, untranslated
from playwright.sync_api import expect
from societies import Running, complaint, start, until

from atron.monitor.log import Log
from atron.play.page import STATIC
from atron.play.player import Player
from atron.protocol.messages import PerceptMessage

# Nothing in it depends on the tick at which a player joins.
WORLD = """
robots = 0
[sky]
night = 0
storm = 0
[habits]
clearing = 0
stays = 1_000_000_000
[body]
born_in = ["west"]
[things.chestnut]
attributes = "BF"
count = 1
speed = 0
area = [[32, 38], [33, 39]]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("play")
    (folder / "world.toml").write_text(WORLD)
    options = ["--rate", 40, "--ticks", 10**9, "--deadline", 600]
    with Running(folder / "run", folder / "world.toml", *options) as run:
        run.reaches(1)
        yield run


@pytest.fixture(scope="module")
def url(run):
    """The command has an invitation, and is not told where the run is."""
    key = {"ATRON_INVITATION": run.invite("ada").model_dump_json()}
    with start("play", env=key, stderr=subprocess.PIPE) as play:
        try:
            yield re.fullmatch(r"Play as ada at (\S+)\n", play.stderr.readline())[1]
        finally:
            play.terminate()
        assert play.wait(30) == 0
    run.advance(5)


def last(run):
    return next(Log(run.path).ticks(run.folder.logged()))


def said(run):
    events = (event for record in Log(run.path).ticks() for event in record["events"])
    return [e["word"] for e in events if e["event"] == "said" and e["robot"] == "ada"]


def test_a_visit_by_keyboard_and_what_the_player_never_gets(run, url, browser):
    teacher = Player()
    visit = threading.Thread(target=teacher.visit, args=[run.invite("teacher")])
    with tab(browser) as page:
        answers = []
        page.on("response", lambda answer: "/news" in answer.url and answers.append(answer))
        page.goto(url)
        expect(page.locator("#join")).to_be_focused()
        assert run.state("ada") is None
        page.keyboard.press("Enter")
        expect(page.get_by_role("img", name="look BF")).to_be_visible()

        visit.start()
        teacher.say(0b10011)
        expect(page.locator("#voices")).to_contain_text("pabubupapa")
        teacher.stop.yes = True
        for key in "Space", "3", "5", "Space", "Space":
            page.keyboard.press(key)
        until(lambda: page.wait_for_timeout(20) or said(run) == [0b10110, 0b10011, 0b10011])

        page.keyboard.down("ArrowLeft")
        until(lambda: last(run)["robots"]["ada"][0] < 29)
        page.keyboard.up("ArrowLeft")
        assert last(run)["robots"]["ada"][1] == 40

        page.locator("#leave").press("Enter")
        expect(page.locator("#detail")).to_have_text("2 of 3 times you said the robots' own word.")
        expect(page.locator("#words td")).to_have_text(["", "pabubupapa", "pabubupapa", "2 / 3"])
        texts = [answer.text() for answer in answers.copy()]
    moments = [moment for text in texts for moment in json.loads(text).get("moments", ())]
    visit.join()
    run.advance(10)  # Nobody waits for those who have left.
    assert run.comings("ada") == ["joined", "removed"]
    assert "ada" not in last(run)["robots"]  # So no measure counts her any longer.
    assert {tuple(moment["percept"]) for moment in moments} == {PerceptMessage.__struct_fields__}
    assert not re.search("chestnut|teacher|west|secret", "".join(texts))


def test_a_visit_by_pointer_on_a_phone_in_japanese(run, url, browser):
    assert untranslated(STATIC) == []
    with tab(browser, 360, 720) as page:
        page.goto(f"{url}?lang=ja")
        expect(page.locator("#who")).to_have_text("ada")  # Till then the button may yet move.
        page.get_by_role("button", name="加わる").click()
        expect(page.locator("#sky")).to_have_text(re.compile("[昼夜]"))
        x, y = until(lambda: last(run)["robots"].get("ada"))
        box = page.locator("#field").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.3)
        until(lambda: last(run)["robots"]["ada"][1] < y - 3)
        assert last(run)["robots"]["ada"][0] == pytest.approx(x, abs=0.5)

        page.get_by_role("button", name="1音目：パ").click()
        expect(page.locator("#syllables")).to_have_text("1ブ2ブ3パ4パ5ブ")
        page.get_by_role("button", name="言う").click()
        until(lambda: said(run)[-1:] == [0b00110])
        page.get_by_role("button", name="5音目：ブ").click()
        page.keyboard.press("Space")  # It says the word, and does not press that button again.
        until(lambda: said(run)[-1:] == [0b00111])
        expect(page.locator("#speak")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        run.ask("pause")
        expect(page.locator("#hint")).to_contain_text("世界が止まっている")
        run.ask("resume")
        expect(page.locator("#hint")).to_be_hidden()
    run.advance(10)  # The page is gone, and the robot still answers.
    assert run.state("ada") == "present"


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("act", b'{"word": 32}', 400),
        ("act", b'{"goal": [1e999, 0]}', 400),
        ("act", b'{"do": "pause"}', 400),
        ("act", b"", 400),
        ("control", b'{"do": "pause"}', 405),
        ("frames", None, 404),
        ("scenario.toml", None, 404),
    ],
)
def test_the_page_takes_no_bad_wish_and_has_neither_feed_nor_controls(run, url, path, body, status):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(url + path, body)
    assert (refusal.value.code, run.ask("status").paused) == (status, False)


def test_only_a_robots_key_plays(run, atron_command):
    key = run.invite("boss", "operator").model_dump_json()
    assert "for the operator boss" in complaint(atron_command("play", "--invitation", key))
