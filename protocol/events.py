"""What happens in a world: the names of the log's events, and the same events as arrays."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from atron.base.records import layout

# The `what` of a row, and the meaning of its `detail` and `amount`.
WOKE = 0  # the causes, as `Wake` flags
SAID = 1  # the word
SAW = 2  # a kind in the speaker's sight; these rows follow its SAID, nearest first
HEARD = 3  # the speaker, and the word as `robot` got it
HURT = 4  # a kind or LIGHTNING, and the pain
GATHERED = 5  # a kind, and the food
GAVE = 6  # a village, and the load
LIGHTNING = -1
NO_TOPIC = -1

# The `event` of each entry in a tick record's `events`.
NAMES = {SAID: "said", HURT: "hurt", GATHERED: "gathered", GAVE: "gave"}
JOINED, ABSENT, RETURNED, REMOVED, CHANGED = "joined", "absent", "returned", "removed", "changed"
EVENT_NAMES = (*NAMES.values(), JOINED, ABSENT, RETURNED, REMOVED, CHANGED)


class Event:
    """It has no padding, which numpy would copy round, field by field."""

    tick: int
    amount: float
    robot: Annotated[int, "i4"]
    detail: Annotated[int, "i4"]
    what: Annotated[int, "i4"]
    topic: Annotated[int, "i4"]  # of a word said with exactly one kind in sight: that kind


EVENT = layout(Event)


@dataclass(frozen=True)
class Stretch:
    """The ticks from `first` to `last`, in which the same robots live in an unchanged world."""

    first: int
    last: int
    opening: list[dict[str, Any]]  # who came or went and what changed at `first`, as in the log
    events: np.ndarray  # rows of EVENT, in the order of the log
    robots: list[str]  # those with a body; the rows' numbers refer to these three lists
    kinds: list[str]
    villages: list[str]
    absent: tuple[str, ...]
    positions: np.ndarray  # [tick, robot, x or y] as in the log; no ticks unless they were tracked
    things: np.ndarray  # [tick, thing, x or y], in the order of their kinds
