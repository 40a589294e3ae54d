"""The user's minds, rules and measures in a run: their digests, and their way to other machines."""

import importlib.abc
import importlib.util
import pickle
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

import cloudpickle

from atron.base.errors import AtronError
from atron.lab.sweeps.code_digest import CodeDigest, is_installed, is_users
from atron.lab.sweeps.records import Records

UsersMeasure = Callable[[Records], float | None]


@dataclass
class UserCode:
    """A forked run uses the very objects of the sweep's process. Pickled, it is a `Parcel`."""

    names: Sequence[str]  # of minds and rules, as `package.module:name`
    measures: Mapping[str, UsersMeasure]

    def __bool__(self) -> bool:
        return bool(self.names or self.measures)

    @cached_property
    def digests(self) -> dict[str, str]:
        return {name: digest.text for name, digest in self._digests.items()}

    def uses(self, library: str) -> bool:
        return any(library in digest.libraries for digest in self._digests.values())

    def load(self) -> "UserCode":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, self._parcel

    @cached_property
    def _digests(self) -> dict[str, CodeDigest]:
        roots = {name: pkgutil.resolve_name(name) for name in self.names}
        roots |= {f"the measure {name}": function for name, function in self.measures.items()}
        own = {name.partition(":")[0].partition(".")[0] for name in self.names}
        try:
            return {name: CodeDigest(root, own) for name, root in roots.items()}
        except RecursionError:
            raise AtronError(f"the data of {', '.join(roots)} is nested too deeply.") from None

    @cached_property
    def _parcel(self) -> tuple[Any, ...]:
        in_script = {
            first: getattr(sys.modules["__main__"], first)
            for module, _, name in (name.partition(":") for name in self.names)
            if module == "__main__"
            for first in name.split(".")[:1]
        }
        try:
            objects = cloudpickle.dumps((in_script, dict(self.measures)))
        except Exception as error:
            raise AtronError(f"your code cannot be sent to another process: {error}") from None
        return self.names, self.digests, objects, _sources() if self else {}


@dataclass
class Parcel(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """On another machine these very sources are imported, whatever lies on its disk."""

    names: Sequence[str]
    digests: dict[str, str]
    objects: bytes  # what a script or notebook defines, and the measures
    sources: dict[str, tuple[str, bytes]]  # by module: its path at home, and its text

    __hash__ = object.__hash__  # Python keeps loaders in sets.

    def load(self) -> UserCode:
        """This changes the process for good, so call it in a job's own."""
        sys.meta_path.insert(0, self)
        for name in self.sources:
            sys.modules.pop(name, None)
        in_script, measures = pickle.loads(self.objects)
        vars(sys.modules["__main__"]).update(in_script)
        code = UserCode(self.names, measures)
        for name, digest in code.digests.items():
            if digest != self.digests[name]:
                raise AtronError(
                    f"{name} is not the same on the worker: a library has another version, or its "
                    "module was changed after its import, or gets other data when it is imported"
                )
        return code

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(name, self) if name in self.sources else None

    def get_filename(self, name: str) -> str:
        return self.sources[name][0]

    def get_data(self, path: str) -> bytes:
        return dict(self.sources.values())[path]


def _sources() -> dict[str, tuple[str, bytes]]:
    """Of every module of the user's that is imported."""
    sources = {}
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__spec__", None)
        if spec and spec.name == name and is_users(name):
            if spec.origin is None and spec.submodule_search_locations:  # a folder of modules
                sources[name] = str(Path(*spec.submodule_search_locations, "__init__.py")), b""
            elif (path := spec.origin or "").endswith(".py") and not is_installed(path):
                sources[name] = path, Path(path).read_bytes() if Path(path).exists() else b""
    return sources
