"""What both environments share: who is steered, how an episode begins, and the spaces."""

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from atron.base.errors import AtronError
from atron.base.settings import check_seed, whole_number
from atron.core_world.interventions import Drop, Set
from atron.core_world.scenario import WorldScenario
from atron.core_world.world import chance_for
from atron.lab.environment.arrays import FLAT, FLAT_ACTION, NO_AGENT, OBSERVATION, SILENT, flattened
from atron.protocol.senses import GROUNDS, WEATHERS
from atron.robot.interface import check_user_code
from atron.runner.society import Society
from atron.runner.society_minds import PUPPET
from atron.scenario import Scenario, load_scenario

Source = str | Path | Scenario | Society | None
USUAL_BOUND = 4000  # of a position or offset that is not flat
RENDER_MODES = ["rgb_array"]


class Task:
    start: Society | None = None

    def __init__(
        self,
        source: Source,
        settings: Mapping[str, Any] | None,
        agents: Iterable[str] | None,
        max_cycles: int,
        flat: bool,
        render_mode: str | None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise AtronError(f"render_mode is None or 'rgb_array', not {render_mode!r:.40}")
        if isinstance(agents, str):
            raise AtronError(f"agents is a list of names, such as [{agents!r}]")
        self.flat = flat
        if isinstance(source, Society):
            self.start = source.copy(settings)
            living = source.world.names if source.tick else source.scenario.founders
            self.agents = list(dict.fromkeys(living if agents is None else agents))
            for name in self.agents:
                self.start.hand_over(name)
            self.scenario, world = self.start.scenario, self.start.world.scenario
        else:
            given = load_scenario(source, settings)
            self.agents = list(dict.fromkeys(given.founders if agents is None else agents))
            if not set(self.agents) <= set(given.founders):
                raise AtronError(f"agents must be some of the {given.robots} founders r1, r2, ...")
            puppets = dict.fromkeys(self.agents, PUPPET)
            self.scenario, world = given.changed({"minds": given.minds | puppets}), given.world()
            check_user_code(given.mind, *given.minds.values())
        if not self.agents:
            raise AtronError("there must be one agent or more")

        self.first_tick = 1 + (self.start.tick if self.start else 0)  # `reset` runs it
        self.last_tick = self.first_tick + whole_number("max_cycles", max_cycles, 1, 10**18)
        ticks = range(self.first_tick, self.last_tick + 1)
        self.entries = [entry for entry in self.scenario.timetable if entry.tick in ticks]
        self.worlds = [world]  # as an episode's schedule changes it
        for entry in self.entries:
            if isinstance(entry, Set | Drop):
                self.worlds.append(entry.applied_to(self.worlds[-1]))
        self.extremes = _extremes(self.worlds)
        self.scales = 1 / self.extremes if flat else np.ones_like(self.extremes)

    @property
    def dtype(self) -> np.dtype:
        return FLAT if self.flat else OBSERVATION

    def society(self, seed: int) -> Society:
        """Before the first tick of an episode. From a saved society, the world takes the seed."""
        if self.start is None:
            return Society(self.scenario, seed)
        society = self.start.copy()
        society.world.arrays.sky["chance"] = chance_for(seed)
        return society

    def agent_of_each(self, bodies: list[str]) -> np.ndarray:
        rows = {name: row for row, name in enumerate(self.agents)}
        return np.array([rows.get(name, NO_AGENT) for name in bodies], np.int64)

    def observation_space(self) -> spaces.Space[Any]:
        """Its bounds are the same in all usual worlds, so that a policy can move between them."""
        extremes = (
            np.ones_like(self.extremes) if self.flat else np.maximum(self.extremes, USUAL_BOUND)
        )
        width, height, weather, ground, sight, hearing = extremes
        low, high = bounds = np.zeros(2, FLAT)
        flattened(bounds)[1] = 1
        high["position"], high["weather"], high["ground"] = (width, height), weather, ground
        for key, far in ("things", sight), ("robots", sight), ("voices", hearing):
            low[key][:, 1:3], high[key][:, 1:3] = -far, far
        if self.flat:
            return spaces.Box(*flattened(bounds))
        keys = "position", "body", "things", "robots", "voices"
        boxes: dict[str, Any] = {key: spaces.Box(low[key], high[key]) for key in keys}
        return spaces.Dict(
            awake=spaces.Discrete(2),
            weather=spaces.Discrete(len(WEATHERS)),
            ground=spaces.MultiDiscrete([GROUNDS] * len(high["ground"])),
            **boxes,
        )

    def action_space(self) -> spaces.Space[Any]:
        if self.flat:
            return spaces.Box(-1, 1, (FLAT_ACTION,))
        return spaces.Dict(move=spaces.Box(-1, 1, (2,)), word=spaces.Discrete(SILENT + 1))


def _extremes(worlds: list[WorldScenario]) -> np.ndarray:
    """The largest x, y, weather and ground, and the farthest that is seen and heard."""
    fields, bodies = [world.field for world in worlds], [world.body for world in worlds]
    size = max(field.width for field in fields), max(field.height for field in fields)
    sight, hearing = (max(1, *(getattr(b, key) for b in bodies)) for key in ("sight", "hearing"))
    # A voice may wait for the next percept, while the hearer walks on.
    walked = max(body.reaction for body in bodies) * max(body.speed for body in bodies)
    return np.array([*size, len(WEATHERS) - 1, GROUNDS - 1, sight, hearing + walked], float)


def episode_seed(given: int | None, last: int | None) -> int:
    """Without a seed, that of the last episode gives the next."""
    if given is not None:
        return check_seed(given)
    if last is None:
        return secrets.randbits(63)
    return int(np.random.default_rng(last % 2**64).integers(2**63))
