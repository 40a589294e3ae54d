"""What made a result. The same scenario and seed give the same run wherever this is the same."""

import hashlib
import math
from array import array
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parents[1]
# Every other folder (pages, commands, checks, the workbench) only shows or starts a run.
_DECIDING = "base", "core_world", "lab", "monitor", "protocol", "robot", "runner", "scenario"
_PROBES = 8000  # glibc's variants differ in the last bit for about one argument in a thousand.


class Provenance(NamedTuple):
    """Store it with `_asdict()`."""

    version: str  # Atron's
    code: str  # a digest of the source that decides results
    arithmetic: str  # a digest of what this machine's exp, log, sin and others return


@cache
def provenance() -> Provenance:
    return Provenance(version("atron"), _code(), arithmetic())


@cache
def arithmetic() -> str:
    """The C library picks these functions by processor, and kernels call the same ones."""
    points = [n / 997 for n in range(1, _PROBES)]
    results = array("d")
    for function in math.exp, math.log, math.sin, math.cos, math.tanh:
        results.extend(map(function, points))
    for function_of_two in math.pow, math.atan2:
        results.extend(map(function_of_two, points, reversed(points)))
    return hashlib.sha256(results).hexdigest()[:16]


def _code() -> str:
    digest = hashlib.sha256()
    for name in _DECIDING:
        folder = (_PACKAGE / name).resolve()
        for path in sorted(folder.rglob("*.py")):
            if "web" not in path.relative_to(folder).parts:
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
