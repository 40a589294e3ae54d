"""A saved memory: a numpy .npz archive of plain arrays and one JSON header. Nothing is pickled."""

import contextlib
import json
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from atron.robot.memory.checks import InputError

FilePath = str | os.PathLike[str]

FORMAT = "atron-memory"
VERSION = 1
LARGEST_UNPACKED = 4 * 2**30

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, MemoryError, RuntimeError),
    *(OSError, zipfile.BadZipFile, zlib.error),
)


@dataclass(frozen=True)
class Archive:
    header: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
        """The array `name`, if it is what a kernel may be trusted with. None is any length."""
        found = self.arrays[name].astype(dtype, order="C", casting="equiv")
        if any(want not in (None, got) for want, got in zip(shape, found.shape, strict=True)):
            raise InputError(f"{name} has the shape {found.shape}")
        if not np.isfinite(found).all():
            raise InputError(f"{name} is not finite")
        return found


def write(path: FilePath, kind: str, header: Mapping[str, Any], **arrays: NDArray[Any]) -> None:
    """Replace the file whole or not at all."""
    text = json.dumps(
        {"format": FORMAT, "version": VERSION, "kind": kind, **header},
        default=lambda value: np.asarray(value).tolist(),
    )
    target = Path(path).resolve()
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
            np.savez_compressed(file, **members)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def read(path: FilePath, kind: str) -> Iterator[Archive]:
    """Open a saved `kind`. Whatever goes wrong in rebuilding it is reported as damage."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    with file:
        try:
            members = np.lib.npyio.NpzFile(file, allow_pickle=False)
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            small = unpacked <= LARGEST_UNPACKED
            header = json.loads(members["header"].tobytes()) if small else {}
            if small and (header["format"] != FORMAT or not isinstance(header["version"], int)):
                raise ValueError(header["format"])
        except _DAMAGE:
            raise InputError(f"{path} is not a saved memory, or it is cut short.") from None
        if not small:
            raise InputError(f"{path} unpacks to more than {LARGEST_UNPACKED >> 30} GiB.")
        if header["version"] > VERSION:
            raise InputError(f"{path} has format version {header['version']}: update Atron.")
        if header.get("kind") != kind:
            raise InputError(f"{path} holds a saved {header.get('kind')}, not {kind}.")
        try:
            yield Archive(header, members)
        except _DAMAGE as error:
            raise InputError(f"{path} is damaged: {error}") from None
