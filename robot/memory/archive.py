"""A saved memory: a numpy .npz archive of plain arrays and one JSON header. Nothing is pickled."""

import contextlib
import json
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from atron.base.errors import AtronError
from atron.base.migration import Versions
from atron.base.storage import writing_whole
from atron.robot.memory.checks import InputError

FilePath = str | os.PathLike[str]

FORMAT = "atron-memory"
LARGEST_UNPACKED = 4 * 2**30

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, MemoryError, RuntimeError),
    *(OSError, zipfile.BadZipFile, zlib.error),
)


def _name_the_field(header: dict[str, Any]) -> dict[str, Any]:
    """Format 1 knew only ART 2-A."""
    if header.get("kind") == "ART2":
        return header | {"settings": header["settings"] | {"field": "2a"}}
    return header


VERSIONS = Versions("memory", [_name_the_field])


@dataclass(frozen=True)
class Archive:
    header: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    prefix: str = ""  # of the arrays' names, for a memory inside another

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.arrays

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
        """The array `name`, if it is what a kernel may be trusted with. None is any length."""
        found = self.arrays[self.prefix + name].astype(dtype, order="C", casting="equiv")
        if any(want not in (None, got) for want, got in zip(shape, found.shape, strict=True)):
            raise InputError(f"{name} has the shape {found.shape}")
        if not np.isfinite(found).all():
            raise InputError(f"{name} is not finite")
        return found


def write(path: FilePath, kind: str, header: Mapping[str, Any], **arrays: NDArray[Any]) -> None:
    """Replace the file whole or not at all."""
    text = json.dumps(
        {"format": FORMAT, "version": VERSIONS.current, "kind": kind, **header},
        default=lambda value: np.asarray(value).tolist(),
    )
    target = Path(path).resolve()
    members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    mode = stat.S_IMODE(target.stat().st_mode) if target.is_file() else 0o666
    try:
        with writing_whole(target, mode) as file:
            np.savez_compressed(file, **members)
    except AtronError as error:
        raise InputError(str(error)) from None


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
        if header.get("kind") != kind:
            raise InputError(f"{path} holds a saved {header.get('kind')}, not {kind}.")
        try:
            yield Archive(VERSIONS.upgrade(header, header["version"], path), members)
        except _DAMAGE as error:
            raise InputError(f"{path} is damaged: {error}") from None
        except AtronError as error:
            raise InputError(str(error)) from None
