"""The source code of users' minds, which a sweep fingerprints and takes to other machines."""

import ast
import contextlib
import importlib.util
import inspect
import site
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from atron.robot.interface import find_class

Sources = dict[str, bytes]  # by path, from the folder that they are imported from


def sources_of(kinds: Iterable[str]) -> Sources:
    """Each mind's module and those beside it that it imports, unless they are installed."""
    installed = [*site.getsitepackages(), site.getusersitepackages()]
    sources: Sources = {}
    for kind in kinds:
        mind = find_class(kind)
        for name in kind.partition(":")[0], mind.__module__:
            file = getattr(sys.modules.get(name), "__file__", None)
            if name == "__main__":  # A script holds much else, and cannot be imported.
                with contextlib.suppress(OSError, TypeError):
                    sources[f"{mind.__name__}.txt"] = inspect.getsource(mind).encode()
            elif file and not any(Path(file).is_relative_to(place) for place in installed):
                depth = name.count(".") + (Path(file).stem == "__init__")
                _gather(Path(file).parents[depth], name, sources)
    return dict(sorted(sources.items()))


@contextlib.contextmanager
def importable(sources: Sources) -> Iterator[None]:
    """On another machine these very sources are imported, whatever lies on its disk."""
    with tempfile.TemporaryDirectory(prefix="atron-minds-") as folder:
        for path, source in sources.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(source)
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)


def _gather(root: Path, name: str, sources: Sources) -> None:
    if not name or name.partition(".")[0] == "atron":
        return
    stem = name.replace(".", "/")
    parent = name.rpartition(".")[0]
    _gather(root, parent, sources)
    for path, package in (f"{stem}/__init__.py", name), (f"{stem}.py", parent):
        if path not in sources and (root / path).is_file():
            sources[path] = (root / path).read_bytes()
            with contextlib.suppress(SyntaxError, ImportError):  # if it is never really imported
                for imported in _imports(sources[path], package):
                    _gather(root, imported, sources)


def _imports(source: bytes, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
