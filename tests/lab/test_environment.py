import numpy as np
import pytest

from atron.base.errors import AtronError
from atron.runner.society import Society
from atron.scenario import load_scenario

zoo = pytest.importorskip("pettingzoo.test")

from atron.lab.environment import SILENT, parallel_env  # noqa: E402

SCHEDULE = [
    {"tick": 20, "change": "removal", "robot": "r1"},
    {"tick": 20, "change": "removal", "robot": "r2"},
    {"tick": 40, "change": "return", "robot": "r2"},
    {"tick": 50, "change": "birth", "robot": "ada"},
]
CASES = [{}, {"agents": ["r1", "r2"], "settings": {"schedule": SCHEDULE}}]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("arguments", CASES)
def test_it_passes_pettingzoos_own_tests(arguments):
    zoo.parallel_api_test(parallel_env(**arguments), num_cycles=200)
    zoo.parallel_seed_test(lambda: parallel_env(**arguments), num_cycles=200)


def play(env, seed):
    """The steps of one episode of random actions."""
    env.reset(seed=seed)
    for number, agent in enumerate(env.agents):
        env.action_space(agent).seed(number)
    while env.agents:
        yield env.step({agent: env.action_space(agent).sample() for agent in env.agents})


def test_observations_lie_in_their_space_and_rewards_are_food_less_pain():
    env = parallel_env(
        agents=["r1", "r2"], settings={"things.nuts.count": 80, "body.reach": 9}, max_cycles=300
    )
    steps = list(play(env, 1))
    assert len(steps) == 300
    assert steps[-1][3] == {"r1": True, "r2": True}
    for observations, rewards, *_ in steps:
        seen = observations["r1"]
        assert env.observation_space("r1").contains(seen)
        pain, food = seen["body"][:2] * seen["awake"]
        assert rewards["r1"] == pytest.approx(food - pain, abs=1e-3)
    assert any(rewards["r1"] for _, rewards, *_ in steps)


def test_the_reward_is_the_users_and_seeds_differ():
    env = parallel_env(reward=lambda agent, record: record["things"][0][1], max_cycles=1)
    first, again, other = (next(play(env, seed))[1]["r1"] for seed in (0, 0, 1))
    assert first == again != other


def test_an_action_moves_and_speaks_in_the_world_of_that_seed():
    env = parallel_env("two-robots")
    before, _ = env.reset(seed=5)
    assert env.record == Society(load_scenario("two-robots"), 5).step()
    still = {"move": np.zeros(2), "word": SILENT}
    after, *_ = env.step({"r1": {"move": np.array([1, 0]), "word": 0b00110}, "r2": still})
    used, east, south, *bits = after["r2"]["voices"][0]
    assert (used, east > 0.5, south, bits) == (1, True, 0, [0, 1, 1, 0, 0])
    assert (after["r2"]["position"] == before["r2"]["position"]).all()
    with pytest.raises(AtronError, match="finite move"):
        env.step({"r2": still | {"move": [np.nan, 0]}})
    with pytest.raises(AtronError, match="founders"):
        parallel_env(agents=["nobody"])
