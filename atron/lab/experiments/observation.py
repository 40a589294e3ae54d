"""What an outside observer sees of a stretch of a run, as arrays."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from atron.base.errors import AtronError
from atron.core_world.scenario import WorldScenario
from atron.protocol.events import EVENT, GATHERED, GAVE, HEARD, HURT, NO_TOPIC, SAID, SAW, WOKE
from atron.runner.society import Society

NOWHERE = np.zeros((0, 0), complex)
WORD = np.dtype(
    [
        ("tick", int),
        ("robot", int),
        ("word", int),
        ("topic", int),  # the kind in sight, if there was exactly one
        ("sighted", bool),  # whether any thing was in sight
        ("danger", bool),  # whether a harmful thing was
    ]
)


@dataclass(frozen=True)
class Observation:
    """Robots, kinds and villages are numbered in their order. A position is x + iy."""

    scenario: WorldScenario
    names: list[str]
    start: int  # the last tick before it
    ticks: int
    events: np.ndarray  # rows of protocol.events.EVENT
    robots: np.ndarray  # [tick, robot], if positions were tracked
    things: np.ndarray  # [tick, thing]

    @property
    def hurt(self) -> np.ndarray:
        """`detail` is the kind, or -1 for lightning."""
        return self._only(HURT)

    @property
    def gathered(self) -> np.ndarray:
        """`detail` is the kind."""
        return self._only(GATHERED)

    @property
    def gave(self) -> np.ndarray:
        """`detail` is the village."""
        return self._only(GAVE)

    @property
    def heard(self) -> np.ndarray:
        """`detail` is the speaker."""
        return self._only(HEARD)

    @cached_property
    def said(self) -> np.ndarray:
        is_word, is_sight = (self.events["what"] == what for what in (SAID, SAW))
        rows, kinds = self.events.compress(is_word), self.events["detail"][is_sight]
        in_sight = np.zeros((len(rows), len(self.harmful)), bool)
        in_sight[np.cumsum(is_word)[is_sight] - 1, kinds] = True  # Sights follow their word.
        said = np.zeros(len(rows), WORD)
        said["tick"], said["robot"], said["word"] = rows["tick"], rows["robot"], rows["detail"]
        said["topic"] = rows["topic"]
        said["sighted"], said["danger"] = in_sight.any(axis=1), in_sight @ self.harmful
        return said

    @cached_property
    def namings(self) -> list[tuple[int, str, str, int]]:
        """Tick, robot, kind and word of each word that was said with one kind in sight."""
        kinds, named = (
            list(self.scenario.things),
            self.said.compress(self.said["topic"] != NO_TOPIC),
        )
        rows = named[["tick", "robot", "topic", "word"]].tolist()
        return [(tick, self.names[robot], kinds[kind], word) for tick, robot, kind, word in rows]

    def count(self, events: np.ndarray, robot: str) -> int:
        return int((events["robot"] == self.names.index(robot)).sum())

    @property
    def harm_per_food(self) -> float:
        return float(harm_per_food(len(self.hurt), len(self.gathered)))

    @cached_property
    def harmful(self) -> np.ndarray:
        """For each kind."""
        return np.array([kind.harm > 0 for kind in self.scenario.things.values()], bool)

    @cached_property
    def threat(self) -> np.ndarray:
        """[tick, robot]: the way from the robot to the nearest harmful thing."""
        counts = [kind.count for kind in self.scenario.things.values()]
        return self._way_to_nearest(self.things[:, np.repeat(self.harmful, counts)])

    @cached_property
    def homeward(self) -> np.ndarray:
        """[tick, robot]: the way from the robot to the middle of the nearest village."""
        return self._way_to_nearest(self._middles[np.newaxis])

    @cached_property
    def village(self) -> np.ndarray:
        """[tick, robot]: the village in which the robot stands, or -1."""
        radii = [village.radius for village in self.scenario.villages.values()]
        inside = abs(self.robots[..., np.newaxis] - self._middles) <= radii
        return np.where(inside.any(axis=-1), inside.argmax(axis=-1), -1)

    @cached_property
    def threatened(self) -> np.ndarray:
        """[tick, robot]: whether a harmful thing is within the range of clear sight."""
        return np.asarray(abs(self.threat) <= self.scenario.body.sight)

    @cached_property
    def gaps(self) -> np.ndarray:
        """[tick, robot, robot]: the distance between two robots, and infinity for one alone."""
        gaps = abs(self.robots[..., np.newaxis] - self.robots[:, np.newaxis])
        return np.where(np.eye(len(self.names), dtype=bool), math.inf, gaps)

    def row(self, ticks: np.ndarray) -> np.ndarray:
        """The rows of the positions at these ticks."""
        return np.asarray(ticks - self.start - 1)

    @property
    def _middles(self) -> np.ndarray:
        return np.array([complex(*village.at) for village in self.scenario.villages.values()])

    def _only(self, what: int) -> np.ndarray:
        return self.events.compress(self.events["what"] == what)

    def _way_to_nearest(self, places: np.ndarray) -> np.ndarray:
        nearest = np.full(self.robots.shape, complex(math.inf))
        for place in places.T:
            way = place[:, np.newaxis] - self.robots
            nearest = np.where(abs(way) < abs(nearest), way, nearest)
        return nearest


def observe(society: Society, ticks: int, track: bool = False) -> Observation:
    """Run the society for more ticks. With `track`, keep every position at every tick.

    Robots may come and go, and the world may change, only in the first of these ticks.
    """
    start, stretches = society.tick, list(society.stretches(ticks, track))
    if any(stretch.opening for stretch in stretches[1:]):
        raise AtronError("an experiment cannot follow a schedule or generations; use `compare`.")
    rows = [stretch.events.compress(stretch.events["what"] != WOKE) for stretch in stretches]
    robots, things = (
        np.concatenate([getattr(part, name) for part in stretches]) @ (1, 1j) if track else NOWHERE
        for name in ("positions", "things")
    )
    events, world = np.concatenate([np.zeros(0, EVENT), *rows]), society.world
    return Observation(world.scenario, list(world.names), start, ticks, events, robots, things)


def harm_per_food(hurts: Any, bites: Any) -> Any:
    """Half an event is added to each count, so that a run with none is kept in a mean of ratios."""
    return (hurts + 0.5) / (bites + 0.5)


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def average(values: Any) -> float:
    """The mean, or NaN of no values."""
    return share(float(np.sum(values)), np.size(values))


def averages(several: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Each measure's mean, over those that have a value for it."""
    known = {m: [own[m] for own in several if not math.isnan(own[m])] for m in several[0]}
    return {measure: average(values) for measure, values in known.items()}


def along(step: np.ndarray, way: np.ndarray) -> np.ndarray:
    """How far each step goes in the direction of its way."""
    return np.asarray((step * np.exp(-1j * np.angle(way))).real)
