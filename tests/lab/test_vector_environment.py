import copy
import pickle

import numpy as np
import pytest

import atron
from atron.base.errors import AtronError

gymnasium = pytest.importorskip("gymnasium")

from atron.lab.environment import SILENT, parallel_env, vector_env  # noqa: E402

RICH = {"things.nuts.count": 40, "body.reach": 9}
CHANGES = [
    {"tick": 1, "change": "set", "values": {"villages.west.at": [20, 30]}},
    {"tick": 10, "change": "drop", "thing": "lion", "at": [40, 40]},
    {"tick": 20, "change": "weather", "weather": "thunder"},
    {"tick": 30, "change": "set", "values": {"body.reaction": 2, "body.sight": 30}},
]
CASES = {
    "all steered": lambda: {"settings": RICH | {"schedule": CHANGES}},
    "among minds": lambda: {"settings": RICH, "agents": ["r3", "r1"]},
    "saved": lambda: {"scenario": atron.society(settings=RICH).skip(300), "agents": ["r2", "ada"]},
}


@pytest.mark.parametrize("case", CASES)
def test_world_i_is_the_single_environment_with_that_seed_through_three_episodes(case):
    arguments = CASES[case]() | {"max_cycles": 50}
    many = vector_env(worlds=3, threads=2, **arguments)
    singles = [parallel_env(**arguments) for _ in range(3)]
    rows = np.arange(many.num_envs).reshape(3, -1)
    many.action_space.seed(0)
    result = many.reset(seed=7)[0], *np.zeros((3, many.num_envs))
    expected = [(single.reset(seed=7 + world)[0],) for world, single in enumerate(singles)]
    rewarded = 0
    for _ in range(130):
        assert many.observation_space.contains(result[0])
        for own, (observations, *rest) in zip(rows, expected, strict=True):
            for row, agent in zip(own, many.agents, strict=True):
                for key, value in observations[agent].items():
                    assert np.array_equal(result[0][key][row], value)
                figures = [part[agent] for part in rest[:3]] or [0, 0, 0]
                assert [part[row] for part in result[1:4]] == figures
        actions = many.action_space.sample()
        actions["word"][::2] = SILENT
        result = many.step(actions)
        rewarded += np.count_nonzero(result[1])
        each = [{key: value[row] for key, value in actions.items()} for row in rows.flat]
        expected = [
            single.step(dict(zip(many.agents, each[own[0] :], strict=False)))
            if single.agents
            else single.reset()[:1]
            for single, own in zip(singles, rows, strict=True)
        ]
    assert rewarded
    assert len(set(many.seeds)) == 3


def test_a_copy_and_a_pickle_go_on_alike_and_no_step_changes_an_earlier_array():
    env = vector_env(worlds=4, agents=["r1"], threads=2)
    first, _ = env.reset(seed=[5, 5, 6, 7])
    before, actions = copy.deepcopy(first), env.action_space.sample()
    envs = env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    ends = [[each.step(actions) for _ in range(100)][-1][0] for each in envs]
    np.testing.assert_equal(ends[1:], [ends[0]] * 2)
    np.testing.assert_equal(first, before)


def test_the_reward_gets_what_the_tick_brought_each_agent():
    outcomes = []
    env = vector_env(worlds=2, reward=lambda tick: outcomes.append(tick) or tick["hearers"])
    env.reset(seed=0)
    words = np.array([9] + [SILENT] * 15)
    rewards = env.step({"move": np.ones((16, 2)) * (1, 0), "word": words})[1]
    assert rewards.tolist() == [7] + [0] * 15
    assert outcomes[0]["word"].tolist() == words.tolist()
    assert outcomes[0][["x", "y"]][0].item() == pytest.approx((32.9, 40), abs=0.01)


def test_gymnasiums_vector_wrappers_work():
    from gymnasium.wrappers.vector import RecordEpisodeStatistics

    env = vector_env(worlds=2, max_cycles=5, render_mode="rgb_array")
    env = RecordEpisodeStatistics(env)
    env.reset(seed=0)
    infos = [env.step(env.action_space.sample())[4] for _ in range(11)]
    assert [step for step, info in enumerate(infos) if info] == [4, 10]
    assert infos[10]["episode"]["l"].tolist() == [5] * 16
    assert [frame.shape for frame in env.render()] == [(240, 360, 3)] * 2
    env.close()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"worlds": 0}, "worlds must be a whole number from 1 to 32,768"),
        ({"scenario": "newcomer", "max_cycles": 10**6}, "there is a birth at tick"),
        ({"settings": {"minds.r2": "odd_minds:Counter"}, "agents": ["r1"]}, "built-in minds only"),
    ],
)
def test_what_it_cannot_run_is_refused_at_once(arguments, cause):
    with pytest.raises(AtronError, match=cause):
        vector_env(**arguments)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"move": np.full((8, 2), np.nan)}, "finite move"),
        ({"word": np.full(8, 33)}, "word from 0 to 32"),
        ({"word": np.full(8, 1.5)}, "word from 0 to 32"),
        ({"move": np.zeros(2)}, r"shape \(8, 2\)"),
    ],
)
def test_a_bad_action_is_refused_and_runs_no_tick(change, cause):
    env = vector_env(worlds=1)
    env.reset(seed=0)
    with pytest.raises(AtronError, match=cause):
        env.step(env.action_space.sample() | change)
    assert env.tick == 1
