"""Tables of settings, as scenario files hold them: checked, changed by dotted keys, and packed."""

import copy
import difflib
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Self, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from atron.base.errors import AtronError

Level = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A table in which an unknown key is an error that suggests the near one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                near = difflib.get_close_matches(str(key).lower(), cls.model_fields, 1)
                known = ", ".join(cls.model_fields)
                hint = f"did you mean {near[0]!r}?" if near else f"the keys are {known}"
                raise ValueError(f"unknown key {key!r}; {hint}")
        return table

    @model_validator(mode="before")
    @classmethod
    def _refuse_truth_for_numbers(cls, table: Any) -> Any:
        """pydantic would take `true` for 1."""
        for key, value in table.items() if isinstance(table, dict) else ():
            field = cls.model_fields.get(key) if _holds_truth(value) else None
            if field and bool not in (field.annotation, *get_args(field.annotation)):
                raise ValueError(f"{key} cannot be or hold true or false")
        return table

    @classmethod
    def check(cls, table: Any) -> Self:
        """Validate `table`, or raise one error that names each key at fault."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise AtronError(explain(error)) from None

    def changed(self, values: Mapping[str, Any]) -> Self:
        """A copy with new values for dotted keys, such as `things.lion.count`."""
        return self.check(assign(self.model_dump(mode="json"), values))


def explain(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:5]:
        text = fault["msg"].removeprefix("Value error, ")
        if fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
            text += f", not {fault['input']!r:.60}"
        key = ".".join(map(str, fault["loc"]))
        faults.append(f"{key}: {text}" if key else text)
    return "; ".join(faults)


def assign(table: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of nested `table` with `values` put at their dotted keys. A number indexes a list."""
    result = copy.deepcopy(dict(table))
    for key, value in values.items():
        holder: Any = {"": result}
        slot: str | int = ""
        for part in key.split("."):
            holder = holder.setdefault(slot, {}) if isinstance(holder, dict) else holder[slot]
            if isinstance(holder, dict):
                slot = part
            elif isinstance(holder, list) and part.isdecimal() and int(part) < len(holder):
                slot = int(part)
            else:
                raise AtronError(f"cannot set {key}: {slot!r} has no {part!r}")
        holder[slot] = plain(value)
    return result


def plain(value: Any) -> Any:
    """A copy as a file would hold it: with lists for tuples, and Python's numbers for numpy's."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    return [*map(plain, value)] if isinstance(value, list | tuple) else value


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    """An argument that must be a whole number in this range. numpy's count, and `True` does not."""
    number = plain(value)
    if type(number) is not int or not least <= number <= most:
        raise AtronError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {value!r:.60}."
        )
    return number


def check_seed(seed: Any) -> int:
    return whole_number("a seed", seed, -(2**63), 2**63 - 1)


def _holds_truth(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_truth, value))
    return isinstance(value, bool | np.bool_)


def pack(values: Mapping[str, float | bool]) -> np.ndarray:
    """Named numbers as an array of one record, the cheapest thing to hand to a kernel."""
    layout = tuple((name, "?" if isinstance(v, bool) else "f8") for name, v in values.items())
    return np.array([tuple(values.values())], _dtype(layout))


@cache
def _dtype(layout: tuple[tuple[str, str], ...]) -> np.dtype:
    """Always the same object: numba would compare an equal one field by field, at every call."""
    return np.dtype(list(layout), align=True)
