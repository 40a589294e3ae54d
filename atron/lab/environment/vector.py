"""Many worlds as one Gymnasium `VectorEnv`: arrays in and out, on all cores.

The worlds differ only in their seeds. So they are rows of the same arrays, share their land and
laws, and are always at the same tick.
"""

import copy
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from atron.base.errors import AtronError
from atron.base.jit import kernel
from atron.base.prefetch import prefetch
from atron.base.schedule import Schedule
from atron.base.settings import check_seed, whole_number
from atron.core_world.tick import Arrays, advance
from atron.core_world.world import World, chance_for
from atron.lab.environment.arrays import (
    KEYS,
    OUTCOME,
    SILENT,
    action_rows,
    flattened,
    report,
    steer,
)
from atron.lab.environment.task import RENDER_MODES, Source, Task, episode_seed
from atron.lab.jobs import cores
from atron.robot.interface import AnyMind, create_mind
from atron.runner.society_loop import ADDRESS, Addresses, respond
from atron.runner.society_picture import draw

MOST_ROBOTS = 2**18  # in all worlds together; a built-in mind counts as MIND_WEIGHT robots
MIND_WEIGHT = 8
LEAST_SHARE = 128  # robots; for fewer, waking a thread takes longer than it saves
OWN = 4  # The first of a world's arrays are its state.

ArrayReward = Callable[[np.ndarray], np.ndarray]  # of a record of OUTCOME for each agent


def food_less_pain(outcomes: np.ndarray) -> np.ndarray:
    return np.asarray(outcomes["food"] - outcomes["pain"])


class AtronVectorEnv(VectorEnv[Any, Any, Any]):
    """Row `world * len(agents) + agent` of every array is one agent, and one "environment"."""

    _state: list[np.ndarray]  # the first OWN of the arrays, with a row for each world

    def __init__(
        self,
        scenario: Source = None,
        *,
        worlds: int = 128,
        settings: Mapping[str, Any] | None = None,
        agents: Iterable[str] | None = None,
        reward: ArrayReward = food_less_pain,
        max_cycles: int = 2000,
        flat: bool = False,
        render_mode: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._task = task = Task(scenario, settings, agents, max_cycles, flat, render_mode)
        for entry in task.entries:
            if hasattr(entry, "robot"):
                raise AtronError(
                    f"in vector_env nobody comes or goes, but there is a {entry.change} at tick "
                    f"{entry.tick}. Use parallel_env, or fewer max_cycles."
                )
        self._schedule = Schedule(entry.model_dump(mode="json") for entry in task.entries)
        self._first = first = task.society(0)
        self._begin_tick(first.world, task.first_tick)
        names = first.world.names
        for name in sorted(Addresses(names, first.minds).in_python):
            raise AtronError(
                f"vector_env runs built-in minds only, not {name}'s. Use parallel_env."
            )
        self._others = [name for name in names if name not in set(task.agents)]
        most = MOST_ROBOTS // (len(task.agents) + MIND_WEIGHT * len(self._others))
        self.worlds = whole_number("worlds", worlds, 1, max(1, most))
        usual = max(1, min(cores(), self.worlds * len(names) // LEAST_SHARE))
        self._threads = whole_number("threads", usual if threads is None else threads, 1, 1024)
        self._agents = task.agent_of_each(names)
        self._pool: ThreadPoolExecutor | None = None
        self.seeds: list[int] = []  # of the present episodes

        self.agents, self.reward, self.render_mode = list(task.agents), reward, render_mode
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": RENDER_MODES}
        self.metadata["render_fps"] = 20
        self.scales = task.scales if flat else None
        self.num_envs = self.worlds * len(self.agents)
        self.single_observation_space = task.observation_space()
        self.single_action_space = task.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """World i gets `seed + i`, or `seed[i]` of a list."""
        if options and "reset_mask" in options:
            raise AtronError("the worlds of a vector_env are reset together; reset_mask cannot be.")
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.worlds:
                raise AtronError(f"give one seed, or one for each of the {self.worlds} worlds.")
            given: Sequence[int | None] = list(seed)
        elif seed is not None:
            given = range(check_seed(seed), check_seed(seed) + self.worlds)
            super().reset(seed=given[0] % 2**64)
        else:
            given = [None] * self.worlds
        lasts: Sequence[int | None] = self.seeds or [None] * self.worlds
        self.seeds = list(map(episode_seed, given, lasts))

        first = self._first
        self._take([first.world] * self.worlds)
        self._state[0]["chance"][:, 0] = [chance_for(seed) for seed in self.seeds]
        self.minds = [{n: self._mind(n, seed) for n in self._others} for seed in self.seeds]
        self._wire()
        self.tick = first.tick
        return self._tick(np.tile((0.0, 0.0, SILENT), (self.num_envs, 1)))[0], {}

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """The step after an episode's last ignores the actions, and begins the next episodes."""
        if not self.seeds:
            raise AtronError("there is no episode under way; call reset().")
        if self.tick == self._task.last_tick:
            observations, rewards = self.reset()[0], np.zeros(self.num_envs)
        else:
            observations, outcomes = self._tick(
                action_rows(actions, self.num_envs, self._task.flat)
            )
            rewards = np.array(self.reward(outcomes), float)
            if rewards.shape != outcomes.shape:
                raise AtronError(f"the reward has shape {rewards.shape}, not {outcomes.shape}.")
        cut = np.full(self.num_envs, self.tick == self._task.last_tick)
        return observations, rewards, np.zeros(self.num_envs, bool), cut, {}

    def render(self) -> tuple[Any, ...] | None:
        """A picture of each world."""
        if not self.render_mode:
            return None
        if not self.seeds:
            raise AtronError("there is no episode yet; call reset().")
        return tuple(np.array(draw(self._world(row), 360)) for row in range(self.worlds))

    def close_extras(self, **_: Any) -> None:
        if pool := vars(self).get("_pool"):
            pool.shutdown(wait=False)
            self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None, "_shares": None, "_addresses": None, "_rows": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.seeds:
            own = zip(self._state, self._like.arrays, strict=False)
            self._state = [array.view(like.dtype) for array, like in own]
            self._share_out()
            self._wire()

    def _mind(self, name: str, seed: int) -> AnyMind:
        if self._task.start:
            return copy.deepcopy(self._first.minds[name])
        return create_mind(name, seed, self._task.scenario.mind)

    def _wire(self) -> None:
        names, puppets = self._first.world.names, self._first.minds
        self._addresses = [Addresses(names, puppets | own) for own in self.minds if own]
        self._rows = np.array([each.rows for each in self._addresses], ADDRESS)

    def _take(self, worlds: list[World]) -> None:
        """Copy the state of these worlds into the rows."""
        self._like, self._state = worlds[0], []
        for part, like in enumerate(worlds[0].arrays[:OWN]):
            rows = bytearray().join(world.arrays[part].view(np.uint8).data for world in worlds)
            self._state.append(np.frombuffer(rows, like.dtype).reshape(len(worlds), len(like)))
        self._share_out()

    def _share_out(self) -> None:
        """Each thread gets some of the worlds, and room of its own to work in."""
        edges = (
            np.linspace(0, self.worlds, min(self._threads, self.worlds) + 1).astype(int).tolist()
        )
        self._shares = [
            (*part, *self._state, *copy.deepcopy(self._like).arrays[OWN:])
            for part in itertools.pairwise(edges)
        ]

    def _world(self, row: int) -> World:
        world = copy.deepcopy(self._like)
        for own, rows in zip(world.arrays, self._state, strict=False):
            own[:] = rows[row]
        return world

    def _begin_tick(self, world: World, tick: int) -> None:
        self._schedule.carry_out(tick, world.join, world.remove, world.change)
        world.begin_tick()

    def _tick(self, actions: np.ndarray) -> tuple[Any, np.ndarray]:
        self.tick += 1
        if self.tick in self._schedule.at and self.tick > self._task.first_tick:
            worlds = [self._world(row) for row in range(self.worlds)]
            for world in worlds:
                self._begin_tick(world, self.tick)
            self._take(worlds)

        seen, outcomes = np.empty(self.num_envs, self._task.dtype), np.empty(self.num_envs, OUTCOME)

        def run(share: tuple[Any, ...]) -> None:
            _step(actions, seen, outcomes, self._agents, self._task.scales, *share)
            if self._others:
                _respond(self._rows, *share)

        own, *others = self._shares
        if others and not self._pool:
            self._pool = ThreadPoolExecutor(len(others))
        jobs = [self._pool.submit(run, share) for share in others if self._pool]
        try:
            run(own)
        except BaseException:
            wait(jobs)
            raise
        for job in jobs:
            job.result()
        return flattened(seen) if self._task.flat else {key: seen[key] for key in KEYS}, outcomes


@kernel(allocates=False)
def _step(
    actions: np.ndarray,
    observations: Any,
    outcomes: Any,
    agents: np.ndarray,
    scales: np.ndarray,
    first: int,
    beyond: int,
    *arrays: Any,
) -> None:
    """One tick of these worlds, without their built-in minds."""
    count = len(actions) // len(arrays[0])
    for row in range(first, beyond):
        world, own = _world_at(row, arrays), slice(row * count, (row + 1) * count)
        bodies, senses, events = world.bodies, world.senses, world.events
        prefetch(observations[own])
        coming = _world_at(min(row + 1, beyond - 1), arrays)
        prefetch(coming.things)
        prefetch(coming.bodies)
        prefetch(coming.senses)
        steer(bodies, senses, agents, actions[own])
        events[0].robot = 1
        advance(world)
        report(bodies, senses, events, agents, scales, observations[own], outcomes[own])


@kernel(allocates=False)
def _respond(minds: np.ndarray, first: int, beyond: int, *arrays: Any) -> None:
    for row in range(first, beyond):
        respond(_world_at(row, arrays), minds[row])


@kernel
def _world_at(row: int, arrays: tuple[Any, ...]) -> Arrays:
    return Arrays(arrays[0][row], arrays[1][row], arrays[2][row], arrays[3][row], *arrays[4:])
