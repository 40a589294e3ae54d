"""The world's part in a schedule: who comes, who goes and what changes, tick by tick."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple


class Cue(NamedTuple):
    """Done just before the step that makes `tick`. The subject is a name, or a change."""

    tick: int
    deed: Literal["join", "remove", "change"]
    subject: Any


class Cues:
    def __init__(self, cues: Iterable[Cue]) -> None:
        self.at: dict[int, list[Cue]] = {}
        self._of: defaultdict[str, list[Cue]] = defaultdict(list)
        for cue in sorted(cues, key=lambda cue: cue.tick):
            self.at.setdefault(cue.tick, []).append(cue)
            if cue.deed != "change":
                self._of[cue.subject].append(cue)

    def bars(self, name: str, tick: int) -> bool:
        """Whether `name` is not yet born at `tick`, or removed."""
        cues = self._of.get(name, [])
        if past := [cue for cue in cues if cue.tick <= tick]:
            return past[-1].deed == "remove"
        return bool(cues) and cues[0].deed == "join"
