"""What happened in a tick: the kernels note it as numbers, and `events` puts it into words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from atron.base.jit import kernel
from atron.protocol.senses import MOST_HEARD, MOST_SEEN, Wake

WOKE, SAID, SAW, HEARD, HURT, GATHERED, GAVE = range(7)
LIGHTNING = -1  # in place of a kind
MOST_PER_BODY = 5 + MOST_SEEN + MOST_HEARD
PARTS = 1000  # amounts are noted in thousandths

_CAUSES = [tuple(str(cause.name).lower() for cause in Wake(mask)) for mask in range(2 * max(Wake))]


@kernel
def note(notes: np.ndarray, what: int, body: int, detail: int, amount: float) -> None:
    """Add a row. The first row holds their count."""
    notes[0, 0] += 1
    row = notes[0, 0]
    notes[row, 0], notes[row, 1], notes[row, 2] = what, body, detail
    notes[row, 3] = int(amount * PARTS + 0.5)


def events(
    rows: list[list[int]], robots: Sequence[str], kinds: Sequence[str], villages: Sequence[str]
) -> tuple[list[dict[str, Any]], dict[str, tuple[str, ...]]]:
    """The log's events, and why each woken robot woke."""
    told: list[dict[str, Any]] = []
    said: dict[int, dict[str, Any]] = {}
    woke = {}
    for what, body, detail, amount in rows:
        robot = robots[body]
        if what == WOKE:
            woke[robot] = _CAUSES[detail]
        elif what == HEARD:
            said[detail]["heard"].append(robot)
            if amount // PARTS != said[detail]["word"]:
                said[detail].setdefault("misheard", {})[robot] = amount // PARTS
        elif what == SAID:
            said[body] = {"event": "said", "robot": robot, "word": detail, "saw": [], "heard": []}
            told.append(said[body])
        elif what == SAW:
            if kinds[detail] not in said[body]["saw"]:
                said[body]["saw"].append(kinds[detail])
        elif what == GAVE:
            village, load = villages[detail], amount / PARTS
            told.append({"event": "gave", "robot": robot, "village": village, "amount": load})
        else:
            event = "hurt" if what == HURT else "gathered"
            thing = "lightning" if detail == LIGHTNING else kinds[detail]
            told.append({"event": event, "robot": robot, "thing": thing, "amount": amount / PARTS})
    return told, woke
