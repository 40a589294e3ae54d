"""Temporary folders that do not pile up: those of a killed process go when the next is made."""

import contextlib
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from atron.base.errors import AtronError
from atron.base.storage import is_occupied, occupy

PREFIX = "atron-scratch-"
_LOCKED = ".locked"  # Until it exists, a folder without a lock may be a new one.


class Scratch:
    def __init__(self) -> None:
        _remove_abandoned(tempfile.gettempdir())
        self._folder = tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True)
        self.path = Path(self._folder.name)
        self._lock = occupy(self.path, f"{self.path} is in use.")
        (self.path / _LOCKED).touch()

    def close(self) -> None:
        self._folder.cleanup()
        self._lock.close()


@cache
def _remove_abandoned(parent: str) -> None:
    for mark in Path(parent).glob(f"{PREFIX}*/{_LOCKED}"):
        with contextlib.suppress(OSError, AtronError):
            if mark.parent.lstat().st_uid == os.getuid() and not is_occupied(mark.parent):
                shutil.rmtree(mark.parent)
