"""For the tests of any page."""

import contextlib
import re

from playwright.sync_api import expect

from atron.base.web.page import SHARED

PATIENCE = 120_000  # milliseconds. A command that a page starts may have to compile.
expect.set_options(timeout=PATIENCE)


@contextlib.contextmanager
def tab(browser, width=1280, height=800):
    """A tab in which no script may fail, and nothing may be fetched from another machine.

    The same holds for the tabs that it opens.
    """
    faults = []
    local = ("http://127.0.0.1:", "data:", "file:", "blob:")
    with browser.new_context(viewport={"width": width, "height": height}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda failed: faults.append(failed.error.stack))
        context.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
        yield context.new_page()
    assert not faults


def untranslated(static):
    """The literal English texts of a page that neither its japanese.js nor the shared one has."""
    scripts = "".join(path.read_text("utf-8") for path in static.glob("*.js"))
    html = (static / "index.html").read_text("utf-8")
    texts = re.findall(r'\bsay\("(.+?)"', scripts)
    texts += re.findall(r'data-(?:say>|label=")([^<"]+)', html)
    assert texts
    japanese = "".join((folder / "japanese.js").read_text("utf-8") for folder in (static, SHARED))
    return [text for text in texts if f'"{text}":' not in japanese]
