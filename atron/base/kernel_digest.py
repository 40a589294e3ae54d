"""A digest of everything that numba would compile into a kernel.

numba freezes a kernel's global constants and its callees into the machine code, and its own cache
notices a change in neither. The digest is taken from the objects in memory and not from files, so
it also sees a patch, and does not see a comment.
"""

import enum
import hashlib
import opcode
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.typing.templates import builtin_registry
from numba.extending import is_jitted

from atron.base.errors import AtronError

_LOAD_GLOBAL = opcode.opmap["LOAD_GLOBAL"]
# Their versions stand for their code.
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy"}
_PLAIN = bool, int, float, complex, str, bytes, np.generic, np.dtype, enum.Enum

_first_digests: dict[FunctionType, str] = {}


def digest(*kernels: Callable[..., Any]) -> str:
    """Of these kernels, their constants, and all that they call. It is the same in every process.

    Raises an AtronError if one has changed since it was first asked about: numba would go on using
    the machine code that it has made of it.
    """
    queue: list[Any] = list(kernels)
    digests: dict[FunctionType, str] = {}
    for function in map(_python_function, queue):  # The queue grows as callees are found.
        if function not in digests:
            digests[function] = _own_digest(function, queue)
            _check_unchanged(function, digests[function])
    options = [getattr(kernel, "targetoptions", None) for kernel in queue]
    return _hash(repr((options, *digests.values())))


def check_unchanged() -> None:
    """Raises an AtronError if one of Atron's kernels was patched after it had been loaded."""
    for function in _first_digests:
        if function.__module__.startswith("atron."):
            _check_unchanged(function, _own_digest(function, []))


def _check_unchanged(function: FunctionType, now: str) -> None:
    if _first_digests.setdefault(function, now) != now:
        raise AtronError(
            f"the kernel {function.__module__}.{function.__qualname__}, or a name that it uses, "
            "was changed after its first use. Its machine code cannot follow: start Python again, "
            "and make the change before the first run."
        )


def _python_function(kernel: Any) -> FunctionType:
    function: FunctionType = getattr(kernel, "py_func", kernel)
    return function


def _own_digest(function: FunctionType, callees: list[Any]) -> str:
    """With its callees' names in place of their code. They are added to `callees`."""
    codes = list(_nested(function.__code__))
    attributes = sorted({name for code in codes for name in code.co_names})
    names = sorted({name for code in codes for name in _global_names(code)})

    def describe(value: Any, within: tuple[ModuleType, ...] = ()) -> object:
        fields = getattr(value, "_fields", None)  # of a named tuple, or of its class
        match value:
            case _ if value is None or isinstance(value, _PLAIN):
                return repr(value)
            case tuple():
                return fields, [describe(part) for part in value]
            case frozenset():
                return sorted(map(repr, value))
            case np.ndarray():
                return repr(value.dtype), value.shape, _hash(value.tobytes().hex())
            case CodeType():
                layout = value.co_varnames, value.co_names, value.co_exceptiontable
                return value.co_code, layout, describe(value.co_consts)
            case ModuleType() if not _is_library(value.__name__) and value not in within:
                used = (vars(value)[name] for name in attributes if name in vars(value))
                return [describe(part, (*within, value)) for part in used]
            case enum.EnumType():
                return describe(tuple(value))
        module = getattr(value, "__module__", None) or ""
        if (isinstance(value, FunctionType) or is_jitted(value)) and not _is_library(module):
            callees.extend([value] if hasattr(value, "py_func") else [value, *_overloads(value)])
        return module, getattr(value, "__name__", type(value).__name__), describe(fields)

    constants = tuple(function.__globals__.get(name) for name in names)
    closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
    whole = describe((function.__code__, function.__defaults__, constants, closure))
    return _hash(repr((function.__module__, function.__qualname__, whole)))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _global_names(code: CodeType) -> list[str]:
    """`dis` would take thirty times as long. Names beyond one byte's reach are all counted."""
    steps = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    near = [code.co_names[argument >> 1] for step, argument in steps if step == _LOAD_GLOBAL]
    return [*near, *code.co_names[128:]]


def _overloads(function: Callable[..., Any]) -> Iterator[FunctionType]:
    """What `numba.extending.overload(function)` has decorated."""
    for target, kind in builtin_registry.globals:
        if target is function:
            chosen = (template._overload_func for template in kind.templates)
            yield from (each for each in chosen if not _is_library(each.__module__))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
