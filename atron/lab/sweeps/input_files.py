"""The files that a run's own code reads, as Python's audit events tell them."""

import hashlib
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

from atron.base.kernel_cache import cache_folder
from atron.lab.sweeps.code_digest import is_installed

Digests = dict[str, str | None]  # by path; None for a file that was looked for and not found

_CODE = ".py", ".pyc"


def note_inputs(scratch: str) -> Digests:
    """From now on, the result gets each file as it is when this process first opens it to read.

    A hook cannot be removed, so call this in a job's own process. Left out are the files that the
    process has made itself, those in `scratch`, and the code of Atron and of libraries.
    """
    inputs: Digests = {}
    seen: set[str] = set()
    ignored = "/proc", "/sys", "/dev", scratch, str(cache_folder())

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect") or isinstance(arguments[0], int):
            return
        path = os.fsdecode(arguments[0])
        if Path(path).parent.name == "__pycache__" and path.endswith(".pyc"):
            path = importlib.util.source_from_cache(path)
        whole = Path(path).absolute()
        flags = arguments[2] if event == "open" else os.O_RDONLY
        only_adds = flags & os.O_ACCMODE == os.O_WRONLY and not flags & (os.O_TRUNC | os.O_EXCL)
        if only_adds or str(whole) in seen:
            return
        seen.add(str(whole))  # This also ends the recursion from `digest_of`.
        if not (
            flags & (os.O_TRUNC | os.O_EXCL)
            or any(map(whole.is_relative_to, ignored))
            or (whole.suffix in _CODE and (is_installed(path) or _is_atrons(whole)))
            or whole.parent.suffix in (".dist-info", ".egg-info")
        ):
            inputs[path] = digest_of(path)

    sys.addaudithook(hook)
    return inputs


def digest_of(path: str) -> str | None:
    try:
        if not Path(path).is_file():  # Reading a pipe would take from it.
            return None
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except (OSError, ValueError):
        return None


def _is_atrons(path: Path) -> bool:
    packages = (
        module for name, module in list(sys.modules.items()) if name.split(".")[0] == "atron"
    )
    folders = (folder for package in packages for folder in getattr(package, "__path__", ()))
    return any(map(path.is_relative_to, folders))
