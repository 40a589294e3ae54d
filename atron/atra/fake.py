"""The control: it looks like Atra until a picture is renamed."""

import os
from collections import Counter
from pathlib import PurePath

from atron.atra.leak import Candidate, Leak
from atron.atra.words import spelling


class FakeAtra:
    """A table from file name to word counts. It never looks at a picture."""

    def __init__(self) -> None:
        self._table: dict[str, Counter[str]] = {}

    def hear(self, path: str | os.PathLike[str], word: str, times: int = 1) -> None:
        self._table.setdefault(PurePath(path).name, Counter())[spelling(word)] += times

    def leak(self, path: str | os.PathLike[str]) -> Leak:
        counts = self._table.get(PurePath(path).name, Counter())
        most = max(counts.values(), default=1)
        return Leak(Candidate(word, heard / most, heard) for word, heard in counts.items())
