"""A user's rule: finding it, and giving each of its steps an address that kernels can call."""

import ctypes
import math
import pkgutil
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from atron.base.errors import AtronError
from atron.robot.mind.rules.declarations import (
    GrowthRule,
    Rule,
    SpeechRule,
    ValleyRule,
    ValuationRule,
)
from atron.robot.mind.rules.steps import raised

SORTS: dict[str, type[Rule]] = {
    "speech": SpeechRule,
    "valleys": ValleyRule,
    "valuation": ValuationRule,
    "growth": GrowthRule,
}

# Every step is called with three floats. These give it the arguments that it declares.
_ADAPTERS: dict[str, Callable[[Any], Any]] = {
    "say": lambda step: lambda m, s, a, b, c: float(step(m, s, int(a))),
    "hear": lambda step: lambda m, s, a, b, c: float(step(m, s, int(a))),
    "learn": lambda step: lambda m, s, a, b, c: (step(m, s, int(a), int(b), c), 0.0)[1],
    "said": lambda step: lambda m, s, a, b, c: (step(m, s, int(a), int(b)), 0.0)[1],
    "deepen": lambda step: lambda m, s, a, b, c: (step(m, s, a > 0, b > 0), 0.0)[1],
    "appraise": lambda step: lambda m, s, a, b, c: float(step(m, s, int(a), b)),
    "grow": lambda step: lambda m, s, a, b, c: float(step(m, s, a, b)),
}
STEPS = tuple(_ADAPTERS)
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_void_p] * 2, *[ctypes.c_double] * 3)

# The rules that this process has been asked for. A stored mind can make it load no other.
loaded: dict[str, Rule] = {}
_entry_points: dict[tuple[Any, ...], Any] = {}  # kept for good, since kernels hold their addresses


def find_rule(key: str, name: str) -> Rule:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AtronError(f"cannot load the rule {name!r}: {error}") from None
    if not isinstance(found, SORTS[key]):
        raise AtronError(f"mind.{key} must name a {SORTS[key].__name__}, and {name!r} is none")
    loaded[name] = found
    return found


def addresses(name: str, rule: Rule, mind: np.dtype, settings: np.dtype) -> dict[str, int]:
    """Of each step. `mind` and `settings` are the records as the rule sees them."""
    found = {}
    for step in (field.name for field in fields(rule) if field.name in STEPS):
        if function := getattr(rule, step):
            key = function, step, mind, settings
            if key not in _entry_points:
                make = _machine_code if is_jitted(function) else _callback
                try:
                    _entry_points[key] = make(*key)
                except (NumbaError, TypeError) as error:
                    cause = _gist(str(error))
                    raise AtronError(f"`{step}` of {name} does not compile:\n{cause}") from None
            found[step] = ctypes.cast(_entry_points[key][0], ctypes.c_void_p).value or 0
    return found


def _machine_code(function: Any, step: str, mind: np.dtype, settings: np.dtype) -> tuple[Any, Any]:
    records = numba.from_dtype(mind), numba.from_dtype(settings)
    signature = numba.float64(*records, *[numba.float64] * 3)
    checked = numba.njit(boundscheck=True, error_model="numpy")(function.py_func)
    adapted = numba.njit(signature)(_ADAPTERS[step](checked))

    @numba.cfunc(signature)  # type: ignore[untyped-decorator]
    def guarded(mind: Any, settings: Any, a: float, b: float, c: float) -> Any:
        try:
            return adapted(mind, settings, a, b, c)
        except Exception:
            return math.nan

    return ctypes.c_void_p(guarded.address), guarded


def _callback(function: Any, step: str, mind: np.dtype, settings: np.dtype) -> tuple[Any]:
    adapted = _ADAPTERS[step](function)

    def guarded(mind_at: int, settings_at: int, a: float, b: float, c: float) -> Any:
        try:
            return adapted(_record_at(mind_at, mind), _record_at(settings_at, settings), a, b, c)
        except BaseException as error:
            raised[:] = [error]
            return math.nan

    return (_CALLBACK(guarded),)


def _record_at(address: int, dtype: np.dtype) -> np.record:
    memory = (ctypes.c_char * dtype.itemsize).from_address(address)
    return np.ndarray(1, (np.record, dtype), memoryview(memory))[0]  # type: ignore[no-any-return]


def _gist(message: str) -> str:
    """numba's cause and the line at fault, without its account of the types."""
    lines = [line[:160] for line in message.splitlines() if line.strip()]
    kept = [line for line in lines if not line.startswith(("Failed in", "During:"))]
    return "\n".join(kept[:8])
