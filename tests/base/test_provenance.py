import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from atron.base import provenance as module
from atron.base.provenance import provenance


def arithmetic_with(**variables):
    code = "from atron.base.provenance import arithmetic; print(arithmetic())"
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def test_another_kind_of_processor_has_another_fingerprint():
    if platform.libc_ver()[0] != "glibc" or " fma " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("only glibc on a processor with FMA can play another machine")
    assert arithmetic_with() == provenance().arithmetic
    other = arithmetic_with(GLIBC_TUNABLES="glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4")
    assert other != provenance().arithmetic


@pytest.mark.parametrize(
    ("file", "decides"),
    [
        ("core_world/world.py", True),
        ("robot/mind/mind.py", True),
        ("monitor/measures/lexicon.py", True),
        ("monitor/web/live.py", False),
        ("cli/__init__.py", False),
    ],
)
def test_the_digest_follows_the_code_that_decides_results(file, decides, tmp_path, monkeypatch):
    copy = tmp_path / file
    copy.parent.mkdir(parents=True)
    shutil.copy(module._PACKAGE / file, copy)
    monkeypatch.setattr(module, "_PACKAGE", tmp_path)
    before = provenance.__wrapped__().code
    copy.write_bytes(copy.read_bytes() + b"EDITED = 1\n")
    assert (provenance.__wrapped__().code != before) == decides
