"""Many ticks of a world and its built-in minds, in one compiled loop.

Each mind keeps its own arrays, and the loop finds them by their addresses.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from atron.base.jit import kernel
from atron.base.prefetch import CACHE_LINE, prefetch, prefetch_line
from atron.base.records import Rows, layout
from atron.core_world.bodies import answer
from atron.core_world.events import SPARE_ROWS
from atron.core_world.state import AWAITED
from atron.core_world.tick import Arrays, advance, show
from atron.robot.interface import AnyMind
from atron.robot.mind import Mind
from atron.robot.mind.live import live
from atron.robot.mind.records import MIND, records_for
from atron.robot.mind.settings import MindSettings
from atron.robot.mind.state import ENTRIES
from atron.runner.society_minds import Puppet

IN_PYTHON, STEERED = 0, 1  # in place of an address
CROWD = 256  # minds, which no longer stay in the processor's cache from one tick to the next
SELDOM_USED = {"links", "ways", "actions", "claims", "troubles", "last_calm", "longest_calm"}


class Address:
    mind: int
    settings: int


ADDRESS, SETTINGS = layout(Address), records_for(MindSettings()).stock_settings


def _often_used() -> np.ndarray:
    """The offsets of the cache lines that a mind uses at most wake-ups. Most know few entries."""
    marked = np.zeros(1, MIND)
    for name in set(MIND.names or ()) - SELDOM_USED:
        rows = marked[name].view(np.uint8).reshape(*MIND[name].shape[:1], -1)
        rows[: ENTRIES // 8 if MIND[name].shape[:1] == (ENTRIES,) else None] = 1
    return np.unique(np.flatnonzero(marked.view(np.uint8)) // CACHE_LINE) * CACHE_LINE


OFTEN_USED = _often_used()


class Addresses:
    """Where the minds of a world's bodies lie. It keeps their arrays alive."""

    def __init__(self, names: Sequence[str], minds: Mapping[str, AnyMind]) -> None:
        self.in_python: set[str] = set()
        self._compiled: list[tuple[str, Mind, np.ndarray, np.ndarray]] = []
        self._others: list[tuple[str, AnyMind]] = []
        rows = []
        for name in names:
            mind = minds[name]
            if isinstance(mind, Mind) and mind.compiled:
                self._compiled.append((name, mind, mind.cell, mind.packed_settings))
                rows.append((mind.cell.ctypes.data, mind.packed_settings.ctypes.data))
            else:
                self._others.append((name, mind))
                rows.append((STEERED if isinstance(mind, Puppet) else IN_PYTHON, 0))
                self.in_python |= set() if isinstance(mind, Puppet) else {name}
        self.rows = np.array(rows, ADDRESS)

    def hold_for(self, minds: Mapping[str, AnyMind]) -> bool:
        """False once a mind has been replaced, or has taken other settings."""
        for name, mind, cell, settings in self._compiled:
            if minds[name] is not mind or mind.cell is not cell:
                return False
            if mind.packed_settings is not settings:
                return False
        return not self._others or all(minds[name] is mind for name, mind in self._others)


@intrinsic  # type: ignore[untyped-decorator]
def _record_at(_: Any, address: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return dtype.dtype(types.int64, dtype), generate


@kernel
def respond(world: Arrays, minds: Rows[Address]) -> bool:
    """Let each compiled mind that was woken act. Returns whether one in Python was woken."""
    bodies, senses, in_python = world.bodies, world.senses, False
    for index in range(len(bodies)):
        body, at = bodies[index], minds[index]
        if body.answer == AWAITED and at.mind != STEERED:
            if at.mind == IN_PYTHON:
                in_python = True
            else:
                if len(bodies) >= CROWD:
                    _prefetch_next(world, minds, index)
                mind, settings = _record_at(at.mind, MIND), _record_at(at.settings, SETTINGS)
                x, y, word = live(mind, settings, senses[index])
                answer(body, x, y, word)
    return in_python


@kernel(inline=True)
def _prefetch_next(world: Arrays, minds: Rows[Address], index: int) -> None:
    """Fetch the next mind that is to wake, while this one thinks."""
    for coming in range(index + 1, len(minds)):
        if world.bodies[coming].answer == AWAITED:
            prefetch(world.senses[coming : coming + 1])
            for offset in OFTEN_USED:
                prefetch_line(minds[coming].mind + offset)
            return


@kernel(allocates=False)
def run_ticks(
    ticks: int, minds: Rows[Address], track: np.ndarray, shown: np.ndarray, *arrays: Any
) -> tuple[bool, bool]:
    """Returns why it stopped early: a mind in Python must act; the array of events is full.

    Unless `track` is empty, it gets what `shown` gets, for every tick.
    """
    world, in_python, full = Arrays(*arrays), False, False
    for done in range(ticks):
        advance(world)
        in_python, full = respond(world, minds), world.events[0].robot > SPARE_ROWS
        if len(track):
            show(world.bodies, world.things, track[done])
        if in_python or full:
            break
    show(world.bodies, world.things, shown)
    return in_python, full
