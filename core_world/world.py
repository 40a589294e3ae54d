"""The world as a state machine: acts in, percepts and a public record out. It does no I/O."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter, ValidationError

from atron.base.errors import AtronError
from atron.base.records import from_columns, to_columns
from atron.base.rng import seed_for
from atron.base.settings import explain
from atron.core_world.events import MOST_PER_BODY, SPARE_ROWS, in_words
from atron.core_world.grid import POINT
from atron.core_world.interventions import Call, Change, Drop, Note
from atron.core_world.laws import GRIDS, laws_of
from atron.core_world.migrations import VERSIONS
from atron.core_world.scenario import WorldScenario
from atron.core_world.state import ANSWERED, AWAITED, BODY, SETTLED, SKY, THING
from atron.core_world.terrain import GROUND_KEYS, lay_out
from atron.core_world.things import stock
from atron.core_world.tick import MORE_FOUND, Arrays, advance_alone
from atron.protocol.events import ABSENT, CHANGED, EVENT, JOINED, REMOVED, RETURNED
from atron.protocol.names import natural
from atron.protocol.senses import FELT, SILENCE, WEATHERS, Senses, Wake

BIRTH_FATIGUE = 0.5

_CHANGE: TypeAdapter[Change] = TypeAdapter(Change)


def chance_for(seed: int) -> int:
    """The first state of a world's random numbers: all that the seed decides of it."""
    return seed_for(seed, "the world")


class World:
    """Between two calls of `step`, robots act, come and go, and the world may be changed.

    The order of those calls does not matter, except among changes.
    """

    scenario: WorldScenario
    _worded: tuple[int, tuple[list[dict[str, Any]], dict[str, tuple[str, ...]]]]  # of one tick
    arrays: Arrays  # a new tuple whenever a robot comes or goes, or the scenario changes

    def __init__(self, scenario: WorldScenario, seed: int) -> None:
        self.names: list[str] = []  # of the bodies, oldest first
        self.kinds: list[str] = []
        self._born = 0
        self._comings: dict[str, str] = {}
        self._told: list[dict[str, Any]] = []
        self._opening: tuple[int, list[dict[str, Any]]] = 0, []
        self._sky = np.zeros(1, SKY)
        self._sky["chance"] = chance_for(seed)
        self._bodies, self._senses = np.zeros(0, BODY), np.zeros(0, FELT)
        self._things = np.zeros(0, THING)
        self._land = lay_out(scenario)
        self._adopt(scenario.world())

    @property
    def tick(self) -> int:
        return self._clock.item()  # type: ignore[no-any-return]

    @property
    def reaction(self) -> int:
        """The act that answers a percept of this tick takes effect in tick + 1 + reaction."""
        return self.scenario.body.reaction

    def due(self, name: str) -> int:
        """The tick whose step needs the act that answers this robot's last percept."""
        return self._due.item(self.index[name])  # type: ignore[no-any-return]

    @property
    def unanswered(self) -> list[str]:
        """The robots that have been woken and have not acted, while their act can still count."""
        return [self.names[index] for index in (self._answers == AWAITED).nonzero()[0].tolist()]

    @cached_property
    def senses(self) -> dict[str, Senses]:
        """Each robot's last percept."""
        return {name: Senses(self._senses[i : i + 1]) for name, i in self.index.items()}

    def join(self, name: str) -> None:
        """From the next tick on `name` is present: `joined`, or `returned` to its old body."""
        self._comings[name] = "join"

    def leave(self, name: str) -> None:
        """From the next tick on `name` is `absent`: its body stands still, unseen and unhurt."""
        self._comings[name] = "leave"

    def remove(self, name: str) -> None:
        """From the next tick on `name` is `removed`, and has no body."""
        self._comings[name] = "remove"

    def act(self, name: str, position: tuple[float, float], word: int | None) -> None:
        """Set where a present robot walks and what it says, from the tick `due(name)` on."""
        self._acts[self.index[name]] = (*position, SILENCE if word is None else word, ANSWERED)

    def change(self, request: Mapping[str, Any] | Change) -> None:
        """Intervene; the next tick logs it. A bad request is an AtronError and changes nothing."""
        try:
            change = _CHANGE.validate_python(request)
        except ValidationError as error:
            raise AtronError(explain(error)) from None
        event = {"event": CHANGED, **change.model_dump(mode="json", exclude={"tick"})}
        if isinstance(change, Call):
            self._sky[["weather", "held"]] = WEATHERS.index(change.weather), change.ticks
        elif not isinstance(change, Note):
            scenario = change.applied_to(self.scenario)
            if any(getattr(scenario, key) != getattr(self.scenario, key) for key in GROUND_KEYS):
                self._land = lay_out(scenario)
            self._adopt(scenario)
            if isinstance(change, Drop):
                herd = np.flatnonzero(self._things["kind"] == self.kinds.index(change.thing))
                place = self._things[["x", "y", "den_x", "den_y", "placed"]]
                place[herd[-1]] = (*change.at, *change.at, True)
            event["scenario"] = self.scenario.model_dump(mode="json")
        self._told.append(event)

    def step(self) -> dict[str, tuple[str, ...]]:
        """Run one tick. Returns the robots that it woke, each with the causes."""
        self.begin_tick()
        advance_alone(self.shown, *self.arrays)
        return self._last_tick()[1]

    def begin_tick(self) -> list[dict[str, Any]]:
        """All of `step` that comes before the kernels. Returns who came or went, and changes."""
        if self._comings:
            self._admit()
        if not self._told:
            return []
        self._opening, self._told = (self.tick + 1, self._told), []
        return self._opening[1]

    def record(self) -> dict[str, Any]:
        """The public record of the last step. Take it before the world is changed again."""
        xs, ys, loads = self.shown.tolist()
        robots, (events, woke) = len(self.names), self._last_tick()
        tick, weather, night = self._shown_of_sky.item()
        return {
            "kind": "tick",
            "tick": tick,
            "weather": WEATHERS[weather],
            "night": night,
            "robots": dict(zip(self.names, zip(xs, ys, strict=True), strict=False)),
            "loads": loads[:robots],
            "absent": self.absent,
            "things": list(zip(self._kind_of_each, xs[robots:], ys[robots:], strict=True)),
            "woke": woke,
            "events": self._opening[1] + events if self._opening[0] == tick else events,
        }

    def save(self) -> dict[str, Any]:
        """All that `load` needs to go on exactly once all have acted, as msgpack can hold it."""
        return {
            "format": VERSIONS.current,
            "scenario": self.scenario.model_dump(mode="json"),
            "names": list(self.names),
            "born": self._born,
            "comings": dict(self._comings),
            "told": list(self._told),
            "sky": to_columns(self._sky),
            "bodies": to_columns(self._bodies),
            "things": to_columns(self._things),
        }

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        saved = VERSIONS.upgrade(dict(saved), saved.get("format", 1), "This checkpoint")
        world = cls(WorldScenario.check(saved["scenario"]), 0)
        world._sky = from_columns(saved["sky"], SKY)
        world._bodies = from_columns(saved["bodies"], BODY)
        world._things = from_columns(saved["things"], THING)
        world._senses = np.zeros(len(world._bodies), FELT)
        world.names, world._born = list(saved["names"]), saved["born"]
        world._comings, world._told = dict(saved["comings"]), list(saved["told"])
        if len(world.names) != len(world._bodies):
            raise ValueError("its names and bodies differ in number")
        world._rewire()
        return world

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the last percepts and record too, and shares the land, which never changes."""
        kept = "scenario", "names", "kinds", "_born", "_comings", "_told", "_opening"
        state = {name: getattr(self, name) for name in kept} | {"_land": _Shared(self._land)}
        state["last"] = self.shown, self._last_tick()
        return state | {name: getattr(self, name).tobytes() for name in _RECORDS}

    def __setstate__(self, state: dict[str, Any]) -> None:
        shown, worded = state.pop("last")
        vars(self).update(state, _land=state["_land"].array)
        for name, dtype in _RECORDS.items():
            setattr(self, name, np.frombuffer(bytearray(state[name]), dtype))
        self._rewire()
        self.shown, self._worded = shown, (self.tick, worded)

    def _last_tick(self) -> tuple[list[dict[str, Any]], dict[str, tuple[str, ...]]]:
        events = self.arrays.events
        tick, _, end, start, _, _ = events.item(0)
        if self._worded[0] < tick:
            rows = events[start:end].tolist()
            self._worded = tick, in_words(rows, self.names, self.kinds, self.villages)
        return self._worded[1]

    def _adopt(self, scenario: WorldScenario) -> None:
        self.scenario = scenario
        self._things = stock(scenario, self._things, self.kinds)
        kinds = list(scenario.things)
        for body in self._bodies if kinds != self.kinds else ():  # It saw kinds by their numbers.
            saw = [self.kinds[number] for number in body["saw"][: body["n_saw"]]]
            numbers = [kinds.index(kind) for kind in saw if kind in kinds]
            body["n_saw"], body["saw"][: len(numbers)] = len(numbers), numbers
        self.kinds = kinds
        self._bodies["x"] = self._bodies["x"].clip(max=scenario.field.width - 1e-9)
        self._bodies["y"] = self._bodies["y"].clip(max=scenario.field.height - 1e-9)
        self._rewire()

    def _admit(self) -> None:
        newborn, kept = [], np.ones(len(self.names), bool)
        for name in sorted(self._comings, key=natural):
            coming, index = self._comings[name], self.index.get(name)
            if index is None:
                event = JOINED if coming == "join" else None
                newborn += [name] if event else []
            elif coming == "remove":
                event, kept[index] = REMOVED, False
            elif coming == "join":
                event = RETURNED
                self._wake(self._bodies[index : index + 1])
            else:
                event = ABSENT if name in self.present else None
                self._put_to_sleep(self._bodies[index : index + 1])
            if event:
                self._told.append({"event": event, "robot": name})
        self._comings = {}
        self.names = [name for name, stays in zip(self.names, kept, strict=True) if stays] + newborn
        bodies = self._bodies[kept], self._newborn(len(newborn))
        self._bodies = np.concatenate(bodies, dtype=BODY)
        senses = self._senses[kept], np.zeros(len(newborn), FELT)
        self._senses = np.concatenate(senses, dtype=FELT)
        self._rewire()

    def _wake(self, body: np.ndarray) -> None:
        if body["due"] > self.tick + 1:  # Whether that act has come yet must not matter.
            body[["next_x", "next_y", "next_word", "answer", "due"]] = 0, 0, 0, SETTLED, 0
        body["present"], body["wake"] = True, body["wake"] | int(Wake.SIGHT)

    def _put_to_sleep(self, body: np.ndarray) -> None:
        body[["next_x", "next_y", "next_word", "answer", "due"]] = 0, 0, 0, SETTLED, 0
        body[["present", "wake", "pain", "food", "n_voices"]] = False, 0, 0, 0, 0
        body["to_x"], body["to_y"] = body["x"], body["y"]

    def _newborn(self, count: int) -> np.ndarray:
        scenario = self.scenario
        homes = [scenario.villages[name].at for name in scenario.body.born_in or self.villages]
        homes = homes or [(scenario.field.width / 2, scenario.field.height / 2)]
        bodies = np.zeros(count, BODY)
        x, y = np.array(homes)[(self._born + np.arange(count)) // 2 % len(homes)].T
        bodies["x"] = bodies["to_x"] = x
        bodies["y"] = bodies["to_y"] = y
        bodies[["fatigue", "present", "wake"]] = BIRTH_FATIGUE, True, Wake.SIGHT
        self._born += count
        return bodies

    def _rewire(self) -> None:
        """Make anew all that follows from the scenario, the things and the bodies."""
        scenario, bodies, things = self.scenario, self._bodies, self._things
        self.villages = list(scenario.villages)
        self.index = {name: index for index, name in enumerate(self.names)}
        self.present = {self.names[index] for index in np.flatnonzero(bodies["present"]).tolist()}
        self.absent = tuple(name for name in self.names if name not in self.present)
        self.shown = np.zeros((3, len(bodies) + len(things)))
        vars(self).pop("senses", None)
        self._clock, self._shown_of_sky = self._sky["tick"], self._sky[["tick", "weather", "night"]]
        self._acts = bodies[["next_x", "next_y", "next_word", "answer"]]
        self._answers, self._due = bodies["answer"], bodies["due"]
        self._kind_of_each = [self.kinds[kind] for kind in things["kind"].tolist()]
        self._worded = 0, ([], {})

        events = np.empty(SPARE_ROWS + MOST_PER_BODY * len(bodies), EVENT)
        events[0] = 0, 0, 1, 1, 0, 0
        most = max(1, len(bodies), len(things))
        self.arrays = Arrays(
            self._sky,
            things,
            bodies,
            self._senses,
            laws_of(scenario, len(things), len(bodies)),
            self._land,
            np.array([v.at for v in scenario.villages.values()], float).reshape(-1, 2),
            events,
            np.zeros((len(GRIDS), most + 2), np.int64),
            np.zeros((MORE_FOUND + 1, max(most, MOST_PER_BODY)), POINT),
        )


_RECORDS = {"_sky": SKY, "_bodies": BODY, "_things": THING, "_senses": FELT}


class _Shared:
    """An array that `deepcopy` does not copy."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __deepcopy__(self, _: object) -> Self:
        return self
