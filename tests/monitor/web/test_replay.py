"""`atron view` and `atron report`, in a real browser."""

import io
import os
import re
import shutil
from pathlib import Path

import pytest
from pages import untranslated
from PIL import Image, ImageStat
from playwright.sync_api import expect

from atron.base.errors import AtronError
from atron.cli import watch
from atron.monitor.log import Log, LogWriter, encode
from atron.monitor.measures.lexicon import syllables
from atron.monitor.measures.summary import Measures
from atron.monitor.web import address_file
from atron.monitor.web.live import LivePage
from atron.monitor.web.replay import STATIC
from atron.monitor.web.report import write_report
from atron.scenario import load_scenario

STORED = Path(__file__).parents[2] / "stored" / "log-v1"


@pytest.fixture(scope="module")
def address(finished):
    with LivePage(finished).server as server:
        yield server.url


def summary_of(folder, stop=None):
    log = Log(folder)
    measures = Measures(log.header)
    for record in log.ticks(1, stop):
        measures.add(record)
    return measures.summary()


def seek(page, tick):
    page.locator("#scrubber").fill(str(tick))
    expect(page.locator("#tick")).to_have_text(f"{tick:,}")


def expect_measures(page, summary):
    expect(page.locator(".as-of")).to_have_text(f"at tick {summary['ticks']:,}")
    for name in "agreement", "lexicon_score":
        shown = float(page.locator(f"[data-measure={name}] output").inner_text())
        assert shown == pytest.approx(summary[name], abs=0.0051)
    assert summary["words"]
    for robot, words in summary["words"].items():
        row = page.locator(f".words tr:has([data-robot={robot}]) td").all_inner_texts()
        assert {kind: row[summary["kinds"].index(kind)] for kind in words} == {
            kind: syllables(word) for kind, word in words.items()
        }


def brightness(page):
    picture = Image.open(io.BytesIO(page.locator("#field").screenshot()))
    return ImageStat.Stat(picture.convert("L")).mean[0]


def test_a_replay_shows_the_measures_of_the_tick_sought(page, address, finished):
    page.goto(address)
    expect_measures(page, summary_of(finished))
    seek(page, 1500)
    expect_measures(page, summary_of(finished, 1500))
    expect(page.locator("#state")).to_have_text("replay")
    expect(page.locator("#land")).to_be_hidden()


def test_night_and_storm_are_seen_and_told(page, address, finished):
    def first(night):
        ticks = Log(finished).ticks()
        return next(r["tick"] for r in ticks if r["night"] == night and r["weather"] == "clear")

    seen = {}
    for sky, tick in {
        "day · clear": first(False),
        "night · clear": first(True),
        "storm": 2110,
    }.items():
        page.goto(f"{address}?tick={tick}")
        expect(page.locator("#sky")).to_contain_text(sky)
        seen[sky] = brightness(page)
    assert max(seen["night · clear"], seen["storm"]) < 0.85 * seen["day · clear"]
    expect(page.locator(".events")).to_contain_text("weather set to storm")


def test_the_keyboard_plays_steps_zooms_and_follows(page, address):
    page.goto(f"{address}?tick=100")
    tick = page.locator("#tick")
    expect(tick).to_have_text("100")
    for key, shown in (".", "101"), (",", "100"), (",", "99"):
        page.keyboard.press(key)
        expect(tick).to_have_text(shown)
    whole = page.evaluate("field.toDataURL()")
    page.keyboard.press("f")
    expect(page.locator(".words [aria-pressed=true]")).to_have_text("r1")
    page.wait_for_function("whole => field.toDataURL() !== whole", arg=whole)
    page.keyboard.press("0")
    expect(page.locator(".words [aria-pressed=true]")).to_have_count(0)
    page.keyboard.press("Space")
    page.wait_for_function("scrubber.valueAsNumber > 105")


def test_space_plays_after_a_click_but_presses_a_button_reached_by_tab(
    page, show, written, tmp_path
):
    show(written(tmp_path, 300), query="?tick=1")
    page.select_option("#speed", "1")
    followed = page.locator(".words [aria-pressed=true]")
    page.click(".words [data-robot=r1]")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_accessible_name("Pause")
    expect(followed).to_have_text("r1")
    page.click(".words [data-robot=r2]")
    for key in "Tab", "Space":
        page.keyboard.press(key)
    expect(followed).to_have_text("r3")


def test_a_newcomers_row_comes_into_view_and_takes_no_focus(page, show, written, tmp_path):
    def crowd(tick):
        return {"robots": {f"r{number}": (9, 9) for number in range(1, 40 + tick)}}

    show(written(tmp_path, 2, crowd), query="?tick=1")
    page.press(".words [data-robot=r1]", ".")
    expect(page.locator(".words [data-robot=r41]")).to_be_in_viewport()
    expect(page.locator(".words [data-robot=r1]")).to_be_focused()


def test_the_scenario_of_any_tick_is_saved_and_loads(page, address, finished, tmp_path):
    original = load_scenario(None)
    for tick, place, left in (999, original.villages["east"].at, 2), (1000, (100, 30), 1):
        page.goto(f"{address}?tick={tick}")
        expect(page.locator("#tick")).to_have_text(f"{tick:,}")
        with page.expect_download() as download:
            page.click("#save")
        saved = load_scenario(download.value.path())
        assert (saved.villages["east"].at, len(saved.schedule)) == (place, left)
        assert (saved.things, saved.river, saved.mind) == (
            original.things,
            original.river,
            original.mind,
        )


def test_japanese_at_phone_width(page, address):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(address)
    page.click("#language")
    expect(page.locator(".lexicon h2")).to_contain_text("ことば")
    expect(page.locator(".words")).to_contain_text(re.compile("[パブ]{5}"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not re.search("[a-z]{3}", page.inner_text("main").replace("villages.east.at", ""))


def test_every_text_has_its_japanese():
    assert untranslated(STATIC) == []
    assert f'"{address_file.ADVICE}":' in (STATIC / "japanese.js").read_text("utf-8")


def test_a_crashed_run_with_a_gap_replays_and_follows_its_resumption(page, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    with (folder / "world.jsonl").open("ab") as file:
        file.write(b'{"kind":"tick","tick":121,"wea')
    viewer = LivePage(folder)
    with viewer.server:
        page.goto(viewer.url)
        expect(page.locator("#tick")).to_have_text("120")
        expect(page.locator(".words .absent")).to_have_text("r2")
        page.locator("#scrubber").fill("105")
        expect(page.locator("#notice")).to_have_text("Ticks 101 to 110 are missing from the log.")
        seek(page, 50)
        expect(page.locator(".words .absent")).to_have_count(0)
        page.click("#now")
        log = Log(folder)
        with LogWriter(folder, log.header) as writer:
            writer.append(encode(next(log.ticks(120)) | {"tick": 121}))
        expect(page.locator("#tick")).to_have_text("121")
    expect(page.locator("#notice")).to_contain_text("The server is gone")


def test_a_report_is_one_file_that_needs_no_server(page, capsys, finished, tmp_path):
    watch.report(finished, out=tmp_path / "kept.html")
    assert capsys.readouterr().out == f"{tmp_path / 'kept.html'}\n"
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "kept.html").as_uri())
    summary = summary_of(finished)
    expect_measures(page, summary)
    expect(page.locator("#summary")).to_contain_text(f"{summary['agreement']:.2f}Agreement")
    assert brightness(page) > 60
    seek(page, 1500)
    expect_measures(page, summary_of(finished, 1500))
    page.click("summary")
    expect(page.locator("#summary li")).to_have_text(
        [re.compile("villages.east.at"), re.compile("storm")]
    )
    assert [url for url in asked if not url.startswith("data:")] == [page.url]


def test_names_stay_text_and_64_kinds_all_look_different(page, recorded, tmp_path):
    odd = ["</script><img src=x onerror=alert(1)>", "constructor", "__proto__", "{0}$&", "a.b", "7"]
    names = [*odd, *(f"kind {number}" for number in range(64 - len(odd)))]
    things = {name: {"attributes": "A", "count": 1, "food": 0.5} for name in names}
    villages = {name: {"at": [10 + 15 * place, 30]} for place, name in enumerate(odd)}
    folder = recorded(tmp_path / "<b>run", 300, {"things": things, "villages": villages})
    viewer = LivePage(folder)
    with viewer.server:
        for url in viewer.url, write_report([Log(folder)], tmp_path / "r.html").as_uri():
            page.goto(url)
            expect(page.locator(".as-of")).to_have_text("at tick 300")
            assert sorted(page.locator("#kinds button").all_inner_texts()) == sorted(names)
            expect(page.locator("#run")).to_contain_text("<b>run")
            assert page.locator("img").count() == 0
    looks = page.locator("#kinds .icon").evaluate_all(
        "all => all.map(icon => getComputedStyle(icon).backgroundImage)"
    )
    assert len(set(looks)) == 64


def test_a_folder_with_a_latin_1_name_is_reported_and_replayed(
    page, show, written, atron_command, tmp_path
):
    folder = written(tmp_path / os.fsdecode(b"caf\xe9"), 60)
    done = atron_command("report", folder, errors="replace")
    assert done.returncode == 0, done.stderr
    page.goto(Path(shutil.copy(folder / "report.html", tmp_path)).as_uri())
    expect(page.locator("#run")).to_contain_text("caf\ufffd")
    show(folder)
    expect(page.locator("#run")).to_contain_text("caf\ufffd")


@pytest.mark.parametrize("command", [watch.view, watch.report])
def test_a_folder_without_a_run_is_named(finished, tmp_path, command):
    for folders in [tmp_path], [finished, tmp_path]:
        with pytest.raises(AtronError, match=f"there is no run in {tmp_path}"):
            command(*folders)


def test_a_report_never_replaces_the_log(finished):
    with pytest.raises(AtronError, match="must end in"):
        watch.report(finished, out=finished / "world.jsonl")
    assert Log(finished).last_tick == 3000
