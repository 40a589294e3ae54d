"""Each robot's current word for each kind, and how far the robots agree on them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from math import comb

Words = Mapping[str, Mapping[str, int]]  # robot: kind: word

CONSENSUS = 0.9  # of agreement


def agreement(words: Words, kinds: Collection[str], robots: Collection[str]) -> float | None:
    """Over all kinds and all pairs of robots, the share with the same word. None if there are none.

    A robot with no word for a kind disagrees.
    """
    return _share(_pairs(_speakers(words, kinds, robots)), kinds, robots)


def words_in_use(words: Words) -> int:
    return len({word for own in words.values() for word in own.values()})


def commonest(words: Words, kinds: Collection[str], robots: Iterable[str]) -> dict[str, int]:
    """For each kind that has a word, the one that most of `robots` have; the highest of a tie."""
    speakers = _speakers(words, kinds, robots)
    best = dict(sorted(speakers, key=lambda use: (speakers[use], use)))
    return {kind: best[kind] for kind in kinds if kind in best}


def majority(words: Words, kinds: Collection[str], robots: Collection[str]) -> dict[str, int]:
    """For each kind that has one, the word that more than half of `robots` have."""
    return dict(use for use, n in _speakers(words, kinds, robots).items() if 2 * n > len(robots))


class CurrentWords:
    """Follows the namings in the order of their ticks.

    A robot's current word for a kind is the commonest of its last three namings of that kind, and
    the latest in a tie. So one stray naming leaves a settled word as it is, and a real change shows
    by its second naming.
    """

    def __init__(self) -> None:
        self._words: dict[str, dict[str, int]] = {}
        self._recent: dict[str, dict[str, tuple[int | None, int]]] = {}  # the last two
        self._kinds: Collection[str] = ()
        self._speakers: Counter[tuple[str, int]] = Counter()  # of (kind, word)
        self._pairs = 0  # that agree, summed over kinds
        self._changed = 0  # the tick of the last change
        self._consensus_before: int | None = None  # as it stood before that tick

    def restrict(self, tick: int, robots: Iterable[str], kinds: Collection[str]) -> None:
        """From `tick` on these are in the world. The words of other robots are forgotten."""
        self._begin_change(tick)
        self._words = {robot: self._words.get(robot, {}) for robot in robots}
        self._recent = {robot: self._recent.get(robot, {}) for robot in self._words}
        self._kinds = kinds
        self._speakers = _speakers(self._words, kinds, self._words)
        self._pairs = _pairs(self._speakers)

    def add(self, tick: int, robot: str, kind: str, word: int) -> None:
        history = self._recent[robot]
        earlier, last = history.get(kind, (None, None))
        if earlier == last == word:
            return
        own, history[kind] = self._words[robot], (last, word)
        old, settled = own.get(kind), last is not None and last == earlier
        if settled or word == old:
            return
        own[kind] = word
        if kind in self._kinds:
            self._begin_change(tick)
            if old is not None:
                self._speakers[kind, old] -= 1
                self._pairs -= self._speakers[kind, old]
            self._pairs += self._speakers[kind, word]
            self._speakers[kind, word] += 1

    def table(self) -> dict[str, dict[str, int]]:
        """Of the robots and kinds that are in the world."""
        return {
            robot: {kind: own[kind] for kind in self._kinds if kind in own}
            for robot, own in self._words.items()
        }

    @property
    def agreement(self) -> float | None:
        return _share(self._pairs, self._kinds, self._words)

    @property
    def consensus_tick(self) -> int | None:
        if (self.agreement or 0) < CONSENSUS:
            return None
        return self._consensus_before or self._changed

    def _begin_change(self, tick: int) -> None:
        """Only the agreement at the end of a tick counts, not that between two of its namings."""
        if tick != self._changed:
            self._consensus_before, self._changed = self.consensus_tick, tick


def _speakers(
    words: Words, kinds: Collection[str], robots: Iterable[str]
) -> Counter[tuple[str, int]]:
    return Counter(
        use for robot in robots for use in words.get(robot, {}).items() if use[0] in kinds
    )


def _pairs(speakers: Counter[tuple[str, int]]) -> int:
    return sum(comb(count, 2) for count in speakers.values())


def _share(pairs: int, kinds: Collection[str], robots: Collection[str]) -> float | None:
    possible = len(kinds) * comb(len(robots), 2)
    return pairs / possible if possible else None
