"""Take docs/images/mind.png: `python docs/images/take_mind.py`. It needs Chromium and Playwright.

It watches r1 in a real run, and holds the view at a moment in which every panel has something to
show: a thing in sight, a word understood, and the activation in a valley.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ATRON = [sys.executable, "-m", "atron"]
PICTURE = Path(__file__).with_name("mind.png")
HOLD_IF_LIVELY = r"""() => {
  const [, sees, hears] = /sees (.*), and hears (.*)\./.exec(around.ariaLabel ?? "") ?? [];
  const lively = sees && !/^(nothing|robot|, )+$/.test(sees) && hears !== "nothing"
    && Number(energy.textContent.slice(1)) > 2 && hearings.firstChild.querySelector(".kind");
  if (lively) hold.click();
  return lively;
}"""

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    run = Path(folder, "run")
    subprocess.run([*ATRON, "run", "--seed=1", "--ticks=12000", f"--out={run}"], check=True)
    society = subprocess.Popen([*ATRON, "resume", run, "--ticks=100000", "--rate=12"])
    view = subprocess.Popen([*ATRON, "mind", run, "r1"], stdout=subprocess.PIPE, text=True)
    try:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860}, device_scale_factor=1.25)
        page.goto(view.stdout.readline().strip())
        page.wait_for_function(HOLD_IF_LIVELY, polling=30, timeout=900_000)
        page.evaluate("document.getElementById('hold').hidden = true")
        page.screenshot(path=PICTURE, animations="disabled")
    finally:
        for process in view, society:
            process.terminate()
            process.wait()
Image.open(PICTURE).save(PICTURE, optimize=True)
