"""A user's mind is kept from what is not its own (docs/faults.md).

Landlock only grants: a right on a folder holds for all below it. So to hide a folder, everything
beside it and beside each of its parents is granted instead.
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from atron.base.process import pulse, say
from atron.runner.sandbox import linux
from atron.runner.sandbox.linux import CONNECT, EXECUTE, KEEP_HOUSE, LIST, READ, WRITE

TRUST = "ATRON_TRUST_MINDS"
ADVICE = f"A mind may write only to its home, and use no network. {TRUST}=1 lifts that."

_MARKS = "run.json", "snapshot.atron"  # of a run's folder, and of a home


def confine(
    kind: str, home: Path, hidden: Iterable[Path] = (), reach: Path | int | None = None
) -> None:
    """From now on this process reads no `hidden` folder, and writes only to `home` and a cache.

    It can `reach` only the local sockets in that folder, or that TCP port.
    """
    if os.environ.get(TRUST) == "1":
        return
    if not linux.landlock_version():
        say(f"This system has no Landlock, so the mind {kind} can do all that you can.")
        return
    grants = [
        ("/", LIST),
        *((path, READ | EXECUTE) for path in _all_but({Path("/dev"), Path("runs"), home, *hidden})),
        *((f"/dev/{device}", READ | WRITE) for device in ("null", "zero", "random", "urandom")),
        *((str(folder), KEEP_HOUSE) for folder in _furnish(kind, home)),
    ]
    if isinstance(reach, Path):
        linux.keep_only([*grants, (reach, CONNECT)], port=None)
    else:
        linux.keep_only(grants, port=reach)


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
    # The launcher imports this module, and needs no numba.
    from atron.base.kernel_cache import cache_apart

    cache = cache_apart(f"mind-{hashlib.sha256(f'{Path.cwd()} {kind}'.encode()).hexdigest()[:16]}")
    for folder in home, cache:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    pulse()  # Later it can renew that file, but not make it.
    os.environ["ATRON_HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(home.resolve())
    return home, cache
