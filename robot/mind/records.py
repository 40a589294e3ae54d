"""The two records that a mind's kernels work on, as they follow from its settings and rules."""

from dataclasses import dataclass
from functools import cache, lru_cache
from inspect import get_annotations
from typing import Any

import numpy as np
from pydantic import create_model

from atron.base.errors import AtronError
from atron.base.records import layout
from atron.base.settings import Settings, pack
from atron.robot.mind.rules import users
from atron.robot.mind.rules.declarations import Rule
from atron.robot.mind.rules.steps import STOCK
from atron.robot.mind.settings import STOCK_RULES, MindSettings, PackedSettings
from atron.robot.mind.state import Shared, State

LARGEST_OWN_STATE = 2**24  # bytes


def extended(dtype: np.dtype, more: dict[str, np.dtype]) -> np.dtype:
    """`dtype` with further fields behind all of its own bytes, so that it stays a prefix."""
    if not more:
        return dtype
    tail = np.dtype(list(more.items()), align=True)
    fields = dict(dtype.fields or {})
    fields |= {name: (kind, dtype.itemsize + at) for name, (kind, at, *_) in _fields(tail).items()}
    kinds, offsets = zip(*(field[:2] for field in fields.values()), strict=True)
    size = dtype.itemsize + -(-tail.itemsize // 8) * 8
    shape = {"names": [*fields], "formats": kinds, "offsets": offsets, "itemsize": size}
    return np.dtype(shape, align=True)  # type: ignore[call-overload, no-any-return]


def _fields(dtype: np.dtype) -> dict[str, Any]:
    return dict(dtype.fields or {})


def _declared(state: type, but: np.dtype) -> dict[str, np.dtype]:
    return {name: f[0] for name, f in _fields(layout(state)).items() if name not in _fields(but)}


def _stock_mind() -> np.dtype:
    mind = layout(State)
    for rule in STOCK.values():
        mind = extended(mind, _declared(rule.state, but=mind))
    return mind


MIND = _stock_mind()  # It has room for every stock rule, so that any of them can share an array.


@dataclass(frozen=True)
class Records:
    mind: np.dtype
    settings: np.ndarray
    stock_settings: np.dtype
    """The start of the settings' type. The kernels need no more, as they need no more than MIND."""
    own_values: dict[str, Any]
    """Of every setting that a user's rule declares, also where it was left at its default."""


def records_for(settings: MindSettings) -> Records:
    """Loads the user's rules that `settings` name."""
    rules = users_rules(settings)
    stock = stock_settings(settings)
    if not rules:
        return Records(MIND, stock, stock.dtype, {})

    table = _own_table(settings, rules)
    declared: dict[str, Any] = type(table).model_fields
    own = {key: np.dtype(field.annotation) for key, field in declared.items()}
    packed = np.zeros(1, extended(stock.dtype, own))
    np.ndarray(1, stock.dtype, packed)[:] = stock
    for key, value in table:
        try:
            packed[key] = value
        except OverflowError:
            raise AtronError(f"mind.{key} is too large for 64 bits") from None
    state = _own_state(rules)
    mind = extended(MIND, state)
    # A rule sees no field that the kernels use as an index, and no address.
    visible_mind = mind[[*_fields(layout(Shared)), *state]]
    visible_settings = packed.dtype[[*_numbers(settings), *own]]
    for name, rule in rules.items():
        for step, at in users.addresses(name, rule, visible_mind, visible_settings).items():
            packed[f"{step}_at"] = at
    return Records(mind, packed, stock.dtype, table.model_dump())


def stock_settings(settings: MindSettings) -> np.ndarray:
    """The packed settings without a user's rule, which is not loaded. Like minds share them."""
    return _packed(*_numbers(settings).items())


@lru_cache
def _packed(*numbers: tuple[str, Any]) -> np.ndarray:
    packed = pack(dict(numbers) | {f"{step}_at": 0.0 for step in users.STEPS})
    packed.flags.writeable = False
    return packed


def users_rules(settings: MindSettings) -> dict[str, Rule]:
    names = {key: getattr(settings, key) for key in STOCK_RULES}
    return {name: users.find_rule(key, name) for key, name in names.items() if ":" in name}


def own_settings(rules: dict[str, Rule]) -> type[Settings]:
    """One table with the keys that these rules declare."""
    taken = {*PackedSettings.model_fields, *dir(MindSettings), *dir(np.record)}
    for name, rule in rules.items():
        for key, field in rule.settings.model_fields.items():
            if key in taken:
                raise AtronError(f"{name} declares the setting {key!r}, a name in use; rename it")
            if field.annotation not in (bool, int, float):
                raise AtronError(f"{name} declares {key!r}, which must be a bool, int or float")
            taken.add(key)
    return _joined(*(rule.settings for rule in rules.values() if rule.settings.model_fields))


@cache
def _joined(*tables: type[Settings]) -> type[Settings]:
    return create_model("RuleSettings", __base__=(*tables, Settings))


def _numbers(settings: MindSettings) -> dict[str, Any]:
    """Each stock setting that a kernel can read. A choice is its number, or -1 for a user's."""
    values = {key: getattr(settings, key) for key in MindSettings.model_fields}
    for key, stock in STOCK_RULES.items():
        values[key] = stock.index(values[key]) if values[key] in stock else -1
    numbers = {key: value for key, value in values.items() if isinstance(value, int | float)}
    return numbers | settings.switches()


def _own_table(settings: MindSettings, rules: dict[str, Rule]) -> Settings:
    table = own_settings(rules)
    try:
        return table.check(settings.model_extra or {})
    except AtronError as error:
        raise AtronError(f"mind: {error}") from None


def _own_state(rules: dict[str, Rule]) -> dict[str, np.dtype]:
    state: dict[str, np.dtype] = {}
    for name, rule in rules.items():
        try:
            kinds = _fields(layout(rule.state))
        except (TypeError, ValueError, NameError) as error:
            raise AtronError(f"the state of {name} cannot be laid out: {error}") from None
        classes = (each for each in reversed(rule.state.__mro__) if each is not Shared)
        declared = {field: kinds[field][0] for each in classes for field in get_annotations(each)}
        for field, kind in declared.items():
            # In plain Python a record's own attribute, such as `size`, would hide the field.
            if field in _fields(MIND) or field in state or hasattr(np.record, field):
                raise AtronError(f"{name} declares the field {field!r}, a name in use; rename it")
            if kind.base.kind not in "biuf" or not kind.itemsize:
                raise AtronError(f"the field {field!r} of {name} must hold numbers")
            if np.any(getattr(rule.state, field, 0)):
                raise AtronError(f"the field {field!r} of {name} is 0 at birth, and takes no value")
        state |= declared
    if sum(kind.itemsize for kind in state.values()) > LARGEST_OWN_STATE:
        raise AtronError(f"the state of your rules takes more than {LARGEST_OWN_STATE:,} bytes")
    return state
