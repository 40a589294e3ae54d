"""What a robot senses and what it can do.

A percept has two forms: `Percept`, for the wire and for minds in plain Python, and a `SENSES`
record, which the world's kernels write and the built-in mind's kernels read.
"""

import struct
from enum import IntFlag
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct

ATTRIBUTES = "ABCDEF"  # A is the lowest bit of an appearance
WORD_BITS = 5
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


SIGN = np.dtype([("what", "i8"), ("x", "f8"), ("y", "f8")])

SENSES = np.dtype(
    [
        ("tick", "i8"),
        ("x", "f8"),
        ("y", "f8"),
        ("pain", "f8"),
        ("food", "f8"),
        ("load", "f8"),
        ("fatigue", "f8"),
        ("weather", "i8"),
        ("night", "?"),
        ("blocked", "?"),
        ("n_things", "i8"),
        ("n_robots", "i8"),
        ("n_voices", "i8"),
        ("ground", "i8", 9),
        ("things", SIGN, MOST_SEEN),
        ("robots", SIGN, MOST_SEEN),
        ("voices", SIGN, MOST_HEARD),
    ],
    align=True,
)

# The same layout for `struct`, which reads and writes one record far more cheaply than numpy.
_HEAD, _SIGN = struct.Struct("q6dq??3q9q"), struct.Struct("qdd")
_THINGS = _HEAD.size
_ROBOTS = _THINGS + MOST_SEEN * _SIGN.size
_VOICES = _ROBOTS + MOST_SEEN * _SIGN.size


class Senses:
    """One `SENSES` record, and its translation to and from a percept."""

    def __init__(self, cell: np.ndarray | None = None) -> None:
        """`cell` is an array of one record to share; without it the record is a new one."""
        self.cell = np.zeros(1, SENSES) if cell is None else cell
        self._bytes = self.cell.view(np.uint8).data

    def read(self) -> Percept:
        return Percept(*self.fields())

    def fields(self) -> tuple[Any, ...]:
        """Those of a `Percept`, in order."""
        head = _HEAD.unpack_from(self._bytes)
        tick, x, y, pain, food, load, fatigue, weather, night, blocked = head[:10]
        things, robots, voices, *ground = head[10:]
        return (
            tick,
            (x, y),
            self._signs(_THINGS, things) if things else [],
            self._signs(_ROBOTS, robots) if robots else [],
            self._signs(_VOICES, voices) if voices else [],
            ground,
            blocked,
            pain,
            food,
            load,
            fatigue,
            WEATHERS[weather],
            night,
        )

    def write(self, percept: Percept) -> None:
        things, robots, voices = percept.things, percept.robots, percept.voices
        body = percept.pain, percept.food, percept.load, percept.fatigue
        flags = WEATHERS.index(percept.weather), percept.night, percept.blocked
        counts = len(things), len(robots), len(voices)
        head = percept.tick, *percept.position, *body, *flags, *counts, *percept.ground
        _HEAD.pack_into(self._bytes, 0, *head)
        for start, signs in (_THINGS, things), (_ROBOTS, robots), (_VOICES, voices):
            for sign in signs:
                _SIGN.pack_into(self._bytes, start, *sign)
                start += _SIGN.size

    def _signs(self, start: int, count: int) -> list[tuple[int, float, float]]:
        return [*_SIGN.iter_unpack(self._bytes[start : start + count * _SIGN.size])]
