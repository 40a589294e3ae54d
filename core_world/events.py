"""What happens in a world: the kernels note it as rows, and `in_words` makes the log's events.

The first row of an array of events is its header: `tick` is the present tick, `robot` the number of
rows in use, itself included, and `detail` the first row of the present tick.
"""

from collections.abc import Sequence
from typing import Any

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.protocol.events import GAVE, HEARD, LIGHTNING, NAMES, NO_TOPIC, SAID, SAW, WOKE, Event
from atron.protocol.senses import MOST_HEARD, MOST_SEEN, Wake

MOST_PER_BODY = 5 + MOST_SEEN + MOST_HEARD  # rows in one tick
SPARE_ROWS = 8192  # While no more are in use, there is room for another tick.
PARTS = 1000  # amounts are noted to a thousandth

_CAUSES = [tuple(str(cause.name).lower() for cause in Wake(mask)) for mask in range(2 * max(Wake))]


@kernel
def begin_tick(events: Rows[Event], tick: int) -> None:
    events[0].tick, events[0].detail = tick, events[0].robot


@kernel
def note(events: Rows[Event], what: int, robot: int, detail: int, amount: float) -> Event:
    header = events[0]
    event = events[header.robot]
    header.robot += 1
    event.tick, event.what, event.robot, event.detail = header.tick, what, robot, detail
    event.amount, event.topic = amount, NO_TOPIC
    return event


@kernel
def rounded(amount: float) -> float:
    return int(amount * PARTS + 0.5) / PARTS


def in_words(
    rows: list[tuple[Any, ...]],
    robots: Sequence[str],
    kinds: Sequence[str],
    villages: Sequence[str],
) -> tuple[list[dict[str, Any]], dict[str, tuple[str, ...]]]:
    """The log's events of one tick, and why each woken robot woke."""
    told: list[dict[str, Any]] = []
    said: dict[int, dict[str, Any]] = {}
    woke = {}
    for _, amount, body, detail, what, _ in rows:
        robot = robots[body]
        if what == WOKE:
            woke[robot] = _CAUSES[detail]
        elif what == HEARD:
            said[detail]["heard"].append(robot)
            if amount != said[detail]["word"]:
                said[detail].setdefault("misheard", {})[robot] = int(amount)
        elif what == SAW:
            if kinds[detail] not in said[body]["saw"]:
                said[body]["saw"].append(kinds[detail])
        else:
            event: dict[str, Any] = {"event": NAMES[what], "robot": robot}
            told.append(event)
            if what == SAID:
                event["word"], event["saw"], event["heard"] = detail, [], []
                said[body] = event
            elif what == GAVE:
                event["village"], event["amount"] = villages[detail], amount
            else:
                event["thing"] = "lightning" if detail == LIGHTNING else kinds[detail]
                event["amount"] = amount
    return told, woke
