"""The language, as an observer can know it: from who said which word with one kind in sight."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from atron.protocol.senses import WORD_BITS

Naming = tuple[str, str, int]  # robot, kind, word
Namings = Mapping[Naming, int]  # how often each was heard


def syllables(word: int, kana: bool = False) -> str:
    """A word as people see it, highest bit first: pa for 1 and bu for 0."""
    sounds = "ブパ" if kana else ("bu", "pa")
    return "".join(sounds[word >> bit & 1] for bit in reversed(range(WORD_BITS)))


def lexicon_score(
    namings: Namings,
    kinds: Sequence[str],
    speakers: Collection[str] | None = None,
    listeners: Collection[str] | None = None,
) -> float:
    """The share of words that the other robots' usage decodes rightly.

    Averaged over robots within each kind, then over `kinds`; a kind never named counts 0. A word
    that decodes as n kinds equally is 1/n right. By default every robot speaks and listens.
    """
    uses: Counter[tuple[str, int]] = Counter()
    totals: Counter[str] = Counter()
    own: dict[str, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for (robot, kind, word), count in namings.items():
        own[robot][kind][word] = count
        if listeners is None or robot in listeners:
            uses[kind, word] += count
            totals[kind] += count

    right: dict[str, list[float]] = {kind: [] for kind in kinds}
    for robot in own if speakers is None else own.keys() & speakers:
        mine = own[robot] if listeners is None or robot in listeners else {}
        others = {kind: totals[kind] - sum(mine.get(kind, {}).values()) for kind in kinds}
        for kind in own[robot].keys() & right:
            understood = 0.0
            for word, count in own[robot][kind].items():
                shares = {
                    meant: (uses[meant, word] - mine.get(meant, {}).get(word, 0)) / total
                    for meant, total in others.items()
                    if total
                }
                best = max(shares.values(), default=0)
                if best > 0 and shares.get(kind) == best:
                    understood += count / list(shares.values()).count(best)
            right[kind].append(understood / sum(own[robot][kind].values()))
    return fmean([fmean(shares) if shares else 0.0 for shares in right.values()] or [0.0])


def distinct_words(namings: Namings) -> int:
    """How many different words are among the kinds' most used ones."""
    uses: Counter[tuple[str, int]] = Counter()
    for (_, kind, word), count in namings.items():
        uses[kind, word] += count
    return len(set(dict(sorted(uses, key=lambda use: (uses[use], use))).values()))
