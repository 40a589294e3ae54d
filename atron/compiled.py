"""The decorator for compiled kernels."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# One element of a structured array. Kernels read and write its fields as attributes.
Record = Any

_PACKAGE = Path(__file__).parent
_SHARED = ("chance.py", "compiled.py", "protocol/senses.py")


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    # numba picks a function's cache folder as it decorates it, so the setting is only borrowed.
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        compiler = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _cache_folder(package: Path) -> str:
    """A folder named after every source that the kernels of `package` can be built from.

    numba itself checks only a kernel's own file, and would go on running the old code of a
    kernel that it calls in another.
    """
    sources = [path.read_bytes() for path in sorted(package.rglob("*.py"))]
    kernels = [source for source in sources if b"atron.compiled" in source]
    shared = [path.read_bytes() for name in _SHARED for path in _PACKAGE.glob(name)]
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("atron")
    return str(Path(root, hashlib.sha256(b"".join(kernels + shared)).hexdigest()[:16]))
