"""A run's measures at the tick that it has reached."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from atron.monitor.measures.agreement import Words, agreement, commonest, majority
from atron.monitor.measures.catalog import MEASURES, common_words, looks
from atron.monitor.measures.history import History, kinds_of, naming
from atron.monitor.measures.structure import grammar

__all__ = ["Figures", "Measures", "kinds_of", "naming"]

Figures = dict[str, float | None]
MOST_VILLAGES = 8  # that get a grammar of their own


class Measures(History):
    """Make it from a log's header, `add` the records, and ask at any tick."""

    def figures(self) -> Figures:
        """The value of every stock measure."""
        return {name: measure.formula(self) for name, measure in MEASURES.items()}

    def over_gap(self) -> list[str]:
        """The measures that are taken from a part of the run in which ticks were missed."""
        return [
            name
            for name, measure in MEASURES.items()
            if any(
                last > measure.window[0] * self.tick and first <= measure.window[1] * self.tick
                for first, last in self.gaps
            )
        ]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints: the figures, and the words behind them."""
        figures, words, common = self.figures(), self.words.table(), common_words(self)
        few = len(villagers := self._villagers()) <= MOST_VILLAGES
        return {
            "seed": self.seed,
            "ticks": self.tick,
            **figures,
            "missed_ticks": sum(last - first + 1 for first, last in self.gaps),
            "over_gap": self.over_gap(),
            "early": {
                key: figures[f"early_{key}"] for key in ("hurt", "gathered", "harm_per_food")
            },
            "late": {key: figures[f"late_{key}"] for key in ("hurt", "gathered")}
            | {"harm_per_food": figures["harm_per_food"]},
            "robots": list(self.homes),
            "kinds": self.kinds,
            "common_words": common,
            "words": words,
            "grammar": self._grammar(words, self.homes),
            "villages": {
                village: {
                    "robots": robots,
                    "agreement": agreement(words, self.kinds, robots),
                    "common_words": commonest(words, self.kinds, robots),
                }
                | ({"grammar": self._grammar(words, robots)} if few else {})
                for village, robots in villagers.items()
            },
        }

    def _grammar(self, words: Words, robots: Collection[str]) -> dict[str, Any]:
        """The commonest words of two dialects would be a language that nobody speaks."""
        return grammar(looks(self), majority(words, self.kinds, robots))

    def _villagers(self) -> dict[str, list[str]]:
        robots = defaultdict(list)
        for robot, village in self.homes.items():
            robots[village].append(robot)
        return {name: robots[name] for name in self.scenario["villages"] if name in robots}
