"""All that changes in a world, as three records: the sky, a thing and a body."""

from typing import Annotated

import numpy as np

from atron.base.records import Rows, layout
from atron.protocol.senses import GROUNDS, MOST_HEARD, MOST_SEEN, WEATHERS, Sign

OPEN, TREES, MOUNTAIN, RIVER, CROSSING, VILLAGE, STORE, EDGE = range(GROUNDS)
CLEAR, STORM, THUNDER = range(len(WEATHERS))
# A body's last percept is dealt with, or its act is still to come, or waits to take effect.
SETTLED, AWAITED, ANSWERED = range(3)


class Sky:
    chance: np.uint64  # the state of the world's random numbers
    tick: int
    weather: int
    held: int  # ticks for which a called weather stays
    sight: float
    hearing: float
    night: bool
    felt: int  # weather and daylight as robots last felt them
    changed: bool


class Thing:
    kind: int
    appearance: int
    harm: float
    food: float
    speed: float
    x: float
    y: float
    den_x: float  # where it appeared
    den_y: float
    heading: float
    run: int  # ticks of the present chase
    resting: int  # ticks until it stirs again
    eaten: int  # ticks since the first bite
    placed: bool
    haunt: int
    area: Annotated[np.ndarray, "f8", (2, 2)]


class Body:
    next_x: float  # the act that has not taken effect yet
    next_y: float
    next_word: int
    answer: int
    due: int  # the tick in which that act takes effect; the body does not wake before
    present: bool
    to_x: float
    to_y: float
    word: int  # that others can hear in this tick
    x: float
    y: float
    load: float
    fatigue: float
    chewing: int
    asleep: int
    scene: np.uint64  # a digest of what is in sight
    # What it has felt since its last percept.
    wake: int
    pain: float
    food: float
    n_voices: int
    n_saw: int
    voices: Annotated[Rows[Sign], MOST_HEARD]
    saw: Annotated[np.ndarray, "i8", MOST_SEEN]  # the kinds in its last percept


SKY, THING, BODY = layout(Sky), layout(Thing), layout(Body)
