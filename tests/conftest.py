import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# A shell's background job ignores SIGINT, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Before the whole suite, compile the kernels once. Else each worker would do so."""
    config = session.config
    if config.args_source != config.ArgsSource.ARGS and not hasattr(config, "workerinput"):
        with subprocess.Popen([sys.executable, "-P", "-m", "atron.runner.warm_up"]):
            in_one_loop = "import atron; atron.society().skip(10)"
            subprocess.run([sys.executable, "-P", "-c", in_one_loop], check=True)


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left alone with one at the end."""
    longest = "test_compose", "test_users", "test_faults", "test_install", "test_examples"
    items.sort(key=lambda item: item.path.stem not in longest)


@pytest.fixture(scope="session")
def missing():
    """Call with the reason when a tool is absent: a skip for users, a failure in CI."""
    return pytest.fail if os.environ.get("ATRON_TEST_EVERYTHING") else pytest.skip


@pytest.fixture(scope="session")
def atron_command():
    """Run `atron ARGUMENTS` as a user would, and return the finished process."""

    def call(*arguments, **options):
        command = [sys.executable, "-m", "atron", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return call


@pytest.fixture(scope="module")
def browser(missing, tmp_path_factory):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or missing("Chromium is not installed")
    command = [sys.executable, "-P", str(Path(__file__).with_name("steady_chromium.py")), chromium]
    launcher = tmp_path_factory.mktemp("browser") / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    launcher.chmod(0o700)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=launcher)
