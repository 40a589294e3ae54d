"""What the page says of a language, on logs whose words are known."""

import re

import pytest
from playwright.sync_api import expect

from atron.monitor.log import Log
from atron.monitor.measures import catalog
from atron.monitor.measures.lexicon import syllables
from atron.monitor.web.report import write_report

LOOKS = ["A", "B", "AB", "C", "AC", "BC", "ABC", "D"]
THINGS = {f"k{looks}": {"attributes": looks, "count": 1, "food": 0.5} for looks in LOOKS}
# The first three syllables are pa for things with A, B and C.
COMPOSED = {kind: 16 * ("A" in kind) + 8 * ("B" in kind) + 4 * ("C" in kind) for kind in THINGS}
ARBITRARY = dict(zip(THINGS, [5, 30, 9, 18, 27, 12, 3, 23], strict=True))

# Notes where the field's texts are put: a text is drawn once on a canvas of its own, then copied.
NOTE_TEXTS = """
const pen = CanvasRenderingContext2D.prototype;
const { fillText, drawImage, clearRect } = pen;
pen.fillText = function (text, ...rest) {
  const { width, actualBoundingBoxAscent: up, actualBoundingBoxDescent: down } = this.measureText(text);
  const bubble = this.textAlign === "right" && [this.canvas.width - 8, this.canvas.height - 16];
  this.canvas.holds = [text, ...(bubble || [width, up + down])];
  fillText.call(this, text, ...rest);
};
pen.clearRect = function (...area) {
  this.canvas.texts = [];
  clearRect.apply(this, area);
};
pen.drawImage = function (image, ...place) {
  const [x, y, width, height] = place;
  if (image.holds) this.canvas.texts?.push([...image.holds, x + width / 2, y + height / 2]);
  drawImage.call(this, image, ...place);
};
"""  # noqa: E501


def speaking(west, east=None):
    """Every robot names each kind in turn: r1 to r4 by the words `west`, the rest by `east`."""

    def keys(tick):
        kind = list(west)[tick % len(west)]
        words = [west[kind]] * 4 + [(east or west)[kind]] * 4
        said = {"event": "said", "saw": [kind], "heard": []}
        return {"events": [said | {"robot": f"r{n}", "word": w} for n, w in enumerate(words, 1)]}

    return keys


def test_the_words_table_shows_which_syllables_follow_which_attributes(
    page, show, written, tmp_path
):
    show(written(tmp_path, 60, speaking(COMPOSED), {"things": THINGS}))
    boxes = page.locator(".grammar p > span")
    expect(boxes).to_have_text(["1A→pa", "2B→pa", "3C→pa", "4", "5"])
    boxes.nth(1).focus()
    expect(page.locator(".marked")).to_have_text(["B"] * 4 + ["pa"] * 4)
    page.click("#language")
    expect(boxes.first).to_have_text("1A→パ")


def test_arbitrary_words_are_called_holistic(page, show, written, tmp_path):
    show(written(tmp_path, 60, speaking(ARBITRARY), {"things": THINGS}))
    expect(page.locator(".grammar")).to_contain_text("Holistic")


def test_two_dialects_show_by_village_and_agreement_leads(page, show, written, tmp_path):
    east = {kind: word + 1 for kind, word in COMPOSED.items()}
    show(written(tmp_path, 60, speaking(COMPOSED, east), {"things": THINGS}))
    expect(page.locator(".villages th")).to_have_text(["west", "east"])
    spoken = [syllables(word) for words in (COMPOSED, east) for word in words.values()]
    expect(page.locator(".villages td")).to_have_text(spoken)
    expect(page.locator(".robots .dialect")).to_have_count(4 * len(THINGS))
    expect(page.locator(".grammar p")).to_have_text(
        [f"{village}1A→pa2B→pa3C→pa45" for village in ("west", "east")]
    )
    page.locator(".grammar [tabindex]").last.focus()
    expect(page.locator(".villages tr:last-child .marked")).to_have_text(["pa"] * 4)
    first = page.locator("figure").first
    expect(first.locator("select")).to_have_value("agreement")
    expect(first.locator("output")).to_have_text(f"{12 / 28:.2f}")


def test_the_chance_line_leaves_out_kinds_of_which_there_are_none(page, show, written, tmp_path):
    two = {kind: THINGS[kind] for kind in ("kA", "kB")}
    padded = {kind: thing | {"count": int(kind in two)} for kind, thing in THINGS.items()}
    pictures = []
    for name, things in {"two": two, "padded": padded, "eight": THINGS}.items():
        show(written(tmp_path / name, 120, settings={"things": things}))
        expect(page.locator(".as-of")).to_have_text("at tick 120")
        expect(page.locator(".words th[scope=col]")).to_have_count(8 if name == "eight" else 2)
        chart = page.locator("[data-measure=lexicon_score] canvas")
        pictures.append(chart.evaluate("canvas => canvas.toDataURL()"))
    assert pictures[0] == pictures[1] != pictures[2]


def test_figures_over_a_gap_say_so_in_the_page_and_the_report(page, show, written, tmp_path):
    folder = written(tmp_path, 400, speaking(COMPOSED), {"things": THINGS}, range(101, 151))
    agreement, late = (
        page.locator(f"[data-measure={m}] output") for m in ("agreement", "lexicon_score")
    )
    show(folder, query="?tick=100")
    expect(agreement).to_have_text("1.00")
    expect(page.locator("#starred")).to_be_hidden()
    page.click("#now")
    expect(agreement).to_have_text("1.00*")
    expect(page.locator("[data-measure=food] output")).to_have_text("0*")
    expect(late).to_have_text("1.00")  # It is taken from the last quarter.
    expect(page.locator("#starred")).to_be_visible()
    page.goto(write_report([Log(folder)], tmp_path / "report.html").as_uri())
    expect(page.locator("#summary")).to_contain_text(re.compile(r"1.00\*Agreement.*lacks 50 ticks"))


def test_a_measure_reaches_page_and_report_from_its_declaration(
    page, show, written, tmp_path, monkeypatch
):
    monkeypatch.setitem(catalog.MEASURES, "ticks_squared", None)  # so that it is removed again

    @catalog.measure(whole=True)
    def ticks_squared(run):
        """For this test."""
        return run.tick**2

    show(written(tmp_path, 60))
    page.locator("figure select").last.select_option(label="Ticks squared")
    expect(page.locator("figure output").last).to_have_text("3,600")
    page.goto(write_report([Log(tmp_path)], tmp_path / "report.html").as_uri())
    expect(page.locator("#summary")).to_contain_text("3,600Ticks squared")


@pytest.mark.parametrize("place", [(60, 40), (0, 0)])
def test_robots_on_one_spot_all_show_their_names(page, show, written, tmp_path, place):
    names = [f"r{number}" for number in range(1, 12)] + ["WWWmmm"]
    said = {"event": "said", "robot": "r1", "word": 31, "saw": []}
    crowd = {"robots": dict.fromkeys(names, place), "events": [said]}
    page.add_init_script(NOTE_TEXTS)
    show(written(tmp_path, 3, lambda tick: crowd))
    texts = page.wait_for_function("field.texts?.length > 2 && field.texts").json_value()
    assert set(names) <= {text for text, *_ in texts}
    size = page.locator("#field").bounding_box()
    for number, (text, width, height, x, y) in enumerate(texts):
        assert 0 < x < size["width"], text
        assert 0 < y < size["height"], text
        for other, w, h, u, v in texts[:number]:
            assert 2 * abs(x - u) >= width + w or 2 * abs(y - v) >= height + h, (text, other)
