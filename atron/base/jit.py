"""The decorator for compiled kernels."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, overload

import numba
import numba.extending

from atron.base.kernel_cache import KernelCache
from atron.base.kernel_digest import digest
from atron.base.kernel_interrupt import ctrl_c_between_passes

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(
    *, boundscheck: bool = ..., allocates: bool = ..., inline: bool = ...
) -> Callable[[Function], Function]: ...
def kernel(
    function: Any = None,
    /,
    *,
    boundscheck: bool = False,
    allocates: bool = True,
    inline: bool = False,
) -> Any:
    """Compile `function` on its first call, and keep the machine code for later processes.

    With `boundscheck`, an index out of range in its own lines raises an IndexError.
    If neither it nor its callees make an array, `allocates=False` spares them the counting of
    references. With `inline`, it and its callees are compiled into each caller.
    """
    if function is None:
        return partial(kernel, boundscheck=boundscheck, allocates=allocates, inline=inline)
    compiled, options = None, _OPTIONS | {"boundscheck": boundscheck}
    # A callee inherits these two from its caller, unless it sets them.
    options |= ({} if allocates else {"_nrt": False}) | ({"forceinline": True} if inline else {})

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:  # Most kernels are only ever called by others.
            dispatcher = numba.njit(nogil=True, **options)(function)
            dispatcher._cache = KernelCache(call)
            dispatcher.compile = ctrl_c_between_passes()(dispatcher.compile)
            compiled = dispatcher
        return compiled(*arguments)

    def inside_another_kernel(*_: object) -> Any:
        digest(call)  # From now on it must not change.
        return function

    # There it needs no way in from Python, no file of its own in the cache, and no copy for each
    # constant that it is called with.
    numba.extending.overload(call, jit_options=options, strict=False)(inside_another_kernel)
    vars(call).update(py_func=function, targetoptions=options)  # as numba's own functions have
    return call
