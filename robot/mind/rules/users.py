"""A user's rule: finding it, and giving each of its steps an address that kernels can call."""

import ctypes
import inspect
import math
import numbers
import pkgutil
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numba
import numpy as np
from numba import boolean, float64, int64, types
from numba.extending import is_jitted

from atron.base.errors import AtronError, explained
from atron.base.settings import Settings
from atron.robot.mind.rules.declarations import (
    GrowthRule,
    Rule,
    SpeechRule,
    ValleyRule,
    ValuationRule,
)
from atron.robot.mind.rules.steps import RAISED, raised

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
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "say": {"entry": int64},
    "hear": {"word": int64},
    "learn": {"entry": int64, "word": int64, "likely": float64},
    "said": {"entry": int64, "word": int64},
    "deepen": {"seen": boolean, "heard": boolean},
    "appraise": {"entry": int64, "feeling": float64},
    "grow": {"weight": float64, "step": float64},
}
_ANSWERING = "say", "hear", "appraise", "grow"
STEPS = tuple(_ADAPTERS)
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_void_p] * 2, *[ctypes.c_double] * 3)

# The rules that this process has been asked for. A stored mind can make it load no other.
loaded: dict[str, Rule] = {}
_entry_points: dict[tuple[Any, ...], Any] = {}  # kept for good, since kernels hold their addresses


def find_rule(key: str, name: str) -> Rule:
    try:
        found = pkgutil.resolve_name(name)
    except Exception as error:
        cause = explained(error, name.partition(":")[0])
        raise AtronError(f"cannot load the rule {name!r}: {cause}") from None
    if not isinstance(found, SORTS[key]):
        raise AtronError(f"mind.{key} must name a {SORTS[key].__name__}, and {name!r} is none")
    if not (isinstance(found.settings, type) and issubclass(found.settings, Settings)):
        raise AtronError(f"`settings` of {name} must be a subclass of Settings")
    if not isinstance(found.state, type):
        raise AtronError(f"`state` of {name} must be a class with annotated fields")
    for step, function in _steps(found).items():
        arguments = "mind", "settings", *_ARGUMENTS[step]
        try:
            inspect.signature(function).bind(*arguments)
        except (TypeError, ValueError):
            wanted = ", ".join(arguments)
            raise AtronError(f"`{step}` of {name} must be a function of ({wanted})") from None
    loaded[name] = found
    return found


def _steps(rule: Rule) -> dict[str, Any]:
    """Without those that may be left out, and are."""
    steps = (field for field in fields(rule) if field.name in STEPS)
    return {s.name: getattr(rule, s.name) for s in steps if getattr(rule, s.name) is not s.default}


def addresses(name: str, rule: Rule, mind: np.dtype, settings: np.dtype) -> dict[str, int]:
    """Of each step. `mind` and `settings` are the records as the rule sees them."""
    found = {}
    for step, function in _steps(rule).items():
        key = function, step, mind, settings
        if key not in _entry_points:
            make = _machine_code if is_jitted(function) else _callback
            try:
                _entry_points[key] = make(*key)
            except Exception as error:  # numba's errors have no common base
                cause = _gist(str(error))
                raise AtronError(f"`{step}` of {name} does not compile:\n{cause}") from None
        found[step] = ctypes.cast(_entry_points[key][0], ctypes.c_void_p).value or 0
    return found


def _machine_code(function: Any, step: str, mind: np.dtype, settings: np.dtype) -> tuple[Any, Any]:
    records = numba.from_dtype(mind), numba.from_dtype(settings)
    signature = float64(*records, *[float64] * 3)
    checked = numba.njit(boundscheck=True, error_model="numpy")(function.py_func)
    declared = (*records, *_ARGUMENTS[step].values())
    try:
        checked.compile(declared)  # By itself, so that an error is told in the user's own lines.
    except KeyError as error:
        raise TypeError(
            f"it uses the field {error}, which is not in its mind or settings"
        ) from None
    answer = checked.nopython_signatures[0].return_type
    if step in _ANSWERING and not isinstance(answer, types.Integer | types.Float):
        raise TypeError(f"it must always return a number, not {answer}")
    adapted = numba.njit(signature)(_ADAPTERS[step](checked))

    @numba.cfunc(signature)  # type: ignore[untyped-decorator]
    def guarded(mind: Any, settings: Any, a: float, b: float, c: float) -> Any:
        try:
            return adapted(mind, settings, a, b, c)
        except Exception:
            return math.nan

    return ctypes.c_void_p(guarded.address), guarded


def _callback(function: Any, step: str, mind: np.dtype, settings: np.dtype) -> tuple[Any]:
    def answering(*arguments: Any) -> Any:
        answer = function(*arguments)
        if not isinstance(answer, numbers.Real):
            raise TypeError(f"it must return a number, not {answer!r:.40}")
        return answer

    adapted = _ADAPTERS[step](answering if step in _ANSWERING else function)

    def guarded(mind_at: int, settings_at: int, a: float, b: float, c: float) -> Any:
        try:
            return adapted(_record_at(mind_at, mind), _record_at(settings_at, settings), a, b, c)
        except BaseException as error:
            cause = explained(error, getattr(function, "__module__", ""))
            raised[:] = [(error, f"`{step}` of your rule failed: {cause}")]
            return RAISED

    return (_CALLBACK(guarded),)


def _record_at(address: int, dtype: np.dtype) -> np.record:
    memory = (ctypes.c_char * dtype.itemsize).from_address(address)
    return np.ndarray(1, (np.record, dtype), memoryview(memory))[0]  # type: ignore[no-any-return]


def _gist(message: str) -> str:
    """numba's cause and the line at fault, without its account of the types."""
    lines = [line[:160] for line in message.splitlines() if line.strip()]
    kept = [line for line in lines if not line.startswith(("Failed in", "During:"))]
    return "\n".join(kept[:8])
