"""Takes page.png and side-by-side.png anew: python docs/images/take_page.py

It runs the default society and a branch with scrambled voices, and photographs the page at a
lively moment.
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
TICKS = range(8000, 12000)  # The pictures are of one of these.
FORK = {"tick": 1000, "settings": {"channel": "scrambled"}}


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


def logged(folder, header, records):
    with LogWriter(folder, header) as writer:
        writer.append(b"".join(map(encode, records)))
    (folder / "run.json").write_text("{}")  # The page then offers what it does in a local run.
    return folder


def main():
    society = Society(load_scenario(None), SEED)
    header, past = society.header(), list(society.run(FORK["tick"]))
    branch = past + list(society.copy(FORK["settings"]).run(TICKS.stop))
    trunk = past + list(society.run(TICKS.stop))
    tick = max(TICKS, key=lambda tick: liveliness(trunk[tick - 7 : tick]))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        first = logged(Path(scratch, "trunk"), header, trunk[:tick])
        second = logged(Path(scratch, "scrambled"), header | {"forks": [FORK]}, branch[:tick])
        live = LivePage(first, paused)
        live.world_is_there = True
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, shown, query, height in (
            ("page.png", live, "", 900),
            ("side-by-side.png", LivePage(first, beside=second), "?beside=1", 1185),
        ):
            size = {"width": 1480, "height": height}
            page = browser.new_page(viewport=size, device_scale_factor=1.25)
            with shown.server:
                page.goto(shown.url + query)
                for heading in page.locator(".as-of").all():
                    expect(heading).to_have_text(f"at tick {tick:,}", timeout=120_000)
                page.screenshot(path=Path(__file__).with_name(name))


if __name__ == "__main__":
    main()
