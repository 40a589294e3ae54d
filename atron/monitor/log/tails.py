"""Cutting a log back to a tick at which the run goes on. What is cut off is never just deleted.

A tail becomes DIR/set-aside/FIRST-LAST.N.jsonl, a log in its own right. While its name ends in
`.pending`, the run is trying to make the same ticks again, and if it does, the file is removed.
"""

import contextlib
import itertools
import mmap
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from atron.base.process import say
from atron.base.storage import writing_whole
from atron.monitor.log import segments
from atron.monitor.log.files import NAME, Log, encode, gap
from atron.monitor.log.lines import decode, end_of, offset_after

FOLDER = "set-aside"


class Tail(NamedTuple):
    first: int
    last: int
    path: Path


def same(logged: bytes, made: bytes) -> bool:
    """Whether a line that was made again is the logged one. A later release may add keys."""
    return logged == made or _covers(decode(made), decode(logged))


def repair(folder: Path) -> None:
    """After a power cut a file may be empty, or hold zeros. The log ends before the damage."""
    path = folder / NAME
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("r+b") as file:
        with mmap.mmap(file.fileno(), 0) as whole, contextlib.suppress(ValueError):
            if whole.find(b"\n") >= 0 > whole.find(b"\0"):
                end_of(file)
                return
        sound = file.seek(0)
        with contextlib.suppress(ValueError):
            for line in file:
                if not line.endswith(b"\n"):
                    break
                decode(line)
                sound += len(line)
        file.seek(sound)
        with writing_whole(aside := _free_name(folder, "damaged")) as rest:
            shutil.copyfileobj(file, rest)
        file.truncate(sound)
    say(f"{path} is damaged from byte {sound:,} on. That part is now {aside}.")


def cut(folder: Path, tick: int, pending: bool = True) -> Path:
    """Make `tick` the log's last, and return the file of the tail. No writer may be open.

    At each moment the log is a beginning of what it was, so this can be done again after a crash.
    """
    log = Log(folder)
    head = encode(log.header)
    aside = _free_name(folder, f"{tick + 1}-{log.last_tick}", ".pending" * pending)
    with writing_whole(aside) as file:
        file.write(head)
        file.writelines(line or encode(gap(at, at)) for at, line in log.lines(tick + 1))
    older = [segment for segment in segments.found(folder) if segment.last > tick]
    for segment in reversed(older):
        with writing_whole(log.path, 0o666) as file:
            file.writelines(segments.lines(segment, 0) if segment is older[0] else [head])
        segment.plain.unlink(missing_ok=True)
        segment.packed.unlink(missing_ok=True)
    with log.path.open("r+b") as file:
        file.truncate(offset_after(file, tick))
    return aside


def pending(folder: Path) -> list[Tail]:
    names = map(re.compile(r"(\d+)-(\d+)\..*\.pending").fullmatch, _names(folder))
    return sorted(Tail(int(n[1]), int(n[2]), folder / FOLDER / n[0]) for n in names if n)


def settle(folder: Path, tail: Tail) -> None:
    """Compare a pending tail with the log, as far as that has come."""
    log = Log(folder)
    made = log.lines(tail.first)
    for (tick, line), (_, again) in zip(Log(tail.path).lines(tail.first), made, strict=False):
        if line and not same(line, again):
            kept = tail.path.rename(tail.path.with_suffix(""))
            say(
                f"From tick {tick:,} on, the run has gone another way than its log had it: a robot "
                "was absent then, or the code or the machine's arithmetic differs. The old ticks "
                f"{tail.first:,} to {tail.last:,} are set aside as {kept}."
            )
            return
        if tick >= tail.last:
            tail.path.unlink()
            with contextlib.suppress(OSError):
                tail.path.parent.rmdir()


def _covers(new: Any, old: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict) and ("event" in old or "kind" in old):
        return all(_covers(new.get(key), old[key]) for key in old if key != "scenario")
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_covers, new, old))
    return bool(new == old)


def _names(folder: Path) -> list[str]:
    return [path.name for path in folder.glob(f"{FOLDER}/*")]


def _free_name(folder: Path, stem: str, suffix: str = "") -> Path:
    (folder / FOLDER).mkdir(exist_ok=True)
    taken = {name.removesuffix(".pending") for name in _names(folder)}
    name = next(n for i in itertools.count(1) if (n := f"{stem}.{i}.jsonl") not in taken)
    return folder / FOLDER / f"{name}{suffix}"
