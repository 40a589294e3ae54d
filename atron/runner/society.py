"""A whole society in one process: the same world and minds, with no socket between them."""

import copy
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from atron.base.errors import AtronError
from atron.base.schedule import Schedule
from atron.base.settings import check_seed, plain, whole_number
from atron.core_world.scenario import WorldScenario
from atron.core_world.world import World
from atron.monitor.log import header
from atron.monitor.measures.summary import Measures
from atron.protocol.events import Stretch
from atron.protocol.names import check_name
from atron.robot.interface import AnyMind, check_user_code
from atron.robot.mind.settings import for_living_minds
from atron.runner.society_loop import Addresses, run_ticks
from atron.runner.society_minds import PUPPET, Homes, Minds
from atron.scenario import Scenario, load_scenario

MOST_AT_ONCE = 100_000  # positions of robots and things in one stretch; Ctrl-C waits for its end
_UNTRACKED = np.zeros((0, 3, 0))


def society(
    scenario: str | Path | Scenario | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> "Society":
    """The society of `atron run SCENARIO --seed SEED`, before its first tick. It writes no file."""
    loaded = load_scenario(scenario, settings)
    check_user_code(loaded.mind, *loaded.minds.values())
    return Society(loaded, seed)


class Society:
    """Each tick is the schedule, the world, then the mind of each robot that woke.

    Every way to go on gives the same run: `step` and `run` with records, `stretches` with arrays,
    and `skip` with neither. A society can be copied and pickled between any two ticks.
    """

    def __init__(self, scenario: Scenario, seed: int, homes: Homes | None = None) -> None:
        seed = check_seed(seed)
        self._set_up(World(scenario, seed), Minds(scenario, seed, homes), None)
        for name in scenario.founders:
            self._join(name)

    def _set_up(self, world: World, minds: Minds, measures: Measures | None) -> None:
        self.world, self._minds, self._measures = world, minds, measures
        self.seed, self.minds = minds.seed, minds.by_name  # of all who were born, the removed too
        self._schedule = Schedule(
            entry.model_dump(mode="json") for entry in self.scenario.timetable
        )
        self._current: _OpenStretch | None = None

    @property
    def scenario(self) -> Scenario:
        """The one that it began with. `world.scenario` has the changes made since."""
        return self._minds.scenario

    @property
    def tick(self) -> int:
        """The last tick that has run."""
        return self.world.tick

    @property
    def measures(self) -> Measures:
        """Of all ticks so far."""
        return self._measure()

    def summary(self) -> dict[str, Any]:
        """What `atron run --json` would print of a run that ended now."""
        return self.measures.summary()

    def header(self) -> dict[str, Any]:
        """The first record of its log."""
        return header(self.seed, self.scenario.model_dump(mode="json"))

    def step(self) -> dict[str, Any]:
        """Run one tick and return its public record."""
        self.advance(1)
        return self.world.record()

    def run(self, ticks: int) -> Iterator[dict[str, Any]]:
        """The records of that many more ticks. Each tick runs when its record is asked for."""
        return (self.step() for _ in range(_ticks(ticks)))

    def skip(self, ticks: int) -> Self:
        """Run that many ticks as fast as it can, with no records."""
        last, first = self.tick + _ticks(ticks), self.tick
        while self.tick < last:
            current, _, most = self._begin(last - self.tick, same_minds=self.tick > first)
            self._run(current, most, _UNTRACKED)
        return self

    def stretches(self, ticks: int, track: bool = False) -> Iterator[Stretch]:
        """That many more ticks as arrays, some hundreds at a time; with `track`, all positions."""
        last = self.tick + _ticks(ticks)
        while self.tick < last:
            current, opening, most = self._begin(last - self.tick)
            first, row = self.tick + 1, current.rows_in_use
            shown = np.empty((most if track else 0, *self.world.shown.shape))
            self._run(current, most, shown)
            yield current.stretch(
                first, opening, current.events[row : current.rows_in_use].copy(), shown
            )

    def advance(self, ticks: int) -> None:
        """Run one tick or more, and at most `ticks`."""
        current, _, most = self._begin(ticks)
        self._run(current, most, _UNTRACKED)

    def intervene(self, change: str, **details: Any) -> None:
        """Make a change that a schedule could make, such as `intervene("drop", thing=, at=)`.

        The next tick shows it.
        """
        if change not in ("birth", "removal", "return"):
            self.world.change({"change": change, **plain(details)})
            return
        name, drift = details.pop("robot", None), details.pop("drift", 0.0)
        if not isinstance(name, str) or details or (drift and change != "return"):
            raise AtronError(f"a {change} takes robot=NAME, and only a return takes drift= too")
        if (name in self.minds) == (change == "birth"):
            raise AtronError(f"{name!r} has {'already' if name in self.minds else 'not'} been born")
        if change == "removal":
            self.world.remove(name)
        elif change == "birth":
            self.admit(name)
        else:
            self._minds.restore(name, None, drift)
            self.world.join(name)

    def admit(self, name: str, mind: AnyMind | None = None) -> None:
        """Let `name` join or return at the next tick, with this mind or as a newborn."""
        try:
            check_name(name)
        except ValueError as error:
            raise AtronError(str(error)) from None
        self._minds.add(name, mind)
        self.world.join(name)

    def hand_over(self, name: str) -> None:
        """Let `name` join or return with no mind, to be steered by `world.act`."""
        minds = self.scenario.minds | {name: PUPPET}
        self._minds.scenario = self.scenario.model_copy(update={"minds": minds})
        self.admit(name)

    def copy(self, settings: Mapping[str, Any] | None = None) -> Self:
        """A society of its own that goes on exactly alike, or with other settings like a fork."""
        of_minds, of_world = {}, {}
        for key, value in for_living_minds(plain(settings or {})).items():
            if (table := key.partition(".")[0]) == "mind":
                of_minds[key] = value
            elif table in WorldScenario.model_fields:
                of_world[key] = value
            else:
                known = ", ".join(["mind", *WorldScenario.model_fields])
                raise AtronError(f"a copy cannot change {key}; it can change {known}.")
        twin = copy.deepcopy(self, {id(self.scenario): self.scenario})
        if of_world:
            twin.intervene("set", values=of_world)
        if of_minds:
            twin._minds.change(of_minds)
        return twin

    def age_of(self, name: str) -> int:
        """The ticks that this robot's mind has lived through."""
        return self._minds.age_of(name)

    def save(self) -> dict[str, Any]:
        """All that `load` needs to go on exactly, as msgpack can hold it."""
        return {"world": self.world.save(), **self._minds.save()}

    @classmethod
    def load(
        cls,
        scenario: Scenario,
        seed: int,
        saved: Mapping[str, Any],
        homes: Homes | None = None,
        measures: Measures | None = None,
    ) -> Self:
        """`measures` are those of the ticks before. Without them, these ticks count as a gap."""
        loaded = cls.__new__(cls)
        loaded._set_up(World.load(saved["world"]), Minds(scenario, seed, homes), measures)
        loaded._minds.load(saved, loaded.tick)
        return loaded

    def __getstate__(self) -> tuple[World, Minds, Measures]:
        return self.world, self._minds, self.measures

    def __setstate__(self, state: tuple[World, Minds, Measures]) -> None:
        self._set_up(*state)

    def __repr__(self) -> str:
        return f"<Society of {len(self.world.names)} robots, seed {self.seed}, tick {self.tick}>"

    def picture(self, width: int = 720) -> np.ndarray:
        """The field as it is now: rows of RGB pixels."""
        from atron.runner.society_picture import draw

        return np.array(draw(self.world, whole_number("a picture's width", width, 1, 10_000)))

    def _repr_png_(self) -> bytes:
        from atron.runner.society_picture import as_png

        return as_png(self.picture())

    def _begin(
        self, ticks: int, same_minds: bool = False
    ) -> tuple["_OpenStretch", list[dict[str, Any]], int]:
        """Do what is due before the next tick. Returns also how many ticks can run in one go.

        `same_minds` says that no caller can have replaced a mind since the last tick.
        """
        world, current, tick = self.world, self._current, self.world.tick
        if tick + 1 in self._schedule.at:
            self._carry_out(tick + 1)
            same_minds = False
        opening = world.begin_tick()
        if opening or not current or current.arrays is not world.arrays:
            self._measure()
            self._current = current = _OpenStretch(world, self.minds)
            return current, opening, 1
        if current.full:
            self._measure()
            current.empty()
        if not same_minds and not current.addresses.hold_for(self.minds):
            current.addresses = Addresses(world.names, self.minds)
        if ticks > 1:
            most = max(1, MOST_AT_ONCE // max(1, world.shown.shape[1]))
            ticks = int(min(ticks, most, self._schedule.quiet_until(tick) - tick))
        return current, opening, ticks

    def _run(self, current: "_OpenStretch", ticks: int, track: np.ndarray) -> None:
        world, start = self.world, current.reached
        while current.reached < start + ticks and not current.full:
            done, minds = current.reached - start, current.addresses
            try:
                arguments = ticks - done, minds.rows, track[done:], world.shown, *current.arrays
                in_python, current.full = run_ticks(*arguments)
            finally:
                current.reached = world.tick
            if in_python:
                woken = filter(minds.in_python.__contains__, world.unanswered)
                percepts = {name: world.senses[name].read() for name in woken}
                for name, act in self._minds.step(percepts).items():
                    world.act(name, act.position, act.word)
        for name in self._schedule.kept_after.get(current.reached, ()):
            self._minds.keep(name, current.reached)
        if (
            start == current.start
        ):  # The measures learn from a whole record who is there, and where.
            current.measured, current.measured_rows = current.reached, current.rows_in_use
            self.measures.add(world.record())

    def _measure(self) -> Measures:
        """Hand the measures the ticks that they have not had yet."""
        if self._measures is None:
            now = self.scenario.model_copy(update=dict(self.world.scenario))
            self._measures = Measures(header(self.seed, now.model_dump(mode="json")))
        if self._current and self._current.measured < self._current.reached:
            self._measures.add(self._current.unmeasured())
        return self._measures

    def _carry_out(self, tick: int) -> None:
        for _, name, from_tick, drift in self._schedule.restorations.get(tick, ()):
            self._minds.restore(name, from_tick, drift)
        self._schedule.carry_out(tick, self._join, self.world.remove, self.world.change)

    def _join(self, name: str) -> None:
        if name not in self.minds:
            self._minds.add(name)
        self.world.join(name)


class _OpenStretch:
    """The same robots in an unchanged world, and their events as far as they are still held."""

    def __init__(self, world: World, minds: Mapping[str, AnyMind]) -> None:
        self.arrays, self.events = world.arrays, world.arrays.events
        self.addresses = Addresses(world.names, minds)
        self.start = self.reached = self.measured = world.tick
        self._lists = [*world.names], [*world.kinds], [*world.villages], world.absent
        self.empty()

    @property
    def rows_in_use(self) -> int:
        return int(self.events["robot"][0])

    def empty(self) -> None:
        self.events["robot"][0] = self.measured_rows = 1
        self.full = False

    def unmeasured(self) -> Stretch:
        first, rows = self.measured + 1, self.events[self.measured_rows : self.rows_in_use]
        self.measured, self.measured_rows = self.reached, self.rows_in_use
        return self.stretch(first, [], rows, _UNTRACKED)

    def stretch(
        self, first: int, opening: list[dict[str, Any]], events: np.ndarray, track: np.ndarray
    ) -> Stretch:
        places = np.ascontiguousarray(track[: self.reached - first + 1, :2].transpose(0, 2, 1))
        robots, things = np.split(places, [len(self._lists[0])], axis=1)
        return Stretch(first, self.reached, opening, events, *self._lists, robots, things)


def _ticks(ticks: int) -> int:
    return whole_number("ticks", ticks, 0, 10**9)
