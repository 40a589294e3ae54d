"""How long it takes until robots are understood."""

from collections.abc import Collection, Sequence

from atron.lab.experiments.watching import Record
from atron.monitor.measures.lexicon import lexicon_score
from atron.monitor.measures.summary import naming

FLUENT = 0.9


class Fluency:
    """When the lexicon score of each robot's latest words first reaches FLUENT.

    If it never does, `ticks` is the whole time watched; so is `ticks_to_name_all`.
    """

    def __init__(self, kinds: Sequence[str]) -> None:
        self._kinds = kinds
        self._latest: dict[tuple[str, str], int] = {}
        self.watch(None, 0)

    def watch(self, speakers: Collection[str] | None, start: int) -> None:
        """Time these speakers, or everyone, from tick `start`."""
        self._speakers, self._start = speakers, start
        self._reached, self._unnamed = False, set(self._kinds)
        self.ticks = self.ticks_to_name_all = 0

    def add(self, record: Record) -> None:
        if self._unnamed:
            self.ticks_to_name_all = record["tick"] - self._start
        changed = False
        for event in record["events"]:
            if event["event"] == "said" and (named := naming(event)):
                robot, kind, word = named
                changed |= self._latest.get((robot, kind)) != word
                self._latest[robot, kind] = word
                if self._speakers is None or robot in self._speakers:
                    self._unnamed.discard(kind)
        if not self._reached:
            self.ticks = record["tick"] - self._start
            self._reached = changed and self._score() >= FLUENT

    def _score(self) -> float:
        namings = {(*pair, word): 1 for pair, word in self._latest.items()}
        return lexicon_score(namings, self._kinds, self._speakers)
