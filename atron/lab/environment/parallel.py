"""One world as a PettingZoo `ParallelEnv`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from atron.base.errors import AtronError
from atron.lab.environment.arrays import (
    FLAT_ACTION,
    OUTCOME,
    SILENT,
    action_rows,
    as_dicts,
    flattened,
    report,
    steer,
)
from atron.lab.environment.task import RENDER_MODES, Source, Task, episode_seed
from atron.monitor.measures.summary import Measures
from atron.protocol.senses import WEATHERS
from atron.runner.society import Society
from atron.scenario import Birth, Removal, Return

Reward = Callable[[str, Mapping[str, Any]], float]  # of an agent's name and the tick's record


def food_less_pain(agent: str, record: Mapping[str, Any]) -> float:
    """The default reward. The world itself has none."""
    signs = {"gathered": 1.0, "hurt": -1.0}
    own = (e for e in record["events"] if e["event"] in signs and e["robot"] == agent)
    return sum((signs[event["event"]] * event["amount"] for event in own), 0.0)


class AtronEnv(ParallelEnv):  # type: ignore[misc]
    """`agents` names the robots that you steer, by default all. The rest keep their own minds."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "atron_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 20,
        "is_parallelizable": True,
    }
    society: Society

    def __init__(
        self,
        scenario: Source = None,
        *,
        settings: Mapping[str, Any] | None = None,
        agents: Iterable[str] | None = None,
        reward: Reward = food_less_pain,
        max_cycles: int = 2000,
        flat: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._task = task = Task(scenario, settings, agents, max_cycles, flat, render_mode)
        self.scenario, self.reward, self.render_mode = task.scenario, reward, render_mode
        self.max_cycles, self.scales = max_cycles, task.scales if flat else None
        self.possible_agents = list(task.agents)
        self.agents: list[str] = []
        self.observation_spaces = dict.fromkeys(task.agents, task.observation_space())
        self.action_spaces = {name: task.action_space() for name in task.agents}
        last = {e.robot: e for e in task.scenario.timetable if isinstance(e, Removal | Return)}
        self._ends = {name: e.tick for name, e in last.items() if isinstance(e, Removal)}
        self._rows = {name: row for row, name in enumerate(task.agents)}
        self._still = np.zeros(FLAT_ACTION) if flat else {"move": (0, 0), "word": SILENT}
        self._seed: int | None = None
        self._bodies: list[str] = []

        born = [entry.robot for entry in task.entries if isinstance(entry, Birth)]
        robots = len({*(task.start.minds if task.start else task.scenario.founders), *born})
        things = max(sum(kind.count for kind in world.things.values()) for world in task.worlds)
        self._most = robots, things
        most = [len(WEATHERS) - 1, 1, *[1, *task.extremes[:2], 1, 1] * (robots + things)]
        self.state_space = spaces.Box(0, np.array(most, np.float32))

    @property
    def record(self) -> dict[str, Any]:
        """The public record of the last tick."""
        return self._begun().world.record()

    @property
    def measures(self) -> Measures:
        return self._begun().measures

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
        """Begin the world of `atron run --seed`. Without a seed, the last one gives the next."""
        self._seed = episode_seed(seed, self._seed)
        self.np_random = np.random.default_rng(self._seed % 2**64)  # for wrappers
        self.society = self._task.society(self._seed)
        self.agents = list(self.possible_agents)
        self._seen = np.zeros(len(self.agents), self._task.dtype)
        return self._tick()[0], {name: {} for name in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """An awake agent that is given no action stands still."""
        if not self.agents:
            if not actions and self._seed is not None:  # as PettingZoo's own environments do
                return {}, {}, {}, {}, {}
            raise AtronError("there is no episode under way; call reset().")
        self._act(actions)
        observations, outcomes = self._tick()
        agents, tick = self.agents, self.society.tick
        if self.reward is food_less_pain:  # The same, without the cost of a record.
            gains = (outcomes["food"] - outcomes["pain"]).tolist()
            rewards = {name: gains[self._rows[name]] for name in agents}
        else:
            record = self.record
            rewards = {name: float(self.reward(name, record)) for name in agents}
        ended = {name: self._ends.get(name) == tick for name in agents}
        cut = tick >= self._task.first_tick + self.max_cycles
        self.agents = [] if cut else [name for name in agents if not ended[name]]
        return observations, rewards, ended, dict.fromkeys(agents, cut), {n: {} for n in agents}

    def state(self) -> np.ndarray:
        """Weather and night; then 1, x, y, load, fatigue of each robot; and 1, x, y, harm, food of
        each thing. Zeros fill the rows of those that the schedule has yet to bring.
        """
        arrays = self._begun().world.arrays
        parts = [np.array(arrays.sky[["weather", "night"]].item())]
        keys = ("present", "x", "y", "load", "fatigue"), ("placed", "x", "y", "harm", "food")
        for records, own, most in zip(
            (arrays.bodies, arrays.things), keys, self._most, strict=True
        ):
            rows = np.zeros((most, len(own)))
            rows[: len(records)] = np.column_stack([records[key][:most] for key in own])
            parts.append(rows.ravel())
        return np.concatenate(parts, dtype=np.float32)

    def render(self) -> np.ndarray | None:
        return self._begun().picture() if self.render_mode else None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_seen" in state:  # numba is slow to recognise a copy of a dtype.
            self._seen = self._seen.view(self._task.dtype)

    def _begun(self) -> Society:
        if self._seed is None:
            raise AtronError("there is no episode yet; call reset().")
        return self.society

    def _act(self, actions: Mapping[str, Any]) -> None:
        still, flat, world = self._still, self._task.flat, self.society.world
        awake = zip(self.possible_agents, self._seen["awake"].tolist(), strict=True)
        given: Any = [actions.get(name, still) if woke else still for name, woke in awake]
        if not flat:
            try:
                given = {key: [action[key] for action in given] for key in ("move", "word")}
            except (LookupError, TypeError):
                raise AtronError("an action is a dict with a `move` and a `word`") from None
        rows = action_rows(given, len(self.possible_agents), flat)
        steer(world.arrays.bodies, world.arrays.senses, self._agent_of_each(), rows)

    def _tick(self) -> tuple[dict[str, Any], np.ndarray]:
        self.society.advance(1)
        arrays, outcomes = self.society.world.arrays, np.zeros(len(self._seen), OUTCOME)
        self._seen["awake"] = 0  # An agent with no body keeps its last observation.
        agents = self._agent_of_each(), self._task.scales
        report(arrays.bodies, arrays.senses, arrays.events, *agents, self._seen, outcomes)
        own = self._seen.view(np.uint8).copy().view(self._seen.dtype)
        each = flattened(own) if self._task.flat else as_dicts(own)
        return {name: each[self._rows[name]] for name in self.agents}, outcomes

    def _agent_of_each(self) -> np.ndarray:
        if self._bodies is not self.society.world.names:
            self._bodies = self.society.world.names
            self._agents = self._task.agent_of_each(self._bodies)
        return self._agents
