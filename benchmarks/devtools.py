"""Chromium with nothing attached but its own DevTools protocol, for readings of its memory.

Playwright would spoil them: while attached it makes the tab keep a copy of every response,
and each time that it attaches it leaves 0.7 MiB of its scripts in the page's heap.
"""

import contextlib
import itertools
import json
import shutil
import subprocess

import psutil

FLAGS = [
    *("--headless", "--no-sandbox", "--window-size=1440,900", "--remote-debugging-pipe"),
    # As under Playwright, it must call no service of its own.
    *("--disable-background-networking", "--disable-component-update", "--no-first-run"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]
# Chromium reads commands from descriptor 3, and answers on 4.
WITH_PIPES = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]


class Tab:
    def __init__(self, browser, url):
        self.browser, self._ids, self._session = browser, itertools.count(1), {}
        target = self.send("Target.createTarget", url=url)
        self._session = self.send("Target.attachToTarget", **target, flatten=True)

    def send(self, method, **parameters):
        asked = {"id": next(self._ids), "method": method, "params": parameters} | self._session
        self.browser.stdin.write(json.dumps(asked).encode() + b"\0")
        self.browser.stdin.flush()
        while (answer := self._receive()).get("id") != asked["id"]:
            pass
        return answer["result"]

    def evaluate(self, script):
        """The script's value, or None if it fails."""
        return self.send("Runtime.evaluate", expression=script)["result"].get("value")

    def _receive(self):
        message = bytearray()
        while (byte := self.browser.stdout.read(1)) not in (b"\0", b""):
            message += byte
        return json.loads(message)


@contextlib.contextmanager
def bare_tab(url, profile):
    command = [*WITH_PIPES, shutil.which("chromium"), *FLAGS, f"--user-data-dir={profile}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # In a session of its own, as a user's is: Linux shares the processor out by sessions.
    with psutil.Popen(command, **pipes, start_new_session=True) as browser:
        try:
            yield Tab(browser, url)
        finally:
            browser.terminate()
