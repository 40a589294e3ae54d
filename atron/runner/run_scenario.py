"""A run's scenario over time: as it began, and with what forks and replays add to it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from atron.base.schedule import Entry, Schedule
from atron.robot.mind.settings import for_living_minds
from atron.runner.run_folder import Fork, RunConfig
from atron.scenario import Scenario

if TYPE_CHECKING:
    from atron.core_world.world import World


class RunScenario:
    def __init__(
        self, first: Scenario, seed: int, forks: Sequence[Fork] = (), replayed: Iterable[Entry] = ()
    ) -> None:
        self.first, self.seed = first, seed
        self._stages = [(0, first)]  # each with the first tick in which it holds
        self._added: list[Entry] = []
        for fork in forks:
            tick, (of_minds, of_world) = fork["tick"] + 1, split(fork["settings"])
            if of_minds:
                self._stages.append((tick, self.last.changed(for_living_minds(of_minds))))
            if of_world:
                self._added.append({"tick": tick, "change": "set", "values": of_world})
        self._added += replayed

    @classmethod
    def of(cls, config: RunConfig, source: object = "run.json") -> Self:
        header = config.header
        first = Scenario.stored(header["scenario"], source)
        return cls(first, header["seed"], header.get("forks", ()), config.replayed)

    @property
    def last(self) -> Scenario:
        return self._stages[-1][1]

    @property
    def new_settings(self) -> list[int]:
        """The ticks from which the minds have other settings."""
        return sorted({tick for tick, _ in self._stages[1:]})

    @property
    def stages(self) -> list[Scenario]:
        return [scenario for _, scenario in self._stages]

    @property
    def user_code(self) -> list[str]:
        return [*dict.fromkeys(code for stage in self.stages for code in stage.user_code)]

    def at(self, tick: int) -> Scenario:
        """With the settings that the minds have in `tick`. The world keeps its own."""
        return [scenario for start, scenario in self._stages if start <= tick][-1]

    def override(self, values: Mapping[str, Any]) -> None:
        if values:
            self._stages = [(tick, scenario.changed(values)) for tick, scenario in self._stages]
            self.first = self._stages[0][1]
            for name in "schedule", "_own":
                vars(self).pop(name, None)

    @cached_property
    def schedule(self) -> Schedule:
        """All of it, with the founders as births at tick 1. So `born` names every robot."""
        return Schedule([*self._added, *self._own])

    def schedule_for(self, world: "World", own: bool = True) -> Schedule:
        """For a loaded world, which may hold an added change of its next tick already.

        Without `own` it has only what forks and replays add.
        """
        made = as_entries(world.tick + 1, world.save()["told"]) if self._added else []
        return Schedule([*without(self._added, made), *(self._own if own else ())])

    @cached_property
    def _own(self) -> list[Entry]:
        founders = [{"tick": 1, "change": "birth", "robot": name} for name in self.first.founders]
        return [*founders, *(entry.model_dump(mode="json") for entry in self.first.timetable)]


def split(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the minds, and those of the world."""
    of_minds = {key: value for key, value in settings.items() if key.partition(".")[0] == "mind"}
    return of_minds, {key: value for key, value in settings.items() if key not in of_minds}


def as_entries(tick: int, events: Iterable[Mapping[str, Any]]) -> list[Entry]:
    """The entries of a schedule that would bring about the `changed` events among these."""
    return [
        {"tick": tick} | {key: event[key] for key in event if key not in ("event", "scenario")}
        for event in events
        if event["event"] == "changed"
    ]


def without(entries: Iterable[Entry], others: Iterable[Entry]) -> list[Entry]:
    """Each of the others takes one entry away."""
    rest = list(entries)
    for other in others:
        if other in rest:
            rest.remove(other)
    return rest
