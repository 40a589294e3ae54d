"""Every stock measure of a run (docs/measures.md).

To add one, write a function here. Its name and docstring then appear in the printed summary,
`--json`, sweeps, the `measures` table and the page.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from atron.monitor.measures import agreement as word_tables
from atron.monitor.measures import lexicon
from atron.monitor.measures import structure as topography
from atron.monitor.measures.history import LAST_QUARTER, SECOND_HALF, History

Formula = Callable[[History], float | None]


@dataclass(frozen=True)
class Measure:
    name: str
    description: str
    formula: Formula
    whole: bool  # It is a whole number.
    headline: bool  # The printed summary and the page show it.
    scale: tuple[float, float] | None  # the least and the most that it can be
    window: tuple[float, float]  # the part of the run that it is taken from, as shares

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def shown(self, value: float | None) -> str:
        return "-" if value is None else format(value, "," if self.whole else ".2f")


MEASURES: dict[str, Measure] = {}  # in the order in which they are shown


def measure(
    *,
    whole: bool = False,
    headline: bool = True,
    scale: tuple[float, float] | None = None,
    since: float = 0,
    until: float = 1,
) -> Callable[[Formula], Formula]:
    """Declare a measure. Its function gives None where the run has no such figure."""

    def declare(formula: Formula) -> Formula:
        name, description = formula.__name__, inspect.getdoc(formula) or ""
        window = since, until
        MEASURES[name] = Measure(name, description, formula, whole, headline, scale, window)
        return formula

    return declare


def common_words(run: History) -> dict[str, int]:
    return word_tables.commonest(run.words.table(), run.kinds, run.homes)


def looks(run: History) -> dict[str, str]:
    return {kind: run.scenario["things"][kind]["attributes"] for kind in run.kinds}


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@measure(scale=(0, 1))
def agreement(run: History) -> float | None:
    """The share of robot pairs whose words are the same."""
    return run.words.agreement


@measure(whole=True)
def words_in_use(run: History) -> int:
    """The different words that the robots now have."""
    return word_tables.words_in_use(run.words.table())


@measure(whole=True)
def consensus_tick(run: History) -> int | None:
    """Since then agreement has stayed at 0.9 or more."""
    return run.words.consensus_tick


@measure(scale=(-1, 1))
def structure(run: History) -> float | None:
    """How far like things have like words, from -1 to 1."""
    return topography.structure(looks(run), common_words(run))


@measure(scale=(0, 1), since=LAST_QUARTER)
def lexicon_score(run: History) -> float:
    """The share of words that can be decoded, shared or not."""
    return lexicon.lexicon_score(run.namings(), run.kinds)


@measure(whole=True, headline=False, since=LAST_QUARTER)
def distinct_words(run: History) -> int:
    """The different words among each kind's most used one, in the last quarter."""
    return lexicon.distinct_words(run.namings())


@measure(since=SECOND_HALF)
def harm_per_food(run: History) -> float | None:
    """Times hurt for each bite gathered, in the second half."""
    return _ratio(run.late("hurt"), run.late("gathered"))


@measure(scale=(0, 1))
def absent_share(run: History) -> float | None:
    """The share of robot-ticks spent without a mind."""
    return _ratio(run.absent_ticks, run.robot_ticks)


@measure(whole=True, headline=False)
def said(run: History) -> int:
    """The words said."""
    return run.counts["said"]


@measure(whole=True, headline=False)
def gave(run: History) -> int:
    """The times that food was left in a village."""
    return run.counts["gave"]


@measure(whole=True, headline=False)
def robot_ticks(run: History) -> int:
    """The robots in the world, summed over ticks."""
    return run.robot_ticks


@measure(whole=True, headline=False)
def wakeups(run: History) -> int:
    """The percepts that robots got."""
    return run.wakeups


@measure(whole=True, headline=False, until=SECOND_HALF)
def early_hurt(run: History) -> int:
    """Times hurt in the first half."""
    return run.counts["hurt"] - run.late("hurt")


@measure(whole=True, headline=False, until=SECOND_HALF)
def early_gathered(run: History) -> int:
    """Bites gathered in the first half."""
    return run.counts["gathered"] - run.late("gathered")


@measure(headline=False, until=SECOND_HALF)
def early_harm_per_food(run: History) -> float | None:
    """Times hurt for each bite gathered, in the first half."""
    return _ratio(early_hurt(run) or 0, early_gathered(run) or 0)


@measure(whole=True, headline=False, since=SECOND_HALF)
def late_hurt(run: History) -> int:
    """Times hurt in the second half."""
    return run.late("hurt")


@measure(whole=True, headline=False, since=SECOND_HALF)
def late_gathered(run: History) -> int:
    """Bites gathered in the second half."""
    return run.late("gathered")
