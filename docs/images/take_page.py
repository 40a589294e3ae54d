"""Takes page.png anew: python docs/images/take_page.py

It runs the default society, pauses it at a lively moment, and photographs the live page.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from atron.monitor.log import LogWriter, encode
from atron.monitor.web.live import LivePage
from atron.runner.society import Society
from atron.scenario import load_scenario

SEED = 1
TICKS = range(8000, 12000)  # The picture is of one of these.


def liveliness(recent):
    """Speakers who stand apart, in daylight, away from the edges, and are heard."""
    now = recent[-1]
    said = [event for record in recent for event in record["events"] if event["event"] == "said"]
    places = {(x // 25, y // 15) for x, y in (now["robots"][event["robot"]] for event in said)}
    heard = {(event["robot"], hearer) for event in said for hearer in event["heard"]}
    spread = {(x // 6, y // 6) for x, y in now["robots"].values() if min(x, y) > 4}
    fine = all(not record["night"] and record["weather"] == "clear" for record in recent)
    return fine * (3 * len(places) + min(len(heard), 8) + 2 * len(spread))


async def paused(_):
    return {"paused": True, "rate": 20.0}


def main():
    society = Society(load_scenario(None), SEED)
    records = list(society.run(TICKS.stop))
    tick = max(TICKS, key=lambda tick: liveliness(records[tick - 7 : tick]))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch, "default")
        with LogWriter(folder, society.header()) as writer:
            writer.append(b"".join(map(encode, records[:tick])))
        (folder / "run.json").write_text("{}")  # The page then offers what it does in a local run.
        live = LivePage(folder, paused)
        live.world_is_there = True
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1480, "height": 880}, device_scale_factor=1.25)
        with live.server:
            page.goto(live.url)
            expect(page.locator(".as-of")).to_have_text(f"at tick {tick:,}", timeout=60_000)
            page.screenshot(path=Path(__file__).with_name("page.png"))


if __name__ == "__main__":
    main()
