"""A user's mind is kept from what is not its own, by Linux's Landlock (docs/faults.md).

Landlock only grants: a right on a folder holds for all below it. So to hide a folder, everything
beside it and beside each of its parents is granted instead.
"""

import contextlib
import ctypes
import hashlib
import os
import struct
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import platformdirs

from atron.process import say

TRUST = "ATRON_TRUST_MINDS"
ADVICE = f"A mind may write only to its home, and use no network. {TRUST}=1 lifts that."

# From <linux/landlock.h> and <linux/prctl.h>.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NET_PORT, _NO_NEW_PRIVILEGES = 1, 1, 2, 38
_EXECUTE, _WRITE, _READ, _LIST, _CONNECT_LOCALLY = 1, 2, 4, 8, 1 << 16
_CONNECT_TCP, _BOTH = 2, 3
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}  # how many there are, from each version on
_NETWORK_SINCE, _SIGNALS_SINCE = 4, 6

_MARKS = "run.json", "snapshot.atron"  # of a run's folder, and of a home


def is_trusted() -> bool:
    return os.environ.get(TRUST) == "1"


def confine(
    kind: str, home: Path, hidden: Iterable[Path] = (), reach: Path | int | None = None
) -> None:
    """From now on this process reads no `hidden` folder, and writes only to `home` and a cache.

    It can `reach` only the local sockets in that folder, or that TCP port.
    """
    if is_trusted():
        return
    version = _call(_CREATE_RULESET, None, 0, _ASK_VERSION) if sys.platform == "linux" else -1
    if version < 1:
        say(f"This system has no Landlock, so the mind {kind} can do all that you can.")
        return
    known = (1 << max(n for since, n in _FILE_RIGHTS.items() if since <= version)) - 1
    handled = known, _BOTH * (version >= _NETWORK_SINCE), _BOTH * (version >= _SIGNALS_SINCE)
    rules = _checked(_call(_CREATE_RULESET, struct.pack("3Q", *handled), 24, 0))

    def grant(path: str | Path, rights: int) -> None:
        with contextlib.suppress(OSError):  # What cannot be opened is simply not granted.
            place = os.open(path, os.O_PATH)
            _call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights & known, place), 0)
            os.close(place)

    grant("/", _LIST)
    for path in _all_but({Path("/dev"), Path("runs"), home, *hidden}):
        grant(path, _READ | _EXECUTE)
    for device in "null", "zero", "random", "urandom":
        grant(f"/dev/{device}", _READ | _WRITE)
    for folder in _furnish(kind, home):
        grant(folder, known)
    if isinstance(reach, Path):
        grant(reach, _CONNECT_LOCALLY)
    elif reach:
        _call(_ADD_RULE, rules, _NET_PORT, struct.pack("2Q", _CONNECT_TCP, reach), 0)
    _checked(_libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_long, (1, 0, 0, 0))))
    _checked(_call(_RESTRICT_SELF, rules, 0))
    os.close(rules)


def _all_but(hidden: set[Path]) -> Iterator[str]:
    """Runs and homes that lie beside the way to a hidden folder are left out too."""
    ends = {path.resolve() for path in hidden}
    ways = {parent for end in ends for parent in end.parents}
    skipped = {str(path) for path in ends | ways}
    for way in ways:
        if ends.isdisjoint([way, *way.parents]):
            with contextlib.suppress(OSError), os.scandir(way) as entries:
                for entry in entries:
                    marked = (os.access(f"{entry.path}/{mark}", os.F_OK) for mark in _MARKS)
                    if not (entry.is_symlink() or entry.path in skipped or any(marked)):
                        yield entry.path


def _furnish(kind: str, home: Path) -> tuple[Path, Path]:
    """The folders that it may write to. Compiled code is shared only by minds of one class."""
    from atron.compiled import cache_in  # The launcher imports this module, and needs no numba.

    name = hashlib.sha256(f"{Path.cwd()} {kind}".encode()).hexdigest()[:16]
    cache = platformdirs.user_cache_path("atron") / "minds" / name
    for folder in home, cache:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ["ATRON_HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(home.resolve())
    cache_in(cache)
    return home, cache


_libc = ctypes.CDLL(None, use_errno=True)


def _call(*arguments: int | bytes | None) -> int:
    return int(_libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(f"cannot confine a mind: {os.strerror(ctypes.get_errno())}")
    return result
