"""Asking the built-in minds of a society, and showing things to copies of them."""

from collections.abc import Iterable

import numpy as np

from atron.base.errors import AtronError
from atron.core_world.scenario import appearance
from atron.lab.experiments.case import UNCHANGED, Changes
from atron.protocol.senses import Act, Percept
from atron.robot.interface import create_mind
from atron.robot.mind import Mind
from atron.runner.society import Society


def minds_of(society: Society) -> dict[str, Mind]:
    minds = {name: mind for name, mind in society.minds.items() if isinstance(mind, Mind)}
    if len(minds) < len(society.minds):
        raise AtronError("this experiment looks into minds, and needs the built-in one.")
    return minds


def newborn(society: Society, name: str, settings: Changes = UNCHANGED) -> Mind:
    """One that could join this society, with settings of its own."""
    mind = create_mind(name, society.seed, society.scenario.changed(settings).mind)
    assert isinstance(mind, Mind)
    return mind


def log_dispositions(society: Society) -> np.ndarray:
    """[robot, disposition]"""
    return np.array([mind.state["dispositions"] for mind in minds_of(society).values()])


class Probe:
    """A copy of a mind with nothing on its mind. Each percept finds it in that same state."""

    def __init__(self, mind: Mind) -> None:
        self.mind = mind.copy()
        self.mind.disturb()
        self.mind.quieten()
        self._start = self.mind.cell.tobytes()
        self._tick, self._at = int(mind.state["tick"]), complex(mind.state["x"], mind.state["y"])

    def show(
        self, things: Iterable[tuple[str, complex]] = (), voices: Iterable[tuple[int, complex]] = ()
    ) -> complex:
        """Looks and words, each at an offset from the robot. Returns its step, at most 1 long."""
        self.mind.cell.view(np.uint8)[:] = np.frombuffer(self._start, np.uint8)
        percept = Percept(
            tick=self._tick + 1,
            position=self._place(0),
            things=[(appearance(looks), *self._place(offset)) for looks, offset in things],
            robots=[],
            voices=[(word, *self._place(offset)) for word, offset in voices],
            ground=[0] * 9,
            blocked=False,
            pain=0.0,
            food=0.0,
            load=0.0,
            fatigue=0.0,
            weather="clear",
            night=False,
        )
        act: Act = self.mind.step(percept)
        way = complex(*act.position) - self._at
        return way / max(1.0, abs(way))

    def _place(self, offset: complex) -> tuple[float, float]:
        place = complex(self._at + offset)
        return place.real, place.imag
