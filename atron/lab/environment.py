"""The world as a PettingZoo `ParallelEnv`. It needs the extra `atron[pettingzoo]`.

One step is one tick. Agents live by the rules of every robot: one that no event has woken keeps
its last observation, with `awake` 0, and walks on whatever its action is.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from atron.base.errors import AtronError
from atron.core_world.scenario import LARGEST_FIELD
from atron.monitor.measures.summary import Measures
from atron.protocol import senses
from atron.protocol.senses import Act, Percept
from atron.robot.interface import find_minds
from atron.runner.society import Society
from atron.scenario import Removal, Return, Scenario, load_scenario

try:
    from gymnasium import spaces
    from pettingzoo import ParallelEnv
except ImportError as error:
    raise ImportError("the PettingZoo environment needs: pip install atron[pettingzoo]") from error

STRIDE = 10.0  # the distance, along each axis, that a `move` of 1 asks for
SILENT = senses.WORDS  # the `word` of an action that says nothing

Observation = dict[str, Any]
Reward = Callable[[str, Mapping[str, Any]], float]  # of an agent's name and the tick's record
_BITS = [tuple(number >> bit & 1 for bit in range(8)) for number in range(256)]


def food_less_pain(agent: str, record: Mapping[str, Any]) -> float:
    """The default reward. The world itself has none."""
    signs = {"gathered": 1.0, "hurt": -1.0}
    own = (e for e in record["events"] if e["event"] in signs and e["robot"] == agent)
    return sum((signs[event["event"]] * event["amount"] for event in own), 0.0)


class Puppet:
    """An agent's mind: it notes the percept, and stands still unless an action follows."""

    def __init__(self, seed: int) -> None:
        self.percept: Percept

    def step(self, percept: Percept) -> Act:
        self.percept = percept
        return Act(percept.position)

    def save(self) -> bytes:
        return b""

    def load(self, saved: bytes) -> None:
        """It has nothing to remember."""


class AtronEnv(ParallelEnv):  # type: ignore[misc]
    """`agents` names the founders that you steer, by default all. The rest keep their own minds."""

    metadata: ClassVar[dict[str, Any]] = {"name": "atron_v0", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        scenario: str | Path | Scenario | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        agents: Iterable[str] | None = None,
        reward: Reward = food_less_pain,
        max_cycles: int = 2000,
    ) -> None:
        given = load_scenario(scenario, settings)
        self.possible_agents = list(dict.fromkeys(given.founders if agents is None else agents))
        if not self.possible_agents or not set(self.possible_agents) <= set(given.founders):
            raise AtronError(f"the agents must be some of the {given.robots} founders r1, r2, ...")
        puppets = dict.fromkeys(self.possible_agents, f"{__name__}:Puppet")
        self.scenario = given.changed({"minds": given.minds | puppets})
        find_minds(*self.scenario.minds.values())
        self.reward, self.max_cycles = reward, max_cycles
        self.agents: list[str] = []
        self.observation_spaces = {name: _observations() for name in self.possible_agents}
        self.action_spaces = {name: _actions() for name in self.possible_agents}
        last = {e.robot: e for e in given.timetable if isinstance(e, Removal | Return)}
        self._ends = {name: e.tick for name, e in last.items() if isinstance(e, Removal)}
        self._seeds = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Dict:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        """Begin the world of `atron run --seed`. Without a seed, the last one gives the next."""
        if seed is None:
            seed = int(self._seeds.integers(2**63))
        self._seeds = np.random.default_rng(int(seed) % 2**64)
        self.society = Society(self.scenario, int(seed))
        self.measures = Measures(self.society.header())
        self.agents = list(self.possible_agents)
        self._percepts: dict[str, Percept] = {}
        self._asleep: dict[str, Observation] = {}
        return self._tick()

    def step(self, actions: Mapping[str, Mapping[str, Any]]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            raise AtronError("there is no episode under way; call reset().")
        awake = [name for name in actions if name in self.agents and name in self.record["woke"]]
        acts = {name: to_act(actions[name], self._percepts[name]) for name in awake}
        for name, act in acts.items():
            self.society.world.act(name, *act)
        observations, infos = self._tick()
        tick = self.record["tick"]
        rewards = {name: float(self.reward(name, self.record)) for name in self.agents}
        ended = {name: self._ends.get(name) == tick for name in self.agents}
        cut = dict.fromkeys(self.agents, tick > self.max_cycles)  # `reset` ran the first
        self.agents = [name for name in self.agents if not ended[name] and not cut[name]]
        return observations, rewards, ended, cut, infos

    def _tick(self) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self.record = self.society.step()
        self.measures.add(self.record)
        observations = {}
        for name in self.agents:
            mind = self.society.minds[name]
            if name in self.record["woke"] and isinstance(mind, Puppet):
                self._percepts[name] = mind.percept
                observations[name] = observe(mind.percept)
                self._asleep[name] = observations[name] | {"awake": 0}
            else:
                observations[name] = dict(self._asleep[name])
        return observations, {name: {} for name in self.agents}


parallel_env = AtronEnv


def observe(percept: Percept) -> Observation:
    """A percept as arrays. With `to_act`, it lets a trained policy live on as a mind."""
    body = percept.pain, percept.food, percept.load, percept.fatigue, percept.blocked, percept.night
    return {
        "awake": 1,
        "position": np.array(percept.position, np.float32),
        "body": np.array(body, np.float32),
        "weather": senses.WEATHERS.index(percept.weather),
        "ground": np.array(percept.ground),
        "things": _rows(percept.things, percept, senses.MOST_SEEN, len(senses.ATTRIBUTES)),
        "robots": _rows(percept.robots, percept, senses.MOST_SEEN, len(senses.ATTRIBUTES)),
        "voices": _rows(percept.voices, percept, senses.MOST_HEARD, senses.WORD_BITS),
    }


def to_act(action: Mapping[str, Any], percept: Percept) -> Act:
    (x, y), (east, south), word = percept.position, map(float, action["move"]), action["word"]
    if not (abs(east) <= LARGEST_FIELD >= abs(south) and word in range(SILENT + 1)):
        raise AtronError(f"an action has a finite move and a word from 0 to {SILENT}: {action}")
    return Act((x + STRIDE * east, y + STRIDE * south), None if word == SILENT else int(word))


def _rows(signs: list[tuple[int, float, float]], own: Percept, most: int, bits: int) -> np.ndarray:
    """Nearest first: 1 for a row in use, the offset, then the bits of the appearance or word."""
    rows = np.zeros((most, 3 + bits), np.float32)
    if signs:
        here_x, here_y = own.position
        rows[: len(signs)] = [(1, x - here_x, y - here_y, *_BITS[n][:bits]) for n, x, y in signs]
    return rows


def _observations() -> spaces.Dict:
    def rows(most: int, bits: int) -> spaces.Box:
        low = np.array([[0, -LARGEST_FIELD, -LARGEST_FIELD] + [0] * bits] * most, np.float32)
        return spaces.Box(low, np.maximum(1, -low))

    return spaces.Dict(
        awake=spaces.Discrete(2),
        position=spaces.Box(0, LARGEST_FIELD, (2,)),
        body=spaces.Box(0, 1, (6,)),
        weather=spaces.Discrete(len(senses.WEATHERS)),
        ground=spaces.MultiDiscrete([senses.GROUNDS] * 9),
        things=rows(senses.MOST_SEEN, len(senses.ATTRIBUTES)),
        robots=rows(senses.MOST_SEEN, len(senses.ATTRIBUTES)),
        voices=rows(senses.MOST_HEARD, senses.WORD_BITS),
    )


def _actions() -> spaces.Dict:
    return spaces.Dict(move=spaces.Box(-1, 1, (2,)), word=spaces.Discrete(SILENT + 1))
