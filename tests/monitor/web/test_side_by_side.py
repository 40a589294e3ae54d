"""A trunk and its branch in one page, and in one report."""

import tomllib
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from atron.cli import watch
from atron.monitor.log import Log
from atron.monitor.web.report import write_report

FORK = {"tick": 100, "settings": {"mind.speech": "hebb"}}
# How many pixels of a chart have the first run's colour, and how many the second's.
COLOURS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const count = (...colour) => data.filter((_, at) => at % 4 === 0 && data[at + 3] > 128
    && colour.every((part, i) => Math.abs(data[at + i] - part) < 12)).length;
  return [count(0xf2, 0xb1, 0x34), count(0xed, 0xf0, 0xf7)];
}"""


def society(apart_from):
    """All say one word for a lion, until each begins to say its own."""

    def keys(tick):
        said = {"event": "said", "saw": ["lion"]}
        words = {f"r{n}": n * (tick > apart_from) for n in range(1, 9)}
        events = [said | {"robot": robot, "word": word} for robot, word in words.items()]
        return {"events": [*events, {"event": "hurt", "robot": "r1", "thing": f"at {tick}"}]}

    return keys


@pytest.fixture(scope="module")
def runs(written, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    lion = {"things": {"lion": {"attributes": "A", "count": 1, "harm": 0.5}}}
    trunk = written(folder / "trunk", 300, society(300), lion)
    return trunk, written(folder / "branch", 400, society(100), lion, forks=[FORK])


@pytest.fixture(params=["view", "report"])
def both(request, page, serving, runs):
    if request.param == "view":
        with serving("view", *runs, "--port", 0) as url:
            page.goto(url)
            yield page
    else:
        watch.report(*runs)
        page.goto((runs[1] / "beside.html").as_uri())
        yield page


def test_two_runs_keep_in_step_with_their_curves_in_one_chart(both):
    agreement = both.locator("[data-measure=agreement]")
    newest = both.locator(".events li:first-child time")
    expect(both.locator("#tick")).to_have_text("400")
    expect(both.locator(".caption")).to_have_text(
        ["trunk seed 1 · its log ends at tick 300", "branch forked at tick 100: mind.speech = hebb"]
    )
    expect(both.locator(".as-of")).to_have_text(["at tick 300", "at tick 400"])
    expect(agreement.locator("output")).to_have_text(["1.00", "0.00"])
    assert min(agreement.locator("canvas").evaluate(COLOURS)) > 60

    for tick, figures in (50, ["1.00", "1.00"]), (200, ["1.00", "0.00"]):
        both.locator("#scrubber").fill(str(tick))
        expect(both.locator(".as-of")).to_have_text([f"at tick {tick}"] * 2)
        expect(agreement.locator("output")).to_have_text(figures)
    both.keyboard.press(".")
    expect(newest).to_have_text(["201", "201"])
    both.keyboard.press("f")
    expect(both.locator(".robot-card b")).to_have_text(["r1", "r1"])

    both.set_viewport_size({"width": 360, "height": 740})
    both.click("#language")
    expect(both.locator(".caption").last).to_contain_text("ティック 100 で分岐")
    assert both.evaluate("document.documentElement.scrollWidth") == 360


def test_the_report_of_a_fork_of_the_minds_shows_their_new_settings(page, runs, tmp_path):
    page.goto(write_report([Log(runs[1])], tmp_path / "report.html").as_uri())
    expect(page.locator("#run")).to_contain_text("forked at tick 100: mind.speech = hebb")
    page.click("summary")
    expect(page.locator("#summary pre")).to_contain_text('speech = "hebb"')
    files = [unquote(link.get_attribute("href")) for link in page.locator("#summary a").all()]
    rules = [tomllib.loads(file.partition(",")[2])["mind"]["speech"] for file in files]
    assert rules == [Log(runs[0]).header["scenario"]["mind"]["speech"], "hebb"]
    assert rules[0] != "hebb"
