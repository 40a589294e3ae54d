"""Hearing stores [picture | word] in a Hopfield net; a leak holds the picture, reads the word."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np
from filelock import FileLock

from atron.atra.leak import Candidate, Leak
from atron.atra.pictures import PICTURE_BITS, Picture, picture_pattern
from atron.atra.words import WORD_BITS, spelling, word_pattern
from atron.base.errors import AtronError
from atron.robot.memory import Hopfield, archive, checks

RULES = ("hebb", "projection")

_UPDATES = 8


class Atra:
    """An image is a path, an open binary file, a Pillow image or an RGB array.

    With the default rule, pictures that look alike blur together. "projection" keeps them apart.
    """

    def __init__(self, rule: str = "hebb") -> None:
        self._net = Hopfield(PICTURE_BITS + WORD_BITS, checks.one_of("rule", rule, RULES))
        self._heard: Counter[str] = Counter()

    @property
    def rule(self) -> str:
        return self._net.rule

    @property
    def heard(self) -> dict[str, int]:
        """How often each word was heard. It only puts letters to what the net recalls."""
        return dict(self._heard)

    def hear(self, image: Picture, word: str, times: int = 1) -> None:
        word, times = spelling(word), checks.whole("times", times, 1, 10**6)
        self._net.store(np.concatenate([picture_pattern(image), word_pattern(word)]), times)
        self._heard[word] += times

    def leak(self, image: Picture) -> Leak:
        cue = np.concatenate([picture_pattern(image), np.zeros(WORD_BITS, np.int8)])
        recalled = self._net.recall(cue, steps=_UPDATES, clamp=True)[PICTURE_BITS:]
        candidates = [
            Candidate(word, int(word_pattern(word) @ recalled) / WORD_BITS, heard)
            for word, heard in self._heard.items()
        ]
        return Leak(candidates, recalled.tolist())

    def reset(self) -> None:
        self._net.reset()
        self._heard.clear()

    def save(self, path: archive.FilePath) -> None:
        net = self._net.to_archive()
        archive.write(
            path, "Atra", {**net.header, "heard": list(self._heard.items())}, **net.arrays
        )

    @classmethod
    def load(cls, path: archive.FilePath) -> Self:
        atra = cls()
        with archive.read(path, "Atra") as saved:
            atra._net = Hopfield.from_archive(saved)
            checks.whole("size", atra._net.size, PICTURE_BITS + WORD_BITS, PICTURE_BITS + WORD_BITS)
            for word, times in saved.header["heard"]:
                atra._heard[spelling(word)] = checks.whole("times", times, 1, 2**53)
        return atra


def load_or_start(path: Path, rule: str | None) -> Atra:
    """The Atra in `path`, or a new one if there is no such file."""
    if not path.exists():
        return Atra(rule or RULES[0])
    atra = Atra.load(path)
    if rule not in (None, atra.rule):
        raise AtronError(f"{path} learns by the rule {atra.rule}; for {rule}, start another file.")
    return atra


@contextlib.contextmanager
def editing(path: Path, rule: str | None) -> Iterator[Atra]:
    """Load, change and save, one process at a time, so that no hearing is lost."""
    target = path.resolve()
    if not target.parent.is_dir() or target.is_dir():
        raise AtronError(f"cannot write {path}: give a file in a folder that exists.")
    try:
        with FileLock(target.with_name(f".{target.name}.lock")):
            atra = load_or_start(path, rule)
            yield atra
            atra.save(path)
    except OSError as error:
        raise AtronError(f"cannot write {path}: {error.strerror}.") from None
