"""Kernels' machine code on disk: one checksummed file for each digest, signature and processor.

numba's own cache (`cache=True`) cannot serve. It runs old code after a constant or a callee has
changed, raises on a damaged file, and lets two processes give one file to two signatures. It has no
public way to replace it, so this module and `kernel` use four private names.
"""

import contextlib
import hashlib
import itertools
import os
import pickle
import secrets
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from atron.base.errors import AtronError
from atron.base.kernel_digest import digest

_FORMAT = 1
_CHECKSUM_BYTES = 32

_read_only_folders: list[Path] = []


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("atron"))


def cache_is_writable() -> bool:
    with contextlib.suppress(OSError):
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
        return True
    return False


def cache_apart(name: str) -> Path:
    """A subfolder for all that is compiled from now on, a user's own numba functions too."""
    _read_only_folders.append(cache_folder())
    folder = cache_folder() / name
    os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = str(folder)
    return folder


class KernelCache(NullCache):  # type: ignore[misc]
    """numba asks it before compiling a signature, and hands it the result afterwards."""

    def __init__(self, kernel: Callable[..., Any]) -> None:
        self.kernel = kernel

    def load_overload(self, signature: object, context: Any) -> Any:
        context.refresh()
        name = self._file_name(signature, context.codegen())
        for folder in cache_folder(), *_read_only_folders:
            with contextlib.suppress(OSError):
                content = (folder / name).read_bytes()
                checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == hashlib.sha256(code).digest():
                    return CompileResult._rebuild(context, *pickle.loads(code))
        # numba numbers its symbols from 1 in every process, and links to the first of a name. Code
        # from two processes, loaded into a third, would then call each other's functions.
        FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        from atron.base.storage import write_whole  # It is slow to import, and seldom needed.

        # A large global array is compiled in as its address, which holds in this process only.
        if result.library.has_dynamic_globals or not cache_is_writable():
            return
        path = cache_folder() / self._file_name(signature, result.codegen)
        code = dumps(result._reduce())
        with contextlib.suppress(AtronError, OSError):  # Then it is compiled again next time.
            write_whole(path, hashlib.sha256(code).digest() + code)

    def _file_name(self, signature: object, codegen: Any) -> str:
        versions = _FORMAT, sys.version_info[:2], numba.__version__, np.__version__
        options = numba.config.BOUNDSCHECK, numba.config.OPT, codegen.magic_tuple()
        key = repr((digest(self.kernel), signature, versions, options))
        return f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.kernel"
