"""The steps of the rules as the mind's kernels call them: each goes to the rule that is chosen.

The stock rules are compiled into the mind, and the packed settings hold the number of the chosen
one. For a user's rule they hold the address of each step's machine code, or of a callback into
Python. So the mind's own machine code never holds a line of a user's, and stays in the cache.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from atron.base.errors import AtronError
from atron.base.jit import kernel
from atron.protocol.senses import WORDS
from atron.robot.mind.rules import contrast, growth, hebb, matrix, valleys, valuation
from atron.robot.mind.rules.declarations import OWN_CORE, Rule
from atron.robot.mind.settings import STOCK_RULES, PackedSettings
from atron.robot.mind.state import NONE, State

STOCK: dict[str, Rule] = {
    "matrix": matrix.matrix,
    "contrast": contrast.contrast,
    "hebb": hebb.hebb,
    "projection": valleys.projection,
    "source": valleys.source,
    "mean": valuation.mean,
    "product": growth.product,
    "sum": growth.total,
}

# An error in plain Python cannot pass through machine code. Its step returns RAISED, and leaves the
# error and a message here. A compiled step that fails returns NaN.
RAISED = -1.234e308
raised: list[tuple[BaseException, str]] = []

_SAY, _HEAR, _LEARN, _SAID, _DEEPEN, _APPRAISE, _GROW = (
    f"`{step}` of your rule failed: it has used an index out of range, raised an error or returned "
    "NaN. Without @compiled, an error is shown with its line."
    for step in ("say", "hear", "learn", "said", "deepen", "appraise", "grow")
)


class RuleError(AtronError):
    """A step of a user's rule has failed. With no `fault`, it is the one that has just raised."""

    def __init__(self, fault: str) -> None:
        if not fault:  # numba makes each error twice, so `raised` must stay as it is.
            self.__cause__, fault = raised[0]
            if not isinstance(self.__cause__, Exception):  # such as Ctrl-C
                raise self.__cause__
        super().__init__(fault)


@intrinsic  # type: ignore[untyped-decorator]
def _call(_: Any, address: Any, mind: Any, settings: Any, a: Any, b: Any, c: Any) -> Any:
    """Call the C function double(mind*, settings*, double, double, double) at `address`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        where, *rest = arguments
        kind = ir.FunctionType(ir.DoubleType(), [argument.type for argument in rest])
        return builder.call(builder.inttoptr(where, kind.as_pointer()), rest)

    return types.float64(types.int64, mind, settings, *[types.float64] * 3), generate


@kernel
def _users(mind: State, settings: PackedSettings, at: float, a: float, b: float, c: float) -> float:
    entries, mode, age = mind.entries, mind.mode, mind.age
    result: float = _call(int(at), mind, settings, a, b, c)
    if mind.entries != entries or mind.mode != mode or mind.age != age:
        mind.entries, mind.mode, mind.age = entries, mode, age
        raise RuleError("your rule may only read mind.entries, mind.mode and mind.age")
    if result == RAISED:
        raise RuleError("")
    return result


@kernel
def _users_say(mind: State, settings: PackedSettings, entry: int) -> int:
    word = _users(mind, settings, settings.say_at, float(entry), 0.0, 0.0)
    if math.isnan(word):
        raise RuleError(_SAY)
    if not 0 <= word < WORDS or word % 1:
        raise RuleError("`say` of your speech rule must return a whole number from 0 to 31")
    return int(word)


@kernel
def _users_hear(mind: State, settings: PackedSettings, word: int) -> int:
    entry = _users(mind, settings, settings.hear_at, float(word), 0.0, 0.0)
    if math.isnan(entry):
        raise RuleError(_HEAR)
    if entry != OWN_CORE and (not NONE <= entry < mind.entries or entry % 1):
        raise RuleError("`hear` of your speech rule must return an entry of the mind, or NONE")
    return int(entry)


@kernel
def _users_learn(
    mind: State, settings: PackedSettings, entry: int, word: int, likely: float
) -> None:
    if math.isnan(_users(mind, settings, settings.learn_at, float(entry), float(word), likely)):
        raise RuleError(_LEARN)


@kernel
def _users_said(mind: State, settings: PackedSettings, entry: int, word: int) -> None:
    if settings.said_at and math.isnan(
        _users(mind, settings, settings.said_at, float(entry), float(word), 0.0)
    ):
        raise RuleError(_SAID)


@kernel
def _users_deepen(mind: State, settings: PackedSettings, seen: bool, heard: bool) -> None:
    if math.isnan(_users(mind, settings, settings.deepen_at, 1.0 * seen, 1.0 * heard, 0.0)):
        raise RuleError(_DEEPEN)


@kernel
def _users_appraise(mind: State, settings: PackedSettings, entry: int, feeling: float) -> float:
    worth = _users(mind, settings, settings.appraise_at, float(entry), feeling, 0.0)
    if math.isnan(worth):
        raise RuleError(_APPRAISE)
    return worth


@kernel
def _users_grow(mind: State, settings: PackedSettings, weight: float, step: float) -> float:
    grown = _users(mind, settings, settings.grow_at, weight, step, 0.0)
    if math.isnan(grown):
        raise RuleError(_GROW)
    return grown


@kernel
def _nothing(mind: State, settings: PackedSettings, entry: int, word: int) -> None:
    """For a rule that has no `said`."""


def _chosen(key: str, step: str, users: Callable[..., Any]) -> Callable[..., Any]:
    """One function that calls `step` of the rule that the setting `key` names."""
    call = users
    for number, name in enumerate(STOCK_RULES[key]):
        call = _either(key, number, getattr(STOCK[name], step) or _nothing, call)
    return call


def _either(
    key: str, number: int, this: Callable[..., Any], other: Callable[..., Any]
) -> Callable[..., Any]:
    def call(mind: Any, settings: Any, *arguments: Any) -> Any:
        if settings[key] == number:
            return this(mind, settings, *arguments)
        return other(mind, settings, *arguments)

    # numba tells machine code apart by its function's name.
    call.__qualname__ = f"{this.__qualname__}_if_{key}_{number}"
    return register_jitable(no_cfunc_wrapper=True)(call)  # type: ignore[no-any-return]


say: Callable[[State, PackedSettings, int], int] = _chosen("speech", "say", _users_say)
hear: Callable[[State, PackedSettings, int], int] = _chosen("speech", "hear", _users_hear)
learn: Callable[[State, PackedSettings, int, int, float], None] = _chosen(
    "speech", "learn", _users_learn
)
said: Callable[[State, PackedSettings, int, int], None] = _chosen("speech", "said", _users_said)
deepen: Callable[[State, PackedSettings, bool, bool], None] = _chosen(
    "valleys", "deepen", _users_deepen
)
appraise: Callable[[State, PackedSettings, int, float], float] = _chosen(
    "valuation", "appraise", _users_appraise
)
grow: Callable[[State, PackedSettings, float, float], float] = _chosen(
    "growth", "grow", _users_grow
)
