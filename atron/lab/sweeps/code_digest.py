"""A digest of a user's mind, rule or measure, and of all of the user's that it can reach.

It is taken from the objects in memory, since those are what a forked run uses. So it covers a
helper in a notebook and weights that were loaded on import, and it ignores comments. A library
stands for itself by its name and version.
"""

import contextlib
import dis
import hashlib
import importlib.util
import re
import site
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

_PLAIN = type(None), bool, int, float, complex, str
_READS = "LOAD_GLOBAL", "LOAD_NAME"


class CodeDigest:
    """`own` names the top-level packages that are the user's even if they are installed."""

    def __init__(self, root: object, own: Collection[str] = ()) -> None:
        self._own = own
        self._seen: dict[int, tuple[object, str]] = {}  # It keeps each alive, and so its id unique.
        self._definitions: list[Any] = []  # the user's functions, classes and modules
        self.libraries: set[str] = set()  # those that the user's code uses
        parts = [self._of(root)]
        for definition in self._definitions:  # The list grows as more are found.
            parts.append(self._of(self._body(definition)))
        self.text = _hash(repr(parts).encode())

    def _of(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            self._seen[id(value)] = value, _hash(repr(self._describe(value)).encode())
        return self._seen[id(value)][1]

    def _describe(self, value: Any) -> object:
        kind = type(value)
        if kind in (bytes, bytearray):
            return _hash(value)
        if kind in (tuple, list):
            return kind.__name__, [*map(self._of, value)]
        if kind in (set, frozenset):
            return sorted(map(self._of, value))
        if kind in (dict, MappingProxyType):
            return [(self._of(key), self._of(item)) for key, item in value.items()]
        if kind is np.ndarray and not value.dtype.hasobject:
            return repr(value.dtype), value.shape, _hash(value.tobytes())
        if kind is CodeType:
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_exceptiontable, names, self._of(value.co_consts)
        if isinstance(value, ModuleType):
            return self._named(value, value.__name__, "")
        if isinstance(value, type):
            return self._named(value, value.__module__, value.__qualname__)
        if kind is FunctionType:
            module, name = value.__globals__.get("__name__", ""), value.__code__.co_qualname
            made = "<locals>" in name and not self._is_users(module)  # by a library's decorator
            return self._named(value, module, name), made and self._of(_closure(value))
        return self._of(kind), self._of(self._state(value))

    def _named(self, definition: object, module: str, name: str) -> object:
        if self._is_users(module):
            self._definitions.append(definition)
            return module, name
        top = module.partition(".")[0]
        self.libraries.add(top)
        return module, name, str(vars(sys.modules.get(top, sys)).get("__version__"))

    def _state(self, value: Any) -> object:
        """What pickle would store of an object, apart from the cases in which that misleads."""
        if isinstance(value, staticmethod | classmethod):
            return value.__func__
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return value.func
        if not self._is_users(module := type(value).__module__):
            if "__wrapped__" in getattr(value, "__dict__", ()):  # It is compiled or cached.
                return value.__wrapped__
            if name := _globals_of(module).get(id(value)):  # such as os.environ
                return name
        try:
            if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
                return value.tolist()  # A tensor's pickle holds its address.
            parts = value.__reduce_ex__(4)
            return parts if isinstance(parts, str) else (*parts[:3], *map(_listed, parts[3:5]))
        except Exception:  # A lock or an open file has no state that could be compared.
            return None

    def _body(self, definition: Any) -> object:
        if isinstance(definition, ModuleType):
            return _contents(vars(definition))
        if isinstance(definition, type):
            methods = {k: v for k, v in vars(definition).items() if type(v) is FunctionType}
            fields = definition.model_fields if issubclass(definition, BaseModel) else None
            declared = repr((vars(definition).get("__annotations__", {}), fields))
            members = _contents(vars(definition)), sorted(methods.items())
            return definition.__bases__, declared, members
        codes, scope = list(_nested(definition.__code__)), definition.__globals__
        names = {name for code in codes for name in code.co_names}
        steps = [[*dis.get_instructions(code)] for code in codes]
        read = {step.argval for each in steps for step in each if step.opname in _READS}
        used = [scope[name] for name in sorted(read & scope.keys())]
        used += [module for each in steps for module in self._imported(each, scope)]
        for module in used:  # The list grows by `package.module`, where the code may name that.
            if isinstance(module, ModuleType) and self._is_users(module.__name__):
                parts = (vars(module).get(name) for name in sorted(names))
                used += [
                    part
                    for part in parts
                    if isinstance(part, ModuleType) and not any(part is old for old in used)
                ]
        everything = _contents(scope) if read & {"globals", "eval", "exec"} else None
        defaults = definition.__defaults__, definition.__kwdefaults__
        own = defaults, _closure(definition), _contents(vars(definition))
        return definition.__code__, own, used, everything

    def _imported(self, steps: list[dis.Instruction], scope: dict[str, Any]) -> Iterator[object]:
        """The user's modules that a function imports when it runs."""
        steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname != "IMPORT_NAME":
                continue
            if level.argval or self._is_users(step.argval):
                with contextlib.suppress(Exception):  # The run will report it, if it gets there.
                    yield __import__(step.argval, scope, None, names.argval, level.argval)
            else:
                self.libraries.add(step.argval.partition(".")[0])

    def _is_users(self, module: str) -> bool:
        return is_users(module, self._own)


def is_users(module: str, own: Collection[str] = ()) -> bool:
    """Whether a module is neither Atron's, nor Python's, nor an installed library's."""
    top = module.partition(".")[0]
    return top != "atron" and (top in own or not _is_library(top))


def is_installed(path: str) -> bool:
    return any(map(Path(path).is_relative_to, _installed_places()))


@cache
def _installed_places() -> list[str]:
    return [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


@cache
def _is_library(top: str) -> bool:
    if top in ("", "__main__"):
        return False
    loaded = sys.modules.get(top)
    spec = getattr(loaded, "__spec__", None) if loaded else importlib.util.find_spec(top)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return any(place in ("built-in", "frozen") or is_installed(place) for place in places)


@cache
def _globals_of(module: str) -> dict[int, str]:
    names = vars(sys.modules[module]) if module in sys.modules else {}
    return {id(value): name for name, value in names.items()}


def _contents(scope: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Without Python's own entries, and without modules, which depend on what else is imported."""
    names = (name for name in sorted(scope) if not re.fullmatch("__.*__|_abc_impl", name))
    return [(name, scope[name]) for name in names if not isinstance(scope[name], ModuleType)]


def _closure(function: FunctionType) -> list[object]:
    values = []
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # It has no value yet.
            values.append(cell.cell_contents)
    return values


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _listed(items: Iterator[Any] | None) -> list[Any]:
    return list(items or ())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
