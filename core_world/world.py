"""The world as a state machine: acts in, percepts and a public record out. It does no I/O."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter, ValidationError

from atron.base.errors import AtronError
from atron.base.jit import Cell, kernel
from atron.base.migration import Versions
from atron.base.records import Columns, from_columns, to_columns
from atron.base.rng import seed_for
from atron.base.settings import explain
from atron.core_world import events as noting
from atron.core_world.bodies import BIRTH_FATIGUE, BODY, move_bodies, touch
from atron.core_world.interventions import Call, Change, Drop, Note
from atron.core_world.laws import laws_of
from atron.core_world.scenario import WorldScenario, from_first_release
from atron.core_world.senses import sense
from atron.core_world.terrain import lay_out
from atron.core_world.things import THING, move_things, stock
from atron.core_world.weather import SKY, pass_time
from atron.protocol.names import natural
from atron.protocol.senses import SENSES, SILENCE, WEATHERS, Senses, Wake

_CHANGE: TypeAdapter[Change] = TypeAdapter(Change)
VERSIONS = Versions(
    "world", [lambda saved: saved | {"scenario": from_first_release(saved["scenario"])}]
)


@kernel
def advance(
    state: Cell,
    given: Cell,
    land: np.ndarray,
    villages: np.ndarray,
    things: np.ndarray,
    bodies: np.ndarray,
    senses: np.ndarray,
    notes: np.ndarray,
    shown: np.ndarray,
) -> tuple[int, int, bool]:
    """One tick. Returns the number of notes, the weather and whether it is night."""
    sky, laws = state[0], given[0]
    notes[0, 0] = 0
    pass_time(sky, laws)
    move_things(things, bodies, land, sky, laws)
    move_bodies(bodies, land, villages, laws, notes)
    touch(bodies, things, land, sky, laws, notes)
    sense(bodies, things, land, sky, laws, senses, notes)
    for index in range(len(bodies)):
        show(shown, index, bodies[index].x, bodies[index].y, bodies[index].load)
    for index in range(len(things)):
        show(shown, len(bodies) + index, things[index].x, things[index].y, 0.0)
    return notes[0, 0], sky.weather, sky.night


@kernel
def show(shown: np.ndarray, column: int, x: float, y: float, load: float) -> None:
    """The record gives positions and loads to a hundredth."""
    for row, value in enumerate((x, y, load)):
        shown[row, column] = int(value * 100 + 0.5) / 100


class World:
    """Between two calls of `step`, robots act, come and go, and the world may be changed.

    The order of those calls does not matter, except among changes.
    """

    def __init__(self, scenario: WorldScenario, seed: int) -> None:
        self.tick = 0
        self.names: list[str] = []  # of the bodies, oldest first
        self.present: set[str] = set()
        self.senses: dict[str, Senses] = {}  # valid for the robots that the last step woke
        self._born = 0
        self._comings: dict[str, str] = {}
        self._told: list[dict[str, Any]] = []
        self._sky = np.zeros(1, SKY)
        self._sky["chance"] = seed_for(seed, "the world")
        self._bodies = np.zeros(0, BODY)
        self._things = np.zeros(0, THING)
        self._kinds: list[str] = []
        self._adopt(scenario.world())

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
        """Set where a present robot walks from now on, and what it says in the next tick."""
        self._acts[self._index[name]] = (*position, SILENCE if word is None else word)

    def change(self, request: Mapping[str, Any] | Change) -> None:
        """Intervene; the next tick logs it. A bad request is an AtronError and changes nothing."""
        try:
            change = _CHANGE.validate_python(request)
        except ValidationError as error:
            raise AtronError(explain(error)) from None
        event = {"event": "changed", **change.model_dump(mode="json", exclude={"tick"})}
        if isinstance(change, Call):
            self._sky[["weather", "held"]] = WEATHERS.index(change.weather), change.ticks
        elif not isinstance(change, Note):
            self._adopt(change.applied_to(self.scenario))
            if isinstance(change, Drop):
                herd = np.flatnonzero(self._things["kind"] == self._kinds.index(change.thing))
                place = self._things[["x", "y", "den_x", "den_y", "placed"]]
                place[herd[-1]] = (*change.at, *change.at, True)
            event["scenario"] = self.scenario.model_dump(mode="json")
        self._told.append(event)

    def step(self) -> dict[str, tuple[str, ...]]:
        """Run one tick. Returns the robots that it woke, each with the causes."""
        if self._comings:
            self._admit()
        count, self._weather, self._night = advance(*self._state)
        self.tick += 1
        rows = self._notes[1 : count + 1].tolist()
        self._events, self._woke = noting.events(rows, self.names, self._kinds, self._villages)
        if self._told:
            self._events[:0], self._told = self._told, []
        return self._woke

    def record(self) -> dict[str, Any]:
        """The public record of the last step. Take it before the world is changed again."""
        xs, ys, loads = self._shown.tolist()
        robots = len(self.names)
        return {
            "kind": "tick",
            "tick": self.tick,
            "weather": WEATHERS[self._weather],
            "night": self._night,
            "robots": dict(zip(self.names, zip(xs, ys, strict=True), strict=False)),
            "loads": loads[:robots],
            "absent": self._absent,
            "things": list(zip(self._kind_of_each, xs[robots:], ys[robots:], strict=True)),
            "woke": self._woke,
            "events": self._events,
        }

    def save(self) -> dict[str, Any]:
        """All that `load` needs to go on exactly from between two steps, as msgpack can hold it."""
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
        columns: Mapping[str, Columns] = saved
        world._sky = from_columns(columns["sky"], SKY)
        world._bodies = from_columns(columns["bodies"], BODY)
        world._things = from_columns(columns["things"], THING)
        world.names, world._born = list(saved["names"]), saved["born"]
        world._comings, world._told = dict(saved["comings"]), list(saved["told"])
        world.tick = int(world._sky["tick"][0])
        world._rewire()
        return world

    def _adopt(self, scenario: WorldScenario) -> None:
        self.scenario = scenario
        self._land = lay_out(scenario)
        self._things = stock(scenario, self._things, self._kinds)
        kinds = list(scenario.things)
        for body in self._bodies:  # what it last saw is noted by the kinds' old numbers
            saw = [self._kinds[number] for number in body["saw"][: body["n_saw"]]]
            numbers = [kinds.index(kind) for kind in saw if kind in kinds]
            body["n_saw"], body["saw"][: len(numbers)] = len(numbers), numbers
        self._kinds, self._villages = kinds, list(scenario.villages)
        self._bodies["x"] = self._bodies["x"].clip(max=scenario.field.width - 1e-9)
        self._bodies["y"] = self._bodies["y"].clip(max=scenario.field.height - 1e-9)
        self._rewire()

    def _admit(self) -> None:
        bodies = dict(zip(self.names, self._bodies, strict=True))
        for name in sorted(self._comings, key=natural):
            event = None
            if self._comings[name] == "join":
                event = "returned" if name in bodies else "joined"
                body = bodies[name] = bodies[name] if name in bodies else self._newborn()
                body["present"], body["wake"] = True, Wake.SIGHT
            elif self._comings[name] == "remove":
                event = "removed" if bodies.pop(name, None) is not None else None
            elif name in self.present:
                event, body = "absent", bodies[name]
                body["present"], body["word"] = False, SILENCE
                body["to_x"], body["to_y"] = body["x"], body["y"]
            if event:
                self._told.append({"event": event, "robot": name})
        self._comings = {}
        self.names, self._bodies = list(bodies), np.array(list(bodies.values()), BODY)
        self._rewire()

    def _newborn(self) -> Any:
        scenario = self.scenario
        homes = [scenario.villages[name].at for name in scenario.body.born_in or self._villages]
        homes = homes or [(scenario.field.width / 2, scenario.field.height / 2)]
        x, y = homes[self._born // 2 % len(homes)]
        self._born += 1
        body = np.zeros(1, BODY)
        body[["x", "y", "to_x", "to_y", "word", "fatigue"]] = x, y, x, y, SILENCE, BIRTH_FATIGUE
        return body[0]

    def _rewire(self) -> None:
        """Make anew all that follows from the scenario, the things and the bodies."""
        scenario, bodies, things = self.scenario, self._bodies, self._things
        self._index = {name: index for index, name in enumerate(self.names)}
        self.present = {name for name, index in self._index.items() if bodies["present"][index]}
        self._absent = tuple(name for name in self.names if name not in self.present)
        self._acts = bodies[["to_x", "to_y", "word"]]
        senses = np.zeros(len(bodies), SENSES)
        self.senses = {name: Senses(senses[i : i + 1]) for name, i in self._index.items()}
        self._kind_of_each = [self._kinds[kind] for kind in things["kind"]]
        self._notes = np.zeros((1 + noting.MOST_PER_BODY * len(bodies), 4), np.int64)
        self._shown = np.zeros((3, len(bodies) + len(things)))
        villages = np.array([v.at for v in scenario.villages.values()], float).reshape(-1, 2)
        fixed = self._sky, laws_of(scenario), self._land, villages
        self._state = (*fixed, things, bodies, senses, self._notes, self._shown)
