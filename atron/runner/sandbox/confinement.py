"""A user's mind or rule is kept from what is not its own (docs/confinement.md).

Landlock only grants: a right on a folder holds for all below it. So to hide a folder, everything
beside it and beside each of its parents is granted instead.
"""

import contextlib
import errno
import hashlib
import os
import platform
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from atron.base.process import pulse, say
from atron.protocol.sockets import RELAYS
from atron.runner.sandbox import known_folders, landlock, relay, seccomp
from atron.runner.sandbox.landlock import CONNECT, EXECUTE, LIST, MANAGE_FILES, READ, WRITE

TRUST = "ATRON_TRUST_MINDS"
ADVICE = f"A mind may write only to its home, and use no network. {TRUST}=1 lifts that."

_MARKS = "run.json", "snapshot.atron"  # of a run's folder, and of a home
_PRIVATE_PARTS = "world", "robots", "guests", "snapshot.atron", "earlier", "kept", "diary"
_METADATA_EVENTS = frozenset({"os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"})


def confine(
    code: Sequence[str],
    home: Path,
    hidden: Iterable[Path] = (),
    world: str | None = None,
    sockets: Path | None = None,
    readable: Iterable[Path] = (),
) -> None:
    """From now on this process writes only to `home`, and reads no other home but `readable`.

    Call it before the user's `code` is imported, and before any thread starts. The process can
    reach the local sockets in the folder `sockets`, or else the address `world`, and no other.
    """
    os.environ["ATRON_HOME"] = str(home.resolve())
    if os.environ.get(TRUST) == "1":
        return
    abi = landlock.version()
    if not abi or platform.machine() not in seccomp.MACHINES:
        say(f"This system cannot confine {' and '.join(code)}, which can do all that you can.")
        return
    if world and not sockets:
        path = relay.start(world)
        RELAYS[world], sockets = f"ipc://{path}", path.parent
    writable = _prepare(code, home)
    unreadable = {Path("/dev"), Path("runs"), home, *hidden, *_other_runs_and_homes()}
    grants = [
        ("/", LIST),
        *((path, READ | EXECUTE) for path in _all_but(unreadable)),
        *((str(path), READ) for path in readable),
        *((f"/dev/{device}", READ | WRITE) for device in ("null", "zero", "random", "urandom")),
        *((str(folder), MANAGE_FILES) for folder in writable),
        *([(str(sockets), CONNECT)] if sockets else []),
        *([(file, READ | WRITE | landlock.TRUNCATE)] if (file := pulse()) else []),
    ]
    landlock.keep_only(grants, abi)
    seccomp.restrict(guard_truncation=abi < landlock.TRUNCATION_SINCE)
    sys.addaudithook(partial(_refuse_metadata_outside, writable))


def _other_runs_and_homes() -> Iterator[Path]:
    """Of one that also holds the user's code, as after `--out .`, only the minds and keys."""
    needed = {parent for path in ("", *sys.path) for parent in Path(path, "_").resolve().parents}
    for folder in known_folders.remembered():
        if _is_marked(str(folder)):
            yield from (folder / part for part in _PRIVATE_PARTS) if folder in needed else [folder]


def _all_but(hidden: set[Path]) -> Iterator[str]:
    """Runs and homes that lie beside the way to a hidden folder are left out too."""
    ends = {path.resolve() for path in hidden}
    ways = {parent for end in ends for parent in end.parents}
    skipped = {str(path) for path in ends | ways}
    for way in ways:
        if ends.isdisjoint([way, *way.parents]):
            with contextlib.suppress(OSError), os.scandir(way) as entries:
                for entry in entries:
                    if not (entry.is_symlink() or entry.path in skipped or _is_marked(entry.path)):
                        yield entry.path


def _is_marked(folder: str) -> bool:
    return any(os.access(f"{folder}/{mark}", os.F_OK) for mark in _MARKS)


def _prepare(code: Sequence[str], home: Path) -> list[Path]:
    """The folders that it may write to. Compiled code is shared only by minds of the same code."""
    # The launcher imports this module, and needs no numba.
    from atron.base.kernel_cache import cache_apart

    key = hashlib.sha256(os.fsencode(" ".join([str(Path.cwd()), *code]))).hexdigest()
    cache = cache_apart(f"mind-{key[:16]}")
    with contextlib.suppress(OSError):  # Then it compiles at every start.
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)
    os.environ["TMPDIR"] = tempfile.tempdir = str(home.resolve())
    return [home.resolve(), cache.resolve()]


def _refuse_metadata_outside(own: list[Path], event: str, arguments: tuple[Any, ...]) -> None:
    """The filter makes these calls do nothing. This only tells a mistaken mind so, by an error."""
    if event in _METADATA_EVENTS:
        target, folder = arguments[0], -1 if "xattr" in event else arguments[-1]
        name = f"/proc/self/fd/{target}" if isinstance(target, int) else os.fsdecode(target)
        path = Path(f"/proc/self/fd/{folder}" if folder >= 0 else "", name).resolve()
        if not any(map(path.is_relative_to, own)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
