"""Files that survive a crash at any moment: sealed ones, written whole, and appended ledgers."""

import contextlib
import fcntl
import itertools
import os
import struct
import time
import weakref
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import msgpack
import zstandard

from atron.base.errors import AtronError
from atron.base.migration import Versions

LARGEST_CONTENT = 2**30  # bytes, unpacked
_SEAL = struct.Struct("<16sII")  # the format's name, its version, the CRC-32 of all else
_ENTRY = struct.Struct("<II")  # length, CRC-32
_LOCKS: weakref.WeakSet[BinaryIO] = weakref.WeakSet()
os.register_at_fork(after_in_child=lambda: [file.close() for file in _LOCKS])


class DamagedError(AtronError):
    """The file is missing, cut short or changed. An earlier one may stand in for it."""


class Format(Versions):
    """A kind of sealed file: a header, then one msgpack value under Zstandard."""

    def seal(self, content: Any) -> bytes:
        if len(packed := msgpack.packb(content)) > LARGEST_CONTENT:
            raise AtronError(f"a {self.name} holds at most 1 GiB, not {len(packed):,} bytes.")
        body = zstandard.compress(packed, 1)
        return _SEAL.pack(self._magic, self.current, _checksum(self.current, body)) + body

    def read(self, path: Path) -> Any:
        """The content, brought up to the current version."""
        try:
            with path.open("rb") as file:
                head = file.read(_SEAL.size).ljust(_SEAL.size, b"\0")
                magic, version, checksum = _SEAL.unpack(head)
                if magic != self._magic:
                    raise DamagedError(f"{path} is damaged, or is no {self.name} at all.")
                body = file.read(2 * LARGEST_CONTENT)
        except OSError as error:
            kind = DamagedError if isinstance(error, FileNotFoundError) else AtronError
            raise kind(f"cannot read {path}: {error.strerror}.") from None
        if checksum != _checksum(version, body):
            raise DamagedError(f"{path} is damaged: its checksum is wrong.")
        with contextlib.suppress(zstandard.ZstdError, ValueError, TypeError, KeyError):
            if 0 <= zstandard.frame_content_size(body) <= LARGEST_CONTENT:
                content = msgpack.unpackb(zstandard.decompress(body), strict_map_key=False)
                return self.upgrade(content, version, path)
        raise DamagedError(f"{path} is damaged: its content cannot be unpacked.")

    @property
    def _magic(self) -> bytes:
        return f"atron {self.name}".encode().ljust(16, b"\0")


def _checksum(version: int, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(version.to_bytes(4, "little")))


@contextlib.contextmanager
def writing_whole(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """A file that replaces `path` once all of it is on the disk, and on an error does not."""
    try:
        with _draft_of(path, mode) as (draft, file):
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                draft.replace(path)
            except BaseException:
                with contextlib.suppress(OSError):
                    draft.unlink()
                raise
    except OSError as error:
        raise AtronError(f"cannot write {path}: {error.strerror}.") from None


@contextlib.contextmanager
def _draft_of(path: Path, mode: int) -> Iterator[tuple[Path, BinaryIO]]:
    """The first that no other writer has locked. So those of killed writers do not pile up."""
    for number in itertools.count():
        draft = path.with_name(f".{number}.{path.name[-50:]}.new")  # A name has at most 255 bytes.
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not os.path.samestat(os.fstat(file.fileno()), draft.stat()):
                    continue  # Its writer has just finished.
            except (BlockingIOError, FileNotFoundError):
                continue
            file.truncate()
            yield draft, file
            return


def write_whole(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Afterwards `path` holds all of `content`, or else what it held before."""
    with writing_whole(path, mode) as file:
        file.write(content)


def sync(path: Path) -> None:
    """Wait until what has been written to a file is on the disk, if it is still there."""
    try:
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            os.fsync(file.fileno())
    except OSError as error:
        raise AtronError(f"cannot write {path}: {error.strerror}.") from None


class Ledger:
    """A file of entries, each handed to the system at once, where a SIGKILL cannot lose it."""

    def __init__(self, path: Path, keep: int = 0) -> None:
        """Go on after the first `keep` bytes of the file."""
        self.path, self.length = path, keep
        try:
            private = partial(os.open, mode=0o600)
            self._file = open(path, "ab", buffering=0, opener=private)  # noqa: SIM115
            self._file.truncate(keep)
        except OSError as error:
            raise AtronError(f"cannot write {path}: {error.strerror}.") from None

    def append(self, entry: bytes) -> None:
        rest = _ENTRY.pack(len(entry), zlib.crc32(entry)) + entry
        self.length += len(rest)
        try:
            while (written := self._file.write(rest)) < len(rest):
                rest = rest[written:]
        except OSError as error:
            raise AtronError(f"cannot write {self.path}: {error.strerror}.") from None

    def close(self) -> None:
        self._file.close()


def entries(path: Path, end: int = 0) -> Iterator[tuple[bytes, int]]:
    """A ledger's entries, each with the offset of its end, from `end` to the first torn one."""
    content = path.read_bytes() if path.exists() else b""
    while end + _ENTRY.size <= len(content):
        length, checksum = _ENTRY.unpack_from(content, end)
        start, end = end + _ENTRY.size, end + _ENTRY.size + length
        entry = content[start:end]
        if not entry or len(entry) < length or zlib.crc32(entry) != checksum:
            return
        yield entry, end


def numbered(folder: Path, suffix: str) -> dict[int, Path]:
    """The files NUMBER.suffix of a folder, in order."""
    # Every robot asks this every two seconds, and `glob` would cost more than its snapshot.
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    stems = (name.removesuffix(suffix) for name in names if name.endswith(suffix))
    return {n: folder / f"{n}{suffix}" for n in sorted(int(s) for s in stems if s.isdecimal())}


def lock(path: Path, complaint: str, patience: float = 0.0) -> BinaryIO:
    """Hold a lock file until it is closed, or this process ends. A forked child does not get it."""
    limit, file = time.monotonic() + patience, path.open("ab", buffering=0)
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= limit:
                file.close()
                raise AtronError(complaint) from None
            time.sleep(0.02)
        else:
            _LOCKS.add(file)
            return file


def occupy(folder: Path, complaint: str, patience: float = 1.0) -> BinaryIO:
    """Make a private folder this process's alone, until it ends or closes the lock."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        return lock(folder / ".lock", complaint, patience)
    except OSError as error:
        raise AtronError(f"cannot use {folder}: {error.strerror}.") from None


def is_occupied(folder: Path) -> bool:
    """Whether a living process holds the lock of `occupy`. It changes nothing in the folder."""
    try:
        with (folder / ".lock").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    except OSError as error:
        raise AtronError(f"cannot read {folder}: {error.strerror}.") from None
    return False
