"""A run's closing summary, for people."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from atron.base.plain_text import masked
from atron.monitor.measures.catalog import MEASURES
from atron.monitor.measures.lexicon import syllables
from atron.monitor.measures.summary import MOST_VILLAGES

MOST_ROBOTS = 32
KINDS_ACROSS = 6  # as many as fit into 80 columns
GAP_MARK = "*"

Summary = Mapping[str, Any]


def print_summary(summary: Summary) -> None:
    """Print what `Measures.summary` gives."""
    kinds = summary["kinds"]
    villages = summary["villages"] if 1 < len(summary["villages"]) <= MOST_VILLAGES else {}
    parts = [
        f"{summary['ticks']:,} ticks, {len(summary['robots'])} robots, seed {summary['seed']}\n",
        _headlines(summary),
        "\nEach robot's current word for each kind"
        + ", and each village's commonest" * bool(villages)
        + ":",
        *(
            _words(summary, kinds[first : first + KINDS_ACROSS], villages)
            for first in range(0, len(kinds), KINDS_ACROSS)
        ),
        *map(Text, _grammars(summary["grammar"], villages)),
        _halves(summary),
    ]
    if missed := summary["missed_ticks"]:
        parts.append(
            f"{GAP_MARK} The log lacks {missed:,} ticks. The marked figures, "
            "and the words above, leave out what happened in them."
        )
    Console(highlight=False).print(Group(*parts))  # type: ignore[arg-type]


def describe_grammar(grammar: Mapping[str, Any]) -> Iterator[str]:
    """Sentences that say which syllables follow which attributes."""
    if grammar["holistic"]:
        yield "The language is holistic: its words fit the looks no better than chance could."
    elif grammar["holistic"] is not None and not grammar["follows"]:
        yield "Like things have like words, but no one syllable follows one attribute."
    for syllable, group in groupby(grammar["follows"], lambda fit: fit["syllable"]):
        fits = list(group)
        sounds = " and ".join(f"{fit['sound']} for things with {fit['attribute']}" for fit in fits)
        yield f"Syllable {syllable} is {sounds} ({fits[0]['fits']} of {fits[0]['kinds']} kinds)."


def _grammars(grammar: Mapping[str, Any], villages: Mapping[str, Any]) -> Iterator[str]:
    """The society's, or where it has no language in common, each village's."""
    yield from describe_grammar(grammar)
    if grammar["holistic"] is None:
        yield "The society shares too few words to tell whether they have structure."
        for name, village in villages.items():
            yield from (f"{masked(name)}: {line}" for line in describe_grammar(village["grammar"]))


def _figure(summary: Summary, name: str) -> str:
    return MEASURES[name].shown(summary[name]) + GAP_MARK * (name in summary["over_gap"])


def _headlines(summary: Summary) -> Table:
    table = Table.grid(padding=(0, 2))
    for justify, style in ("left", ""), ("right", "bold"), ("left", "dim"):
        table.add_column(justify=justify, style=style)  # type: ignore[arg-type]
    for name, measure in MEASURES.items():
        if measure.headline:
            table.add_row(measure.label, _figure(summary, name), measure.description)
    return table


def _words(summary: Summary, kinds: list[str], villages: Mapping[str, Any]) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False, padding=0)
    for kind in kinds:
        table.add_column(Text(masked(kind)), min_width=len(syllables(0)))
    common = summary["common_words"]

    def add_row(label: str, words: Mapping[str, int]) -> None:
        cells = (
            Text(syllables(words[kind]), "green" if words[kind] == common[kind] else "yellow")
            if kind in words
            else Text("-")
            for kind in kinds
        )
        table.add_row(Text(masked(label)), *cells)

    robots = summary["words"]
    for robot in list(robots)[:MOST_ROBOTS]:
        add_row(robot, robots[robot])
    if len(robots) > MOST_ROBOTS:
        table.caption = f"and {len(robots) - MOST_ROBOTS} more robots"
    table.add_section()
    for name, village in villages.items():
        add_row(name, village["common_words"])
    return table


def _halves(summary: Summary) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in "hurt", "gathered", "harm per food":
        table.add_column(heading, justify="right")
    for label, *names in (
        ("early (first half)", "early_hurt", "early_gathered", "early_harm_per_food"),
        ("late (second half)", "late_hurt", "late_gathered", "harm_per_food"),
    ):
        table.add_row(label, *(_figure(summary, name) for name in names))
    return table
