import contextlib
import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from atron.monitor.log import LogWriter, encode
from atron.runner.society import Society
from atron.scenario import load_scenario

expect.set_options(timeout=30_000)


def record_run(folder, ticks, settings=None):
    society = Society(load_scenario(None, settings), 1)
    with LogWriter(folder, society.header()) as writer:
        for record in society.run(ticks):
            writer.append(encode(record))
    return folder


@pytest.fixture(scope="session")
def recorded():
    """Call with a folder, a number of ticks and settings, to have a society's log there."""
    return record_run


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """3,000 ticks in which the east village moves and a storm is called."""
    schedule = [
        {"tick": 1000, "change": "set", "values": {"villages.east.at": [100, 30]}},
        {"tick": 2100, "change": "weather", "weather": "storm", "ticks": 100},
    ]
    return record_run(tmp_path_factory.mktemp("finished"), 3000, {"schedule": schedule})


@pytest.fixture(scope="session")
def serving():
    """`with serving(*arguments) as url` runs an atron command that prints a page's address."""

    @contextlib.contextmanager
    def serve(*arguments):
        command = [sys.executable, "-m", "atron", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, text=True, **pipes) as process:
            try:
                printed = ""
                while not (address := re.search(r"http://\S+", printed)):
                    printed += (line := process.stdout.readline())
                    assert line, printed
                yield address[0]
            finally:
                process.send_signal(signal.SIGINT)
                assert "Traceback" not in process.communicate(timeout=60)[0]

    return serve


@pytest.fixture
def page(browser):
    """A tab in which no script may fail, and nothing may be fetched from another machine."""
    tab = browser.new_page(viewport={"width": 1280, "height": 800})
    faults = []
    tab.on("pageerror", lambda error: faults.append(error.stack))
    local = ("http://127.0.0.1:", "data:", "file:")
    tab.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
    yield tab
    tab.close()
    assert not faults
