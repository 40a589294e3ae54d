"""What `atron art` prints: searches, templates, the tree of a stack and the sweep of vigilance."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from atron.base.plain_text import printable
from atron.robot.memory import ART1, ART2, ART3, StackedART
from atron.robot.memory.art import ART, SearchStep

MOST_LINES = 50  # of templates, and four times as many of a tree


class Branch(NamedTuple):
    """A category of a stack, with the finer ones in it."""

    level: int
    category: int
    rows: int
    label: str  # The commonest among its rows, with its share.
    children: list["Branch"]

    @property
    def caption(self) -> str:
        return f"{self.category}: {_counted(self.rows, 'row', 'rows')}{self.label}"


def name(art: ART) -> str:
    full = isinstance(art, ART2) and art.field == "full"
    kind = {ART1: "ART-1", ART2: "ART-2", ART3: "ART-3"}[type(art)]
    return f"{kind}{' (full field)' * full} at vigilance {art.vigilance:g}"


def branches(stack: StackedART, labels: Sequence[str] | None) -> list[Branch]:
    """The top categories."""
    below: list[Branch] = []
    for level, count in reversed(list(enumerate(stack.n_nodes_))):
        found: list[Counter[str]] = [Counter() for _ in range(count + 1)]  # The last takes -1.
        for row, category in enumerate(stack.levels_[:, level].tolist()):
            found[category][labels[row] if labels else ""] += 1
        here = [Branch(level, n, c.total(), _commonest(c), []) for n, c in enumerate(found[:-1])]
        for child in below:
            if (parent := stack.parents_[level + 1][child.category]) >= 0:
                here[parent].children.append(child)
        below = here
    return below


def tree(stack: StackedART, roots: Sequence[Branch]) -> Iterator[str]:
    def lines(siblings: Sequence[Branch], indent: str) -> Iterator[str]:
        for branch in siblings:
            fork, rail = ("└─ ", "   ") if branch is siblings[-1] else ("├─ ", "│  ")
            yield indent + fork + branch.caption
            yield from lines(branch.children, indent + rail)

    for level, (art, count) in enumerate(zip(stack.levels, stack.n_nodes_, strict=True)):
        yield f"Level {level + 1}, {_heading(art, count, stack.levels_[:, level])}"
    every = list(lines(roots, ""))
    yield from ["", *every[: 4 * MOST_LINES], *_more(len(every) - 4 * MOST_LINES)]


def templates(art: ART) -> Iterator[str]:
    sizes = np.bincount(art.labels_[art.labels_ >= 0], minlength=art.n_nodes_)
    yield _heading(art, art.n_nodes_, art.labels_)
    yield " category     rows  template"
    for node, template in enumerate(art.templates_[:MOST_LINES]):
        yield f"{node:9}{sizes[node]:9}  {_shown(art, template)}"
    yield from _more(art.n_nodes_ - MOST_LINES)


def sweep(counts: Mapping[float, int], chosen: float, swept: int, rows: int) -> Iterator[str]:
    yield "vigilance  categories" + f" of the first {swept:,} rows" * (rows > swept)
    for vigilance, count in counts.items():
        bar = "█" * math.ceil(30 * count / max(counts.values()))
        yield f"{vigilance:9g}{count:12,}  {bar}{' ←' * (vigilance == chosen)}"


def trace(model: ART | StackedART, X: Any, labels: Sequence[str] | None) -> Iterator[str]:
    """Present the rows to a model that has learnt nothing, and tell each search."""
    levels = model.levels if isinstance(model, StackedART) else [model]
    after: list[Any] = [None] * len(levels)
    for item, x in enumerate(X):
        label = f" ({printable(labels[item])})" if labels else ""
        yield f"\nItem {item + 1}{label}: {_shown(levels[-1], x)}"
        before = after
        if isinstance(model, StackedART):
            searches, after = model.trace(x), model.templates_
        else:
            searches, after = [model.trace(x)], [model.templates_]
        for level, steps in enumerate(searches):
            if steps and len(levels) > 1:
                yield f" level {level + 1}"
            yield from _search(levels[level], steps, before[level], after[level])


def _search(art: ART, steps: Sequence[SearchStep], before: Any, after: Any) -> Iterator[str]:
    passes, fails = (">", "≤") if isinstance(art, ART1) else ("≥", "<")
    reset = "has less transmitter left" if isinstance(art, ART3) else "is switched off"
    for turn, step in enumerate(steps):
        choice = f", with {step.choice:.3f}" if math.isfinite(step.choice) else ""
        stage, verb = ("search", "is next") if turn else ("recognition", "leads")
        yield f"  {stage:13}{'free ' * step.free}node {step.node} {verb}{choice}"
        template = "no template yet" if step.free else _shown(art, before[step.node])
        verdict = f"{passes if step.resonates else fails} {art.vigilance:g}"
        if step.resonates and step.match < art.vigilance - 1e-9:
            verdict = "is as high as this row's can be"
        yield f"  comparison   {template}: match {step.match:.3f} {verdict}"
        if step.resonates:
            yield f"  resonance    node {step.node} learns {_shown(art, after[step.node])}"
        else:
            yield f"  reset        node {step.node} {reset}"
    if steps and not steps[-1].resonates:
        yield "  search       no node is left: unclassified (-1)"


def _heading(art: ART, categories: int, labels: Any) -> str:
    strays = np.count_nonzero(labels < 0)
    heading = f"{name(art)}: {_counted(categories, 'category', 'categories')}"
    return heading + (f"; rows unclassified (-1): {strays:,}" if strays else "")


def _commonest(labels: Counter[str]) -> str:
    label, count = (labels.most_common(1) or [("", 0)])[0]
    share = f" ({count / labels.total():.0%})" if count < labels.total() else ""
    return f", {printable(label)[:24]}{share}" if label else ""


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _more(count: int) -> list[str]:
    return [f"… and {count:,} more; --json gives them all."] if count > 0 else []


def _shown(art: ART, row: Any) -> str:
    if isinstance(art, ART1):
        return "".join("●" if bit else "○" for bit in row)
    return " ".join(f"{value:6.3f}" for value in row)
