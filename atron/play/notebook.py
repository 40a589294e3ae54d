"""What a player has met, heard and said, and how well that matches the robots' language.

It is made of the player's own percepts alone. So a thing is known only by its look, and the
robots' word for a look only from finding that look where a word was said.
"""

import math
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any

from atron.protocol.senses import Percept

NEAR_SPEAKER = 7.0  # how far from a voice the thing that it names may be found
HINDSIGHT = 80  # ticks after a voice in which that thing may still be found
TOUCHING = 3.0  # how far off the cause of pain or food may be
RECENT = 15  # the last words heard beside a look, which decide the robots' word for it


@dataclass
class Notes:
    """About one look."""

    pain: int = 0
    food: int = 0
    heard: deque[int] = field(default_factory=lambda: deque(maxlen=RECENT))
    said: Counter[int] = field(default_factory=Counter)
    last_said: int | None = None
    proposed: set[int] = field(default_factory=set)  # unheard words, said against one of theirs

    @property
    def their_word(self) -> int | None:
        """The commonest of the recent words; of equals, the one heard last."""
        return Counter(reversed(self.heard)).most_common(1)[0][0] if self.heard else None


class Notebook:
    def __init__(self) -> None:
        self.looks: dict[int, Notes] = {}  # in the order of first sight
        self._found: dict[int, Counter[int]] = {}  # for each word heard, the looks found by it
        self._unexplained: list[tuple[int, int, float, float]] = []  # voices: tick, word, x, y
        self._unclear = 0  # words said with no look in sight, or several

    def add(self, percept: Percept, word: int | None) -> None:
        """Note a percept, and the word said in answer."""
        for look, _, _ in percept.things:
            self.looks.setdefault(look, Notes())
        if percept.things and math.dist(percept.things[0][1:], percept.position) <= TOUCHING:
            nearest = self.looks[percept.things[0][0]]
            nearest.pain += percept.pain > 0
            nearest.food += percept.food > 0
        self._listen(percept)
        if word is not None:
            self._name(_only({look for look, _, _ in percept.things}), word)

    def met(self) -> list[dict[str, Any]]:
        return [
            {"look": look, "pain": notes.pain, "food": notes.food, "yours": notes.last_said}
            for look, notes in self.looks.items()
        ]

    def evidence(self) -> list[tuple[int, list[tuple[int, int]]]]:
        """Each word heard, with the looks most often found where it was said, and how often."""
        return [(word, looks.most_common(3)) for word, looks in self._found.items()]

    def result(self) -> dict[str, Any]:
        """`right` of the `judged` words were the robots' own. The `unjudged` cannot be compared."""
        rows = self.met()
        for row, notes in zip(rows, self.looks.values(), strict=True):
            theirs = notes.their_word
            row |= {"theirs": theirs, "said": notes.said.total(), "heard": len(notes.heard)}
            row["right"] = 0 if theirs is None else notes.said[theirs]
            row["taught"] = theirs in notes.proposed
        judged = sum(row["said"] for row in rows if row["heard"])
        return {
            "right": sum(row["right"] for row in rows),
            "judged": judged,
            "unjudged": self._unclear + sum(row["said"] for row in rows) - judged,
            "looks": rows,
        }

    def _listen(self, percept: Percept) -> None:
        """A voice is about the first look seen near it. With several at once it is dropped."""
        voices = [*self._unexplained, *((percept.tick, *voice) for voice in percept.voices)]
        self._unexplained = []
        for tick, word, x, y in voices:
            found = self._found.setdefault(word, Counter())
            near = {look for look, *at in percept.things if math.dist(at, (x, y)) <= NEAR_SPEAKER}
            if not 0 <= percept.tick - tick <= HINDSIGHT:
                continue
            if not near:
                self._unexplained.append((tick, word, x, y))
            elif (look := _only(near)) is not None:
                found[look] += 1
                self.looks[look].heard.append(word)

    def _name(self, look: int | None, word: int) -> None:
        if look is None:
            self._unclear += 1
            return
        notes = self.looks[look]
        if len(notes.heard) >= 3 and word not in self._found:
            notes.proposed.add(word)
        notes.said[word] += 1
        notes.last_said = word


def _only(looks: set[int]) -> int | None:
    return looks.pop() if len(looks) == 1 else None
