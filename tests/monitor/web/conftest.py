import contextlib
import re
import signal
import subprocess
import sys

import pytest
from pages import tab

from atron.monitor.log import LogWriter, encode, gap, header
from atron.monitor.web.live import LivePage
from atron.runner.society import Society
from atron.scenario import load_scenario


def record_run(folder, ticks, settings=None, scenario=None):
    society = Society(load_scenario(scenario, settings), 1)
    with LogWriter(folder, society.header()) as writer:
        for record in society.run(ticks):
            writer.append(encode(record))
    return folder


@pytest.fixture(scope="session")
def recorded():
    """Call with a folder, a number of ticks and settings, to have a society's log there."""
    return record_run


@pytest.fixture(scope="session")
def written():
    """Call with a folder and a function from a tick to its record's keys, to write a log by hand.

    The eight robots stand in two groups, at the two villages.
    """

    def write(folder, ticks, keys=lambda tick: {}, settings=None, missing=(), **more):
        scenario = load_scenario(None, settings).model_dump(mode="json")
        homes = [village["at"] for village in scenario["villages"].values()]
        robots = {f"r{number + 1}": homes[number // 4] for number in range(8)}
        plain = {"weather": "clear", "night": False, "robots": robots, "things": [], "events": []}
        with LogWriter(folder, header(1, scenario) | more) as writer:
            for tick in range(1, ticks + 1):
                if tick not in missing:
                    writer.append(encode({"kind": "tick", "tick": tick} | plain | keys(tick)))
                elif tick == missing[-1]:
                    writer.append(encode(gap(missing[0], tick)))
        return folder

    return write


@pytest.fixture
def show(page):
    """Call with one or two folders, to open their replay in `page`."""
    with contextlib.ExitStack() as servers:

        def open_replay(folder, beside=None, query=""):
            server = servers.enter_context(LivePage(folder, beside=beside).server)
            page.goto(server.url + query)

        yield open_replay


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
    def serve(*arguments, **options):
        command = [sys.executable, "-m", "atron", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, text=True, **pipes, **options) as process:
            try:
                printed = ""
                while not (address := re.search(r"http://\S+", printed)):
                    printed += (line := process.stdout.readline())
                    assert line, printed
                yield address[0]
            finally:
                process.send_signal(signal.SIGINT)
                printed = process.communicate(timeout=60)[0]
                assert not printed.count("Traceback"), printed

    return serve


@pytest.fixture
def page(browser):
    with tab(browser) as opened:
        yield opened
