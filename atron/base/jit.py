"""The decorator for compiled kernels."""

import hashlib
import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

# One element of a structured array. Kernels read and write its fields as attributes.
Record = Any
# An array of one record. Python hands a kernel these: numba takes 10 µs to receive a bare record.
Cell = Any

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[1]
_SHARED = ("base/rng.py", "base/jit.py", "protocol/senses.py")


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    compiled, sources = None, _digest(function.__module__.split(".")[1])

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:  # Most kernels are only ever called by others.
            compiled = _cached(function, sources)
        return compiled(*arguments)

    # Inside another kernel it needs no way in from Python, no file of its own in the cache, and no
    # copy for each constant that it is called with.
    overload(call, jit_options=_OPTIONS, strict=False)(lambda *_: function)
    return cast(Function, call)


def cache_apart(name: str) -> Path:
    """A subfolder for all that is compiled from now on, a user's own numba functions too."""
    folder = _cache_root() / name
    os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = str(folder)
    return folder


def _cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("atron"))


def _cached(function: Callable[..., Any], sources: str) -> Any:
    # numba picks a function's cache folder as it decorates it, so the setting is only borrowed.
    with global_compiler_lock:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_root() / sources)
        try:
            return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = usual


@cache
def _digest(package: str) -> str:
    """Of every source that the kernels of `package` can be built from. It names their folder.

    numba itself checks only a kernel's own file, and would go on running the old code of a
    kernel that it calls in another.
    """
    sources = [path.read_bytes() for path in sorted((_PACKAGE / package).resolve().rglob("*.py"))]
    kernels = [source for source in sources if b"atron.base.jit" in source]
    shared = [path.read_bytes() for name in _SHARED for path in _PACKAGE.glob(name)]
    return hashlib.sha256(b"".join(kernels + shared)).hexdigest()[:16]
