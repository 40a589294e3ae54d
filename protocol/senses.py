"""What a robot senses and what it can do.

A percept has two forms: `Percept`, for the wire and for minds in plain Python, and the record
`Felt`, which the world's kernels write and the built-in mind's kernels read. A field that is added
at the end of `Percept`, and holds one number or flag, becomes a field of `Felt` by itself.
"""

import struct
from enum import IntFlag
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, get_type_hints

import numpy as np
from msgspec import Meta, Struct

from atron.base import word
from atron.base.records import Rows, layout

ATTRIBUTES = "ABCDEF"  # A is the lowest bit of an appearance
WORD_BITS = word.WORD_BITS
WORDS = 2**WORD_BITS
GROUNDS = 8
MOST_SEEN = 16  # things in a percept, and robots; the nearest are kept
MOST_HEARD = 8
LONGEST_SLEEP = 8  # ticks
FEELER = 2.0  # how far off the ground nearby is felt, in each of 8 directions from +x toward +y
FARTHEST = 1e6
WEATHERS = ("clear", "storm", "thunder")
SILENCE = -1  # in place of a word, where a kernel cannot hold None


class Wake(IntFlag):
    """The perceptual events. A robot sleeps until one of them happens to it."""

    SIGHT = 1
    VOICE = 2
    TOUCH = 4
    ARRIVAL = 8
    BLOCKED = 16
    SKY = 32
    TIME = 64


Tick = Annotated[int, Meta(ge=0, lt=2**53)]
Coordinate = Annotated[float, Meta(ge=-FARTHEST, le=FARTHEST)]  # NaN is within no bounds
Position = tuple[Coordinate, Coordinate]
Word = Annotated[int, Meta(ge=0, lt=WORDS)]
Appearance = Annotated[int, Meta(ge=0, lt=2 ** len(ATTRIBUTES))]
Ground = Annotated[int, Meta(ge=0, lt=GROUNDS)]
Level = Annotated[float, Meta(ge=0, le=1)]
Sights = Annotated[list[tuple[Appearance, Coordinate, Coordinate]], Meta(max_length=MOST_SEEN)]
Voices = Annotated[list[tuple[Word, Coordinate, Coordinate]], Meta(max_length=MOST_HEARD)]


class Act(NamedTuple):
    """All that a robot can do: name the place where it wants to be, and say a word or none."""

    position: tuple[float, float]
    word: int | None = None


class Percept(Struct, frozen=True):
    """One robot's sensations at one tick. Lists are nearest first, and hold (what, x, y)."""

    tick: Tick
    position: Position
    things: Sights
    robots: Sights
    voices: Voices
    ground: Annotated[list[Ground], Meta(min_length=9, max_length=9)]  # underfoot, and 8 feelers
    blocked: bool
    pain: Level
    food: Level
    load: Level
    fatigue: Level
    weather: Literal["clear", "storm", "thunder"]
    night: bool


_FIELDS = get_type_hints(Percept)
_PLAIN = {name: _FIELDS[name] for name in [*_FIELDS][[*_FIELDS].index("ground") + 1 :]}
_WEATHER = [*_PLAIN].index("weather")

if TYPE_CHECKING:
    _Plain = Percept
else:
    _Plain = type("Plain", (), {"__annotations__": _PLAIN | {"weather": int}})


class Sign:
    """Something seen or heard: its appearance or word, and where it is."""

    what: int
    x: float
    y: float


class Felt(_Plain):  # type: ignore[misc]
    """A percept as kernels hold it. Each list has a fixed length, and a count of rows in use."""

    weather: int  # type: ignore[assignment]
    tick: int
    x: float
    y: float
    n_things: int
    n_robots: int
    n_voices: int
    ground: Annotated[np.ndarray, "i8", 9]  # type: ignore[assignment]
    things: Annotated[Rows[Sign], MOST_SEEN]  # type: ignore[assignment]
    robots: Annotated[Rows[Sign], MOST_SEEN]  # type: ignore[assignment]
    voices: Annotated[Rows[Sign], MOST_HEARD]  # type: ignore[assignment]


FELT = layout(Felt)

# The same layout for `struct`, which reads and writes one record far more cheaply than numpy.
_CODES = {"i": "q", "f": "d", "b": "?"}
_HEAD = struct.Struct("".join(_CODES[FELT[name].kind] for name in _PLAIN) + "q2d3q9q")
_SIGN = struct.Struct("qdd")
_THINGS = _HEAD.size
_ROBOTS = _THINGS + MOST_SEEN * _SIGN.size
_VOICES = _ROBOTS + MOST_SEEN * _SIGN.size
_COUNT, _plain_of = len(_PLAIN), attrgetter(*_PLAIN)


class Senses:
    """One `Felt` record, and its translation to and from a percept."""

    def __init__(self, cell: np.ndarray | None = None) -> None:
        """`cell` is an array of one record to share; without it the record is a new one."""
        self.cell = np.zeros(1, FELT) if cell is None else cell
        self._bytes = self.cell.view(np.uint8).data

    def read(self) -> Percept:
        return Percept(*self.fields())

    def fields(self) -> tuple[Any, ...]:
        """Those of a `Percept`, in order."""
        head = [*_HEAD.unpack_from(self._bytes)]
        head[_WEATHER] = WEATHERS[head[_WEATHER]]
        tick, x, y, things, robots, voices = head[_COUNT:-9]
        return (
            tick,
            (x, y),
            self._signs(_THINGS, things) if things else [],
            self._signs(_ROBOTS, robots) if robots else [],
            self._signs(_VOICES, voices) if voices else [],
            head[-9:],
            *head[:_COUNT],
        )

    def write(self, percept: Percept) -> None:
        things, robots, voices = percept.things, percept.robots, percept.voices
        plain = [*_plain_of(percept)]
        plain[_WEATHER] = WEATHERS.index(percept.weather)
        rest = percept.tick, *percept.position, len(things), len(robots), len(voices)
        _HEAD.pack_into(self._bytes, 0, *plain, *rest, *percept.ground)
        for start, signs in (_THINGS, things), (_ROBOTS, robots), (_VOICES, voices):
            for sign in signs:
                _SIGN.pack_into(self._bytes, start, *sign)
                start += _SIGN.size

    def _signs(self, start: int, count: int) -> list[tuple[int, float, float]]:
        return [*_SIGN.iter_unpack(self._bytes[start : start + count * _SIGN.size])]
