"""Watching and steering a real `atron run`, in a real browser."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from atron.monitor.log import Log
from atron.scenario import load_scenario


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "run"


@pytest.fixture(scope="module")
def address(serving, folder):
    with serving("run", "--robots", 4, "--out", folder, "--port", 0) as url:
        yield url


@pytest.fixture
def live(page, address):
    page.goto(address)
    expect(page.locator("#powers")).to_be_visible(timeout=120_000)
    page.request.post(f"{address}control", data={"do": "resume"})
    expect(page.locator("#state")).to_have_text("live")
    return page


def tick(page):
    return int(page.locator("#tick").inner_text().replace(",", ""))


def wait_past(page, past):
    page.wait_for_function("past => +tick.textContent.replaceAll(',', '') > past", arg=past)


def pause(page, atron_command, folder):
    """Pause, and return the world's tick once the page shows it."""
    page.click("#play")
    expect(page.locator("#state")).to_have_text("paused")
    for _ in range(30):
        now = json.loads(atron_command("status", folder, "--json").stdout)["tick"]
        if now == tick(page):
            return now
    raise AssertionError(f"the page shows tick {tick(page)}, and the world is at {now}")


def changes(folder):
    ticks = Log(folder).ticks()
    return [event for record in ticks for event in record["events"] if event["event"] == "changed"]


def on_screen(page, place, field):
    box = page.locator("#field").bounding_box()
    scale = min(box["width"] / field.width, box["height"] / field.height)
    return (
        box["x"] + box["width"] / 2 + (place[0] - field.width / 2) * scale,
        box["y"] + box["height"] / 2 + (place[1] - field.height / 2) * scale,
    )


def test_pause_step_speed_and_looking_back(live, atron_command, folder):
    picture = live.evaluate("field.toDataURL()")
    wait_past(live, tick(live) + 3)
    assert live.evaluate("field.toDataURL()") != picture
    expect(live.locator("#words tbody th")).to_have_text(["r1", "r2", "r3", "r4"])

    paused = pause(live, atron_command, folder)
    live.click("#step")
    expect(live.locator("#tick")).to_have_text(f"{paused + 1:,}")
    live.locator("#scrubber").fill("2")
    expect(live.locator("#state")).to_have_text("replay")
    expect(live.locator("#powers")).to_be_hidden()
    live.click("#now")
    expect(live.locator("#state")).to_have_text("paused")
    assert Log(folder).last_tick == paused + 1

    live.select_option("#speed", "full")
    live.click("#play")
    wait_past(live, paused + 1500)  # over a minute at the usual speed
    expect(live.locator("#words tbody")).to_contain_text(re.compile("(pa|bu){5}"))
    live.select_option("#speed", "20")
    live.reload()
    expect(live.locator("#speed")).to_have_value("20")


def test_each_intervention_is_logged_and_the_result_saved(live, atron_command, folder, tmp_path):
    before, events = load_scenario(None), live.locator("#events")
    pause(live, atron_command, folder)

    live.get_by_title("Call a storm").click()
    expect(live.locator("#sky")).to_contain_text("storm")

    live.get_by_title("Drop: nuts").click()
    live.mouse.click(*on_screen(live, (20, 30), before.field))
    expect(events).to_contain_text("dropped nuts")

    live.click("#move")
    live.get_by_title("village east").hover()
    live.mouse.down()
    live.mouse.move(*on_screen(live, (100, 25), before.field), steps=3)
    live.mouse.up()
    expect(events).to_contain_text("changed villages.east.at")

    keys = {
        "trees 1": "trees.patches.0.at",
        "mountains 2": "mountains.patches.1.at",
        "river": "river.path",
    }
    for handle, key in keys.items():
        live.get_by_title(handle, exact=True).press("Shift+ArrowLeft")
        expect(events).to_contain_text(f"changed {key}")

    storm, drop, *moves = changes(folder)
    assert (storm["weather"], drop["thing"], len(moves)) == ("storm", "nuts", 4)
    assert drop["at"] == pytest.approx([20, 30], abs=0.3)

    with live.expect_download() as download:
        live.click("#save")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    saved = load_scenario(file)
    assert saved.things["nuts"].count == before.things["nuts"].count + 1
    assert saved.villages["east"].at == pytest.approx((100, 25), abs=0.3)
    moved = [
        (saved.trees.patches[0].at, before.trees.patches[0].at),
        (saved.mountains.patches[1].at, before.mountains.patches[1].at),
        (saved.river.path[1], before.river.path[1]),
        (saved.river.crossings[1].at, before.river.crossings[1].at),
    ]
    for now, (x, y) in moved:
        assert now == pytest.approx((x - 5, y), abs=0.2)
    again = atron_command("run", file, "--ticks", 5, "--in-process", "--out", tmp_path / "again")
    assert again.returncode == 0, again.stderr


def test_the_world_refuses_a_bad_change_and_goes_on(live, address):
    drop = {"change": "drop", "thing": "dragon", "at": [1, 1]}
    answer = live.request.post(f"{address}control", data={"do": "change", "change": drop})
    assert (answer.status, "no kind 'dragon'" in answer.text()) == (400, True)
    wait_past(live, tick(live))


def test_a_killed_robot_is_greyed_until_it_is_back(live, atron_command, folder):
    atron_command("kill", folder, "r3")
    expect(live.locator("#words .absent")).to_have_text("r3")
    expect(live.locator("#events")).to_contain_text("r3 is absent")
    atron_command("respawn", folder, "r3")
    expect(live.locator("#words .absent")).to_have_count(0)


def test_the_page_says_that_the_world_is_gone_and_reconnects(page, serving, tmp_path):
    with serving("run", "--robots", 2, "--out", tmp_path / "run", "--port", 0) as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("live", timeout=120_000)
        wait_past(page, 2)
    expect(page.locator("#notice")).to_have_text("The world is gone. Reconnecting…")
    stopped = Log(tmp_path / "run").last_tick
    with serving("resume", tmp_path / "run", "--port", urlsplit(url).port):
        wait_past(page, stopped)
        expect(page.locator("#notice")).to_be_hidden()
        page.click("#play")
        expect(page.locator("#state")).to_have_text("paused")
