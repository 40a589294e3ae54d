"""Worlds that nobody tuned for: `drawn:N` is the N-th world of a seeded generator.

Published results refer to these worlds by number, so the draws and their order never change.
They use only `random.Random.random`, whose sequence for a seed Python promises to keep.
"""

import math
import random
import re
from typing import Any

from atron.base.errors import AtronError

PREFIX = "drawn:"
WIDTH, HEIGHT, THINGS = 120, 80, 13  # of the default world, which the ranges are multiples of
LETTERS, ROBOT_LOOKS = "ABCDEF", "DEF"


class Draws:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def between(self, low: float, high: float) -> float:
        return round(low + (high - low) * self._random(), 2)

    def whole(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return low + int((high - low + 1) * self._random())

    def chance(self, probability: float) -> bool:
        return self._random() < probability


def drawn_world(name: str) -> dict[str, Any]:
    """The table of the scenario `drawn:N`, as a file would hold it."""
    if not re.fullmatch(r"[0-9]{1,9}", number := name.removeprefix(PREFIX)):
        raise AtronError(f"a drawn world is named drawn:N, with N from 0 to {10**9 - 1:,}")
    draw = Draws(int(number))
    kinds = draw.whole(3, 20)
    things = 0
    while things < kinds:  # The field must have room for one thing of each kind.
        width, height = (round(side * draw.between(0.7, 1.6)) for side in (WIDTH, HEIGHT))
        things = round(THINGS * width * height / (WIDTH * HEIGHT) * draw.between(0.7, 1.6))
    sight = draw.between(7, 16)

    def point(left: float, right: float, top: float, bottom: float) -> list[int]:
        return [round(width * draw.between(left, right)), round(height * draw.between(top, bottom))]

    def patches() -> list[dict[str, Any]]:
        return [
            {"at": point(0.05, 0.95, 0.05, 0.95), "radius": draw.whole(7, 14)}
            for _ in range(draw.whole(1, 3))
        ]

    # The river keeps to the middle of the field, and so stays clear of both villages.
    path = [point(0.42, 0.58, third / 3, third / 3) for third in range(4)]
    fords = [_along(path, draw.between(0.1, 0.9)) for _ in range(draw.whole(1, 4))]
    if draw.chance(0.25):
        path, fords = [], []
    return {
        "field": {"width": width, "height": height},
        "things": _kinds(draw, kinds, things),
        "body": {"sight": sight, "hearing": round(sight * draw.between(1, 6), 2)},
        "villages": {
            "west": {"at": point(0.12, 0.3, 0.2, 0.8)},
            "east": {"at": point(0.7, 0.88, 0.2, 0.8)},
        },
        "mountains": {"patches": patches()},
        "trees": {"patches": patches()},
        "river": {"path": path, "crossings": [{"at": at, "radius": 6} for at in fords]},
    }


def _kinds(draw: Draws, kinds: int, things: int) -> dict[str, dict[str, Any]]:
    unused = [
        "".join(letter for bit, letter in enumerate(LETTERS) if mask >> bit & 1)
        for mask in range(1, 2 ** len(LETTERS))
    ]
    unused.remove(ROBOT_LOOKS)
    counts = [1] * kinds
    for _ in range(things - kinds):
        counts[draw.whole(0, kinds - 1)] += 1
    harmful = draw.whole(math.ceil(kinds / 4), kinds // 2)
    table = {}
    for number, count in enumerate(counts):
        kind = {
            "attributes": unused.pop(draw.whole(0, len(unused) - 1)),
            "count": count,
            "haunt": ("mountains", "trees", "anywhere")[min(draw.whole(0, 7), 2)],
        }
        if number < harmful:
            harm, speed = draw.between(0.5, 1), draw.between(0.8, 2)
            table[f"danger{number + 1}"] = kind | {"harm": harm, "speed": speed}
        else:
            food, speed = draw.between(0.4, 0.9), 0 if draw.chance(1 / 3) else draw.between(0.8, 2)
            table[f"food{number + 1 - harmful}"] = kind | {"food": food, "speed": speed}
    return table


def _along(path: list[list[int]], share: float) -> list[int]:
    """The point that lies a share of the way along a path of equal legs."""
    leg, part = divmod(share * (len(path) - 1), 1)
    start, end = path[int(leg)], path[int(leg) + 1]
    return [round(a + part * (b - a)) for a, b in zip(start, end, strict=True)]
