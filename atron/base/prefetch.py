"""For kernels that go through more memory than the cache holds."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from atron.base.jit import kernel

CACHE_LINE = 64  # bytes


@kernel
def prefetch(array: np.ndarray) -> None:
    """Let the processor start to fetch a contiguous array into its cache. It changes nothing."""
    for offset in range(0, array.size * array.itemsize, CACHE_LINE):
        prefetch_line(np.int64(array.ctypes.data) + offset)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch_line(_: Any, address: Any) -> Any:
    """The same for the cache line at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        reading, keep_long, data = flag(0), flag(2), flag(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), reading, keep_long, data])
        return context.get_dummy_value()

    return types.none(types.int64), generate
