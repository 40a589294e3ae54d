import io
import json
import signal
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pages
import pytest
from PIL import Image
from playwright.sync_api import expect

from atron.atra import Atra
from atron.atra.page import STATIC, page


@pytest.fixture
def tab(browser):
    with pages.tab(browser) as tab:
        yield tab


@pytest.fixture
def photo(tmp_path):
    pixels = (
        np.random.default_rng(0).integers(0, 256, (6, 6, 3), np.uint8).repeat(9, 0).repeat(9, 1)
    )
    Image.fromarray(pixels).convert("CMYK").save(tmp_path / "photo.tif")
    return tmp_path / "photo.tif"


def test_renaming_a_picture_exposes_the_fake(tab, photo):
    word = "<b>りんご</b>"
    with page() as served:
        tab.goto(served.url)
        tab.set_input_files("#file", photo)
        expect(tab.locator("#name")).to_have_value("photo.tif")
        expect(tab.locator("#pattern i")).to_have_count(36)
        tab.fill("#word", word)
        tab.click("#hear", click_count=2)
        expect(tab.locator("#heard li")).to_have_text([f"{word}×2"])
        tab.click("#leak")
        expect(tab.locator(".bubble")).to_have_text([word, word])
        expect(tab.locator(".gradual output")).to_have_text(["<b...", "<b..."])
        expect(tab.locator("#real td")).to_have_text([word, "", "1.00", "×2"])

        tab.click("#rename")
        expect(tab.locator(".bubble")).to_have_text([word, "..."])
        tab.fill("#name", "photo.tif")
        expect(tab.locator(".bubble")).to_have_text([word, word])

        tab.click("#language")
        expect(tab.locator("#verdict")).to_contain_text("ここまでは同じに見えます")
        expect(tab.locator(".bubble")).to_have_text([word, word])

        tab.click("#reset")
        tab.click("#leak")
        expect(tab.locator(".bubble")).to_have_text(["...", "..."])


def test_every_text_is_translated():
    assert pages.untranslated(STATIC) == []


def test_a_picture_larger_than_other_pages_requests_is_seen():
    noise = np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), "BMP")
    with page() as served, urlopen(served.url + "see", file.getvalue()) as answer:
        assert len(json.load(answer)["pattern"]) == 108


def test_a_dropped_file_that_is_no_picture_and_an_empty_word_get_a_message(tab):
    with page() as served:
        tab.goto(served.url)
        tab.locator("#shelf button").nth(3).click()
        drop = tab.evaluate_handle(
            "() => { let d = new DataTransfer(); d.items.add(new File(['x'], 'a.txt')); return d }"
        )
        tab.dispatch_event("#drop", "drop", {"dataTransfer": drop})
        expect(tab.locator("#message")).to_contain_text("“a.txt”: this is not a picture")
        tab.click("#hear")
        expect(tab.locator("#message")).to_have_text("There is no word to hear.")


def test_the_command_serves_a_memory_file_until_ctrl_c(tab, photo, tmp_path):
    file = tmp_path / "kept.npz"
    atra = Atra()
    atra.hear(photo, "before")
    atra.save(file)
    command = [sys.executable, "-m", "atron", "atra", "--port", "0", "--memory", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            tab.goto(server.stdout.readline().strip())
            tab.locator("#shelf button").first.click()
            tab.fill("#word", "apple")
            tab.click("#hear")
            expect(tab.locator("#heard li")).to_have_text(["before×1", "apple×1"])
            tab.click("#reset")  # The question is dismissed, so nothing is forgotten.
            tab.click("#leak")
            expect(tab.locator("#real .bubble")).to_have_text("apple")
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()
    assert Atra.load(file).heard == {"before": 1, "apple": 1}


@pytest.mark.parametrize(
    ("path", "body", "headers", "answer"),
    [
        ("reset", b"", {"Origin": "http://other.example"}, "not other sites"),
        ("see", b"", {"Content-Length": str(2**30)}, f"{256 * 2**20:,} bytes at most"),
        ("hear", b'{"pattern": [1], "name": ""}', {}, "at least 108"),
        ("leak", b"[" * 9999, {}, "Invalid JSON"),
    ],
    ids=["another site", "too large", "short pattern", "no JSON"],
)
def test_a_bad_request_is_refused(path, body, headers, answer):
    with page() as served, pytest.raises(HTTPError) as refusal:
        urlopen(Request(served.url + path, body, headers))
    assert answer in refusal.value.read().decode()
