"""How a recalled word is shown. Nothing here feeds back into the memory."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from atron.atra.words import characters

SILENCE = "..."


@dataclass(frozen=True)
class Candidate:
    word: str
    score: float  # The overlap with the recalled word, from -1 to 1.
    heard: int

    @property
    def clarity(self) -> float:
        return (self.score + 1) / 2 + 0.12 * min(self.heard, 5)

    @property
    def gradual_clarity(self) -> float:
        return 0.55 * (self.score + 1) / 2 + 0.04 * min(self.heard, 8)


class Leak:
    """What slips out at the sight of a picture. Give the candidates in the order first heard."""

    def __init__(self, candidates: Iterable[Candidate], recalled: Iterable[int] = ()) -> None:
        self.candidates = sorted(candidates, key=lambda candidate: -candidate.score)
        self.recalled = list(recalled)

    def __repr__(self) -> str:
        return f"Leak({self.text!r})"

    def __str__(self) -> str:
        return self.text

    @property
    def scores(self) -> dict[str, float]:
        """Each heard word's score, the best first."""
        return {candidate.word: candidate.score for candidate in self.candidates}

    @property
    def text(self) -> str:
        """Silence, the beginnings of two rival words, or a word: rightly or not."""
        if not self.candidates:
            return SILENCE
        best, *rivals = self.candidates
        if best.clarity < (1.10 if best.heard == 1 else 0.72):
            return SILENCE
        if rivals:
            lead = best.score - rivals[0].score
            if lead < 0.08 and rivals[0].clarity > 0.70:
                return f"{_beginning(best.word, 2)} / {_beginning(rivals[0].word, 2)}"
            if lead < 0.03:
                return SILENCE
        return best.word

    @property
    def gradual(self) -> str:
        """As much of the best word as its clarity allows."""
        if not self.candidates:
            return SILENCE
        best = self.candidates[0]
        length = len(characters(best.word))
        stage = bisect_right((0.45, 0.62, 0.78, 0.95), best.gradual_clarity)
        shown = (0, 1, 2, max(length - 1, 2), length)[stage]
        return best.word if shown >= length else _beginning(best.word, shown)

    def as_json(self) -> dict[str, Any]:
        candidates = [vars(each) | {"clarity": each.clarity} for each in self.candidates]
        return {"text": self.text, "gradual": self.gradual, "candidates": candidates}


def _beginning(word: str, length: int) -> str:
    return "".join(characters(word)[:length]) + SILENCE
