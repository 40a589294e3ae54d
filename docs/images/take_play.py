"""Take docs/images/play.png: `python docs/images/take_play.py`. It needs Chromium and Playwright.

It joins a society that has a language, and plays as a person would: it runs to each voice, and
names what it finds there. The picture is of a moment at which it and a robot say the same word.
"""

import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ATRON = [sys.executable, "-m", "atron"]
PICTURE = Path(__file__).with_name("play.png")


def play_until_lively(page):
    named = set()
    while True:
        page.wait_for_timeout(100)
        moments = page.request.get(f"{page.url}news").json().get("moments", [])
        voices = [voice for moment in moments[-6:] for voice in moment["percept"]["voices"][:1]]
        if not voices:
            continue
        now, (word, *at) = moments[-1]["percept"], voices[-1]
        looks = {look for look, *_ in now["things"]}
        goal = at if math.dist(now["position"], at) > 6 else None
        page.request.post(f"{page.url}act", data={"goal": goal, "run": True})
        if goal or len(looks) != 1:
            continue
        page.locator(f"#voices [data-name='{word}'] button").dispatch_event("click")
        page.keyboard.press("Space")
        named |= looks
        bright = now["weather"] == "clear" and not now["night"]
        apart = all(math.dist(now["position"], at) > 3 for _, *at in now["things"] + now["robots"])
        if len(named) > 1 and bright and apart and now["robots"]:
            return


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run = Path(folder, "run")
        subprocess.run([*ATRON, "run", "--seed=1", "--ticks=12000", f"--out={run}"], check=True)
        resume = [*ATRON, "resume", run, "--ticks=100000", "--rate=6", "--port=0"]
        society = subprocess.Popen(resume, stderr=subprocess.PIPE, text=True)
        next(line for line in society.stderr if "http://" in line)  # The world is there.
        player = subprocess.Popen([*ATRON, "play", "--run", run], stderr=subprocess.PIPE, text=True)
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 760})
            page.goto(player.stderr.readline().split()[-1])
            page.click("#join")
            play_until_lively(page)
            page.wait_for_timeout(300)  # for its own bubble
            page.screenshot(path=PICTURE)
        finally:
            for process in player, society:
                process.terminate()
                process.communicate()
    Image.open(PICTURE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
