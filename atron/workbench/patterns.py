"""A workbench for the correlation memories: a line of text in, an answer out."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import signature

import numpy as np
from numpy.typing import NDArray

from atron.base.errors import AtronError
from atron.robot.memory import Associatron, Hopfield

Pattern = NDArray[np.int8]

HELP = """\
make NAME PATTERN   name a pattern: + or ● for +1, - or ○ for -1, ? or 0 for unknown
make NAME random    or take a random one
store PATTERN [N]   store a pattern N times (once); a negative N takes it out
recall CUE          show the raw field and the signs that a cue gives
matrix              show the matrix
patterns            show the patterns, and how often each is stored
reset [matrix|patterns]   clear one of the two, or both
help, quit
A pattern or cue is a name, a row of cells such as ++-?, or numbers such as 1,1,-1,0."""

LARGEST_SIZE = 1024
USUAL_SIZE = 9

_CELLS = {"+": 1, "●": 1, "-": -1, "−": -1, "○": -1, "?": 0, "0": 0, "·": 0}
_NUMBERS = {"1": 1, "+1": 1, "-1": -1, "0": 0, "?": 0}


@dataclass
class _Entry:
    cells: Pattern
    count: int = 0


class Workbench:
    """`rule` is "associatron" or a rule of `Hopfield`. With no `size`, a first pattern sets it."""

    def __init__(self, rule: str, size: int | None, seed: int) -> None:
        self._rule, self._fixed_size = rule, size
        self._chance = np.random.default_rng(seed)
        self._forget_patterns()
        self._memory = self._new_memory(size) if size else None

    def do(self, line: str) -> str:
        """Carry out one command. A mistake raises AtronError and changes nothing."""
        verb, *words = re.sub(r"\s*,\s*", ",", unicodedata.normalize("NFKC", line)).split()
        verbs: dict[str, Callable[..., str]] = {
            "make": self._make,
            "store": self._store,
            "recall": self._recall,
            "matrix": self._matrix,
            "patterns": self._patterns,
            "reset": self._reset,
            "help": lambda: HELP,
        }
        if (command := verbs.get(verb.lower())) is None:
            raise AtronError(f"there is no command {verb!r}; there are {', '.join(verbs)}, quit.")
        try:
            signature(command).bind(*words)
        except TypeError:
            usage = next(row for row in HELP.splitlines() if row.startswith(verb.lower()))
            raise AtronError(f"write it as `{usage.split('  ')[0]}`.") from None
        return command(*words)

    def _make(self, name: str, cells: str, *more: str) -> str:
        if not re.fullmatch(r"[^\W\d][\w-]*", name) or name == "random":
            raise AtronError(f"{name!r} cannot be a name: start with a letter, as in `make a ++-`.")
        if name in self._entries and self._entries[name].count:
            raise AtronError(f"{name} is stored already. Take another name, or `reset patterns`.")
        pattern = self._read(cells, *more)
        self._memory = self._memory_for(pattern)
        self._enter(name, pattern)
        return f"{name}  {_signs(pattern)}"

    def _store(self, cells: str, times: str = "1") -> str:
        if not re.fullmatch(r"[-+]?\d{1,9}", times):
            raise AtronError(f"the number of times must be whole and below 10⁹, not {times!r}.")
        pattern = self._read(cells)
        self._memory = self._memory_for(pattern).store(pattern, int(times))
        same = [cells] if cells in self._entries else self._names[pattern.tobytes()]
        if not same:
            self._enter(self._unused_name(), pattern)
        name, entry = same[0], self._entries[same[0]]
        entry.count += int(times)
        return f"{name}  {_signs(pattern)}  stored ×{entry.count}"

    def _recall(self, cells: str, *more: str) -> str:
        cue = self._read(cells, *more)
        memory = self._memory_for(cue)
        rows = {"cue": list(_signs(cue)), "field": _numbers(memory.field(cue))}
        if isinstance(memory, Associatron):
            rows["votes"] = _numbers(memory.votes(cue))
            answer = memory.recall(cue).astype(np.int8)
            rows["signs"] = list(_signs(answer, "·"))
        else:
            rows["signs"] = list(_signs(np.sign(memory.field(cue).round(9)), "·"))
            answer = memory.recall(cue, "asynchronous", clamp=not cue.all())
            rows["settled"] = list(_signs(answer))
        return _aligned(rows.items()) + self._likeness(answer)

    def _matrix(self) -> str:
        if self._memory is None:
            return "The matrix is empty."
        return _aligned(("", _numbers(row)) for row in self._memory.matrix)

    def _patterns(self) -> str:
        width = max(map(len, self._entries), default=0)
        rows = [f"{n:{width}}  {_signs(e.cells)}  ×{e.count}" for n, e in self._entries.items()]
        return "\n".join(rows) or "There are no patterns."

    def _reset(self, what: str = "all") -> str:
        if what == "matrix":
            for entry in self._entries.values():
                entry.count = 0
            if self._memory:
                self._memory.reset()
            return "The matrix is cleared; the patterns are kept."
        if what == "patterns":
            self._forget_patterns()
            return "The patterns are cleared; the matrix still holds what was stored."
        if what != "all":
            raise AtronError(f"reset takes matrix, patterns or nothing, not {what!r}.")
        self._forget_patterns()
        self._memory = self._new_memory(self._fixed_size) if self._fixed_size else None
        return "The matrix and the patterns are cleared."

    def _read(self, *words: str) -> Pattern:
        text = " ".join(words)
        if text in self._entries:
            return self._entries[text].cells
        if text == "random":
            size = self._memory.size if self._memory else USUAL_SIZE
            return self._chance.choice(np.array([-1, 1], np.int8), size)
        numbers = re.split("[ ,]", text.strip("[]").replace("−", "-"))
        if all(number in _NUMBERS for number in numbers):
            return np.array([_NUMBERS[number] for number in numbers], np.int8)
        if all(cell in _CELLS or cell in " ," for cell in text) and text.strip(" ,"):
            return np.array([_CELLS[cell] for cell in text if cell in _CELLS], np.int8)
        raise AtronError(
            f"{text[:60]!r} is neither a name nor a pattern. Cells are +, - and ? for unknown."
        )

    def _memory_for(self, pattern: Pattern) -> Associatron | Hopfield:
        if self._memory and len(pattern) != self._memory.size:
            raise AtronError(f"this has {len(pattern)} cells, and the memory {self._memory.size}.")
        return self._memory or self._new_memory(len(pattern))

    def _new_memory(self, size: int) -> Associatron | Hopfield:
        if size > LARGEST_SIZE:
            raise AtronError(f"the workbench takes {LARGEST_SIZE} cells at most, not {size}.")
        return Associatron(size) if self._rule == "associatron" else Hopfield(size, self._rule)

    def _unused_name(self) -> str:
        return next(name for name in self._numbered if name not in self._entries)

    def _enter(self, name: str, pattern: Pattern) -> None:
        if former := self._entries.get(name):
            self._names[former.cells.tobytes()].remove(name)
        self._entries[name] = _Entry(pattern)
        self._names[pattern.tobytes()].append(name)

    def _forget_patterns(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._names: defaultdict[bytes, list[str]] = defaultdict(list)  # by cells
        self._numbered = (f"p{number}" for number in itertools.count(1))

    def _likeness(self, answer: Pattern) -> str:
        stored = {name: entry.cells for name, entry in self._entries.items() if entry.count}
        if not stored or not answer.any():
            return ""
        agreement = (np.array([*stored.values()]) == answer).sum(axis=1)
        best = agreement.max()
        names = " and ".join(itertools.compress(stored, agreement == best))
        if best == len(answer):
            return f"\nThat is {names}."
        return f"\nNearest: {names}, in {best} of {len(answer)} cells."


def _signs(pattern: Iterable[float], zero: str = "?") -> str:
    return "".join("●" if cell > 0 else "○" if cell < 0 else zero for cell in pattern)


def _numbers(row: Iterable[float]) -> list[str]:
    return [f"{round(number, 2) + 0:.15g}" for number in row]


def _aligned(rows: Iterable[tuple[str, list[str]]]) -> str:
    table = list(rows)
    margin = max(len(title) for title, _ in table)
    width = 1 + max(len(cell) for _, cells in table for cell in cells)
    return "\n".join(t.ljust(margin) + "".join(c.rjust(width) for c in cells) for t, cells in table)
