"""A run's closing summary, for people."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from atron.base.plain_text import masked
from atron.monitor.measures.lexicon import syllables

MOST_ROWS = 32
KINDS_ACROSS = 6  # as many as fit into 80 columns


def print_summary(summary: Mapping[str, Any]) -> None:
    """Print what `Measures.summary` gives."""
    kinds = summary["kinds"]
    robots = len(summary["robots"])
    Console(highlight=False).print(
        Group(
            f"{summary['ticks']:,} ticks, {robots} robots, seed {summary['seed']}\n",
            "Who calls what by which word, in the last quarter:",
            *(
                _words(summary, kinds[first : first + KINDS_ACROSS])
                for first in range(0, len(kinds), KINDS_ACROSS)
            ),
            f"Lexicon score {summary['lexicon_score']:.2f}, "
            f"with {summary['distinct_words']} distinct words for {len(kinds)} kinds.",
            _fortunes(summary),
        )
    )


def _words(summary: Mapping[str, Any], kinds: list[str]) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for kind in kinds:
        table.add_column(Text(masked(kind)))
    common = summary["common_words"]
    for robot, words in list(summary["words"].items())[:MOST_ROWS]:
        cells = (
            Text(syllables(words[kind]), "green" if words[kind] == common[kind] else "yellow")
            if kind in words
            else Text("-")
            for kind in kinds
        )
        table.add_row(Text(robot), *cells)
    if len(summary["words"]) > MOST_ROWS:
        table.caption = f"and {len(summary['words']) - MOST_ROWS} more robots"
    return table


def _fortunes(summary: Mapping[str, Any]) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in "hurt", "gathered", "harm per food":
        table.add_column(heading, justify="right")
    for label, key in ("early (first half)", "early"), ("late (second half)", "late"):
        half = summary[key]
        per_food = "-" if half["harm_per_food"] is None else f"{half['harm_per_food']:.3f}"
        table.add_row(label, f"{half['hurt']:,}", f"{half['gathered']:,}", per_food)
    return table
