"""Watching and steering a real `atron run`, in a real browser."""

import os
import re
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from societies import two_free_ports, until

from atron.monitor.log import Log
from atron.runner import admin
from atron.runner.run_folder import RunFolder
from atron.runner.society import Society
from atron.scenario import load_scenario

# Every process of the run notes its id when it opens or lists anything in a robot's home.
AUDIT = """
import os, sys
readers = os.open(os.path.join(os.path.dirname(__file__), "readers"), os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
noted = set()
def note(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and "/robots/" in str(arguments[0]) and os.getpid() not in noted:
        noted.add(os.getpid())
        os.write(readers, b"%d " % os.getpid())
sys.addaudithook(note)
"""  # noqa: E501


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "run"


@pytest.fixture(scope="module")
def address(serving, folder):
    (folder.parent / "sitecustomize.py").write_text(AUDIT)
    # The variable is for this command, and must not reach those that the page starts.
    env = os.environ | {"PYTHONPATH": str(folder.parent), "ATRON_SET": "robots=3"}
    with serving("run", "--out", folder, "--port", 0, env=env) as url:
        yield url


@pytest.fixture
def live(page, address):
    page.goto(address)
    expect(page.locator("#land")).to_be_visible()
    page.request.post(f"{address}control", data={"do": "resume"})
    expect(page.locator("#state")).to_have_text("live")
    return page


def tick(page):
    return int(page.locator("#tick").inner_text().replace(",", ""))


def wait_past(page, past):
    page.wait_for_function("past => +tick.textContent.replaceAll(',', '') > past", arg=past)


def pause(page, folder):
    """Pause, and return the world's tick once the page shows it."""
    page.click("#play")
    expect(page.locator("#state")).to_have_text("paused")
    until(lambda: status(folder)["tick"] == tick(page))
    return tick(page)


def set_speed(page, speed):
    """Returns once the world has it: a reload would cancel the request."""
    with page.expect_response("**/control*"):
        page.select_option("#speed", speed)


def status(folder):
    return admin.status(RunFolder(folder))


def follow(page, robot):
    page.locator(f".words [data-robot={robot}]").first.press("Enter")
    return page.get_by_role("group", name="The followed robot").first


def reach(page, goal):
    """Run at full speed to beyond a tick."""
    if tick(page) <= goal:
        set_speed(page, "full")
        wait_past(page, goal)
        set_speed(page, "20")


def assert_that_the_monitor_read_no_home(folder):
    readers = set(map(int, (folder.parent / "readers").read_text().split()))
    found = status(folder)
    assert found["robots"]["r1"]["pid"] in readers
    assert found["monitor"]["pid"] not in {None, *readers}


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


def test_pause_step_speed_and_looking_back(live, folder):
    picture = live.evaluate("field.toDataURL()")
    wait_past(live, tick(live) + 3)
    live.wait_for_function("picture => field.toDataURL() !== picture", arg=picture)
    expect(live.locator(".robots th")).to_contain_text(["r1", "r2", "r3"])

    paused = pause(live, folder)
    live.click("#step")
    expect(live.locator("#tick")).to_have_text(f"{paused + 1:,}")
    live.locator("#scrubber").fill("2")
    expect(live.locator("#state")).to_have_text("replay")
    expect(live.locator("#land")).to_be_hidden()
    live.click("#now")
    expect(live.locator("#state")).to_have_text("paused")
    assert Log(folder).last_tick == paused + 1

    set_speed(live, "full")
    live.click("#play")
    wait_past(live, paused + 1100)  # a minute at the usual speed
    expect(live.locator(".robots")).to_contain_text(re.compile("(pa|bu){5}"))
    set_speed(live, "20")
    live.reload()
    expect(live.locator("#speed")).to_have_value("20")


def test_each_intervention_is_logged_and_the_result_saved(live, folder, tmp_path):
    before, events = load_scenario(None), live.locator(".events")
    pause(live, folder)
    earlier = len(changes(folder))

    live.get_by_title("Call a storm").click()
    expect(events).to_contain_text("weather set to storm")  # There may have been one already.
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

    live.select_option("#channel", "muted")
    expect(events).to_contain_text("changed channel = muted")
    live.select_option("#mishearing", "0.1")
    expect(events).to_contain_text("changed body.mishearing = 0.1")

    storm, drop, *moves, _, _ = changes(folder)[earlier:]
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
    assert (saved.channel, saved.body.mishearing) == ("muted", 0.1)
    assert len(list(Society(saved, 0).run(5))) == 5
    live.reload()
    expect(live.locator("#channel")).to_have_value("muted")


def test_the_world_refuses_a_bad_change_and_goes_on(live, address):
    drop = {"change": "drop", "thing": "dragon", "at": [1, 1]}
    answer = live.request.post(f"{address}control", data={"do": "change", "change": drop})
    assert (answer.status, "no kind 'dragon'" in answer.text()) == (400, True)
    wait_past(live, tick(live))


def test_all_tools_show_on_a_small_screen_and_on_a_phone_in_japanese(live):
    controls = live.locator("#tools :is(button, select), .robot-card button")
    follow(live, "r1")
    for width, height in (1024, 768), (360, 740):
        live.set_viewport_size({"width": width, "height": height})
        expect(live.locator("#kinds button")).to_have_count(6)
        for control in controls.all():
            if width < 1000:
                control.scroll_into_view_if_needed()
            expect(control).to_be_in_viewport(ratio=0.98)
        assert live.evaluate("document.documentElement.scrollWidth") == width
        live.click("#language")
        if width > 1000:
            expect(live.locator("#world")).not_to_contain_text(
                re.compile("[a-z]{3}"), use_inner_text=True
            )


def test_a_robot_is_killed_respawned_from_an_earlier_self_and_added_by_keyboard(live, folder):
    reach(live, 1100)
    earlier, events = len(changes(folder)), live.locator(".events")
    live.press(".speech", "Space")  # Talk would soon push an event off the list.
    card = follow(live, "r3")
    card.get_by_text("Kill").press("Enter")
    expect(live.locator(".words .absent")).to_have_text("r3")
    expect(events).to_contain_text("killed r3")
    assert status(folder)["robots"]["r3"]["pid"] is None

    card.get_by_text("Respawn").press("Enter")
    live.get_by_label("Come back as").select_option("1000")
    live.get_by_label("Drift").fill("0.5")
    live.keyboard.press("Enter")
    expect(events).to_contain_text("respawned r3 as it was at tick 1,000, with drift 0.5")
    expect(live.locator(".words .absent")).to_have_count(0)
    assert list(folder.glob("robots/r3/replaced/*"))  # the mind that gave way

    expect(live.locator("#respawning")).to_be_hidden()
    live.keyboard.press("Escape")
    live.press("#add", "Enter")
    name = live.get_by_label("Name")
    expect(name).to_have_value("r4")
    name.fill("no name")
    name.press("Enter")
    expect(live.locator("#adding [role=alert]")).to_contain_text("is no name for a robot")
    name.fill("ふく0")
    name.press("Enter")
    expect(events).to_contain_text("added ふく0")
    expect(live.locator(".robots th").last).to_have_text("ふく0")

    notes = [(n["did"], n["robot"], n["from_tick"], n["drift"]) for n in changes(folder)[earlier:]]
    assert notes == [
        ("kill", "r3", None, 0),
        ("respawn", "r3", 1000, 0.5),
        ("add", "ふく0", None, 0),
    ]
    assert_that_the_monitor_read_no_home(folder)


def test_a_fork_runs_beside_its_trunk(live, folder):
    reach(live, 1100)
    pause(live, folder)
    live.locator("#scrubber").fill("1050")
    expect(live.locator("#tick")).to_have_text("1,050")
    live.press("#fork", "Enter")
    expect(live.get_by_label("From tick")).to_have_value("1000")
    live.get_by_label("Until tick").fill("1000")
    live.keyboard.press("Enter")
    expect(live.locator("#forking [role=alert]")).to_contain_text("must end after")
    live.get_by_label("Until tick").fill("1020")
    live.locator("#forking [name=channel]").select_option("scrambled")
    live.get_by_label("Other settings").fill("mind.speech=hebb")
    live.press("#forking .main", "Enter")

    forked = "run-fork1 forked at tick 1,000: channel = scrambled, mind.speech = hebb"
    expect(live.locator(".caption")).to_have_text(["run seed 0", forked])
    expect(live.locator("#tick")).to_have_text("1,000")  # The page is ready.
    live.locator("#scrubber").fill("1030")
    expect(live.locator("#tick")).to_have_text("1,030")
    expect(live.locator(".caption").last).to_contain_text("ends at tick 1,020")
    branch = Log(folder.with_name("run-fork1"))
    assert list(branch.ticks(1, 1000)) == list(Log(folder).ticks(1, 1000))
    assert (changes(folder)[-1]["did"], changes(folder)[-1]["from_tick"]) == ("fork", 1000)
    assert_that_the_monitor_read_no_home(folder)
    live.press("#alone", "Enter")
    expect(live.locator(".view")).to_have_count(1)


def test_one_click_opens_the_followed_robots_mind_in_a_process_of_its_own(live, folder, address):
    with live.expect_popup() as popup:
        follow(live, "r2").get_by_text("Open its mind").click()
    expect(popup.value.get_by_text("WorldMemory").first).to_be_visible()
    expect(popup.value).to_have_title(re.compile("r2"))
    assert urlsplit(popup.value.url).port != urlsplit(address).port
    assert_that_the_monitor_read_no_home(folder)

    monitor = psutil.Process(status(folder)["monitor"]["pid"])
    views = [child for child in monitor.children() if "mind" in child.cmdline()]
    assert len(views) == 1
    monitor.kill()  # The supervisor starts another.
    assert psutil.wait_procs(views, timeout=30)[1] == []
    wait_past(live, status(folder)["tick"])


def test_the_page_says_that_the_world_is_gone_and_reconnects(page, serving, tmp_path):
    port = two_free_ports()  # One that the system hands out might be taken between the two runs.
    with serving("run", "--robots", 2, "--out", tmp_path / "run", "--port", port) as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("live")
        wait_past(page, 2)
    expect(page.locator("#notice")).to_have_text("The world is gone. Reconnecting…")
    stopped = Log(tmp_path / "run").last_tick
    with serving("resume", tmp_path / "run", "--port", port):
        wait_past(page, stopped)
        expect(page.locator("#notice")).to_be_hidden()
        page.click("#play")
        expect(page.locator("#state")).to_have_text("paused")
