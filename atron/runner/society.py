"""A whole society in one process: the same world and minds, with no socket between them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import msgspec

from atron.base.errors import AtronError
from atron.core_world.world import World
from atron.monitor.log import header
from atron.protocol.senses import Position, Senses, Word
from atron.robot.interface import AnyMind, create_mind, plain, restore
from atron.robot.mind import Mind
from atron.scenario import Birth, Entry, Removal, Return, Scenario

Response = Callable[[Senses], tuple[tuple[float, float], int | None]]


class _Lawful(msgspec.Struct, array_like=True):
    position: Position
    word: Word | None


class Society:
    """Each `step` is one tick: the schedule, the world, then the mind of each robot that woke."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.seed = scenario, seed
        self.world = World(scenario, seed)
        self.minds: dict[str, AnyMind] = {}  # of all who were born, the removed too
        self._responses: dict[str, Response] = {}
        self._kept: dict[str, bytes] = {}  # minds that the schedule will want back
        self._due: dict[int, list[Entry]] = defaultdict(list)
        self._to_keep: dict[int, list[str]] = defaultdict(list)
        for entry in scenario.timetable:
            self._due[entry.tick].append(entry)
            if isinstance(entry, Return) and entry.from_tick:
                self._to_keep[entry.from_tick].append(entry.robot)
        for name in scenario.founders:
            self.admit(name)

    def header(self) -> dict[str, Any]:
        return header(self.seed, self.scenario.model_dump(mode="json"))

    def step(self) -> dict[str, Any]:
        """Run one tick and return its public record."""
        world = self.world
        for entry in self._due.get(world.tick + 1, ()):
            self._carry_out(entry)
        for name in world.step():
            world.act(name, *self._responses[name](world.senses[name]))
        for name in self._to_keep.get(world.tick, ()):
            self._kept[f"{name}@{world.tick}"] = self.minds[name].save()
        return world.record()

    def run(self, ticks: int) -> Iterator[dict[str, Any]]:
        """The records of that many more ticks."""
        for _ in range(ticks):
            yield self.step()

    def admit(self, name: str, mind: AnyMind | None = None) -> None:
        """Let `name` join or return at the next tick, with this mind or as a newborn."""
        self._house(name, mind or self._newborn(name))
        self.world.join(name)

    def save(self) -> dict[str, Any]:
        """All that `load` needs to go on exactly, as msgpack can hold it."""
        minds = {name: mind.save() for name, mind in self.minds.items()}
        return {"world": self.world.save(), "minds": minds, "kept": dict(self._kept)}

    @classmethod
    def load(cls, scenario: Scenario, seed: int, saved: Mapping[str, Any]) -> Self:
        society = cls(scenario, seed)
        society.world, society._kept = World.load(saved["world"]), dict(saved["kept"])
        for name, state in saved["minds"].items():
            mind = society._newborn(name)
            mind.load(state)
            society._house(name, mind)
        return society

    def _carry_out(self, entry: Entry) -> None:
        if isinstance(entry, Birth):
            self.admit(entry.robot)
        elif isinstance(entry, Removal):
            self.world.remove(entry.robot)
        elif isinstance(entry, Return):
            name, mind = entry.robot, self._newborn(entry.robot)
            kept = entry.from_tick and self._kept[f"{name}@{entry.from_tick}"]
            restore(mind, kept or self.minds[name].save(), entry.drift)
            self.admit(name, mind)
        else:
            self.world.change(entry)

    def _newborn(self, name: str) -> AnyMind:
        return create_mind(name, self.seed, self.scenario.mind, self.scenario.mind_of(name))

    def _house(self, name: str, mind: AnyMind) -> None:
        def checked(senses: Senses) -> tuple[tuple[float, float], int | None]:
            act = mind.step(senses.read())
            try:
                lawful = msgspec.convert(plain(act), _Lawful)
            except (ValueError, TypeError) as error:
                raise AtronError(f"{name} gave a bad act, {act!r}: {error}") from None
            return lawful.position, lawful.word

        self.minds[name] = mind
        self._responses[name] = mind.respond if type(mind) is Mind else checked
