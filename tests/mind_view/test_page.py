"""`atron mind` on a real run, in real Chromium. r1 is built in; r2 and r3 are users' minds."""

import contextlib
import os
import re
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from pages import tab, untranslated
from playwright.sync_api import expect
from societies import TESTS, Running, is_gone, lines, start, undisturbed, until

from atron.mind_view.server import STATIC
from atron.robot.mind import Mind
from atron.robot.mind.state import DISPOSITIONS, ERRANDS, MODES
from atron.robot.portrait import portrait
from atron.robot.snapshot import Snapshot
from atron.runner import admin

HERE = Path(__file__).parent
GREETING = "<img src=x onerror=alert(1)>"
SETTINGS = {"minds.r2": "shown_minds:Shown", "minds.r3": "odd_minds:Counter"}
SETTINGS |= {"mind.own.greeting": GREETING, "things.nuts.count": 40}  # There is much to recall.


@contextlib.contextmanager
def serving(*arguments, **options):
    with start("mind", *arguments, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            readers = process.children()
            process.terminate()
        assert process.wait() == 0
    assert all(map(is_gone, readers))


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    path = tmp_path_factory.mktemp("mind") / "run"
    environment = {"PYTHONPATH": f"{TESTS}:{HERE}", "SHOWN_RUN": str(path)}
    settings = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    options = "--robots", 4, "--ticks", 10**9, "--rate", 200, "--deadline", 60, *settings
    with Running(path, *options, env=environment) as run:
        run.reaches(1)
        with serving(path, env=environment) as address:
            yield SimpleNamespace(run=run, address=address)


@pytest.fixture(scope="module")
def page(live, browser):
    with tab(browser, 1440, 860) as opened:
        opened.goto(live.address)
        yield opened


def tick(page):
    return int(page.locator("#tick").inner_text().replace(",", ""))


def kept_at_1000(live, robot):
    live.run.reaches(1100)
    until((path := live.run.folder.home(robot) / "kept/1000.atron").exists)
    return path


def test_it_follows_the_mind_and_changes_no_tick_record(live, page, monkeypatch):
    first = tick(page)
    until(lambda: tick(page) > max(first, 1100))
    page.wait_for_function("document.querySelector('#entries .lit')")
    expect(page.locator("#hearings li").first).to_contain_text(re.compile("(pa|bu){5}→"))
    expect(page.locator("#around")).to_have_accessible_name(re.compile("It sees .+, and hears"))
    expect(page.locator("#valleys")).to_have_accessible_name(re.compile("nearest the valley"))
    expect(page.locator("#life")).to_have_accessible_name(re.compile("home .*giving"))
    for canvas in page.locator("canvas").all():
        colours = "c => new Set(c.getContext('2d').getImageData(0, 0, c.width, c.height).data).size"
        assert canvas.evaluate(colours) > 50

    page.keyboard.press("Space")
    held = tick(page)
    live.run.advance(150)
    assert tick(page) == held
    page.keyboard.press("Space")
    until(lambda: tick(page) > held)

    monkeypatch.syspath_prepend(HERE)
    logged = lines(live.run.path)[:-1]
    assert logged == undisturbed(len(logged), robots=4, **SETTINGS)


def test_it_shows_what_the_robot_holds_and_compares_it_with_an_earlier_self(live, page):
    kept = kept_at_1000(live, "r1")
    admin.kill(live.run.folder, "r1")
    page.reload()  # A page that was held up might call it "not acting" before its last frame.
    expect(page.locator("#doing")).to_have_text("not acting")
    stopped = tick(page)
    rows = page.locator("#entries tr").all_text_contents()
    weights = page.locator("#W i[title]").evaluate_all("cells => cells.map(cell => cell.title)")

    # The robot itself brings its snapshot up to its diary's end, and keeps that as it gives way.
    home = live.run.folder.home("r1")
    admin.respawn(live.run.folder, "r1", kept)
    real = portrait(Snapshot.read(home / "replaced/1.atron"))
    assert real["tick"] == stopped
    cores = [re.sub("[^●○]", "", row) for row in rows]
    assert cores == [entry["core"] for entry in real["world_memory"]]
    shown = [float(weight.replace("−", "-")) for weight in weights]
    assert shown == pytest.approx([w for row in real["weights"] for w in row], abs=0.0051)

    page.get_by_role("button", name="Replay its return").wait_for()
    page.evaluate("addEventListener('keydown', () => (window.jolted = energy.textContent))")
    page.keyboard.press("r")
    expect(page.locator("#return")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#energy")).not_to_have_text(page.evaluate("jolted"))
    page.keyboard.press("r")

    assert page.locator("#entries .then").count() == 0
    page.keyboard.press("c")
    expect(page.locator("#weights-note")).to_have_text("the change since then")
    assert page.locator("#self").input_value() == "kept/1000"
    page.get_by_label("Compare with").select_option(label=f"the mind replaced at tick {stopped:,}")
    page.get_by_label("Compare with").select_option("")
    expect(page.locator("#weights-note")).to_contain_text("speech rule")


def test_it_speaks_japanese_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="日本語").click()
    expect(page.locator("#entries")).to_contain_text(re.compile("[パブ]{5}"))
    wide = """() => [document.documentElement, document.querySelector(".scrolling")]
        .map(node => node.scrollWidth - node.clientWidth)"""
    assert page.evaluate(wide) == [0, 0]
    page.get_by_role("button", name="English").click()
    assert page.evaluate(wide) == [0, 0]
    page.set_viewport_size({"width": 1440, "height": 860})
    assert untranslated(STATIC) == []
    japanese = (STATIC / "japanese.js").read_text("utf-8")
    assert [
        name for name in (*MODES, *ERRANDS, *DISPOSITIONS) if f'"{name}":' not in japanese
    ] == []


def test_a_users_mind_offers_its_own_pictures_and_stays_confined(live, page):
    births = (live.run.folder.home("r2") / "births").read_text()
    page.locator("#robot").select_option("r2")

    def picture(title):
        return page.locator("figure", has=page.get_by_text(title, exact=True))

    count = int(picture("count").locator("output").inner_text())
    until(lambda: int(picture("count").locator("output").inner_text()) > count)
    expect(picture("<b>greeting</b>").locator("output")).to_have_text(GREETING)
    expect(picture("could").locator("output")).to_have_text("read its own file")
    expect(picture("levels")).to_contain_text("low-1high2.5odd–")
    expect(picture("grid").locator("canvas")).to_have_attribute("width", "3")
    expect(page.locator("#memory")).to_be_hidden()
    assert (live.run.folder.home("r2") / "births").read_text() == births

    page.locator("#robot").blur()
    page.keyboard.press("]")
    expect(page.locator("#own")).to_contain_text("shows nothing of its inside")
    expect(page.locator("#around")).to_have_accessible_name(re.compile("It sees"))


@pytest.mark.skipif(os.getuid() != 0, reason="only root can play another user")
def test_only_the_owner_sees_a_mind(live):
    def status(path, user):
        """A socket belongs to the user who has made it."""
        os.seteuid(user)
        try:
            line = socket.socket()
        finally:
            os.seteuid(0)
        with line:
            line.connect(("127.0.0.1", urlsplit(live.address).port))
            line.sendall(f"GET /{path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            return int(line.recv(64).split()[1])

    kept_at_1000(live, "r1")
    for path in "robots", "now", "self?key=kept/1000":
        assert (status(path, 0), status(path, 65534)) == (200, 403)
    for path in "now?robot=../world", "self?key=../r2/snapshot":
        assert status(path, 0) == 400


def test_inspect_writes_the_same_pictures_as_one_file(live, browser, atron_command, tmp_path):
    kept, file = kept_at_1000(live, "r4"), tmp_path / "mind.html"
    Snapshot(name="baby", saved=Mind(0).save()).write(newborn := tmp_path / "baby.atron")
    assert atron_command("inspect", newborn, kept, "--html", file).returncode == 0
    real = portrait(Snapshot.read(kept))
    with tab(browser) as page:
        page.goto(file.as_uri())
        expect(page.locator("#weights-note")).to_have_text("the change since then")
        expect(page.locator("#entries .then").first).to_be_visible()
        page.get_by_label("Compare with").select_option("")
        cores = [
            re.sub("[^●○]", "", row) for row in page.locator("#entries tr").all_text_contents()
        ]
        assert cores == [entry["core"] for entry in real["world_memory"]]
        expect(page.locator("#entries")).to_contain_text("robot")
        expect(page.locator("#steps")).to_have_text(f"{real['known_steps']} known steps")
