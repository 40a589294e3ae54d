import copy
import pickle

import numpy as np
import pytest

import atron
from atron.base.errors import AtronError
from atron.runner.society import Society
from atron.scenario import load_scenario

zoo = pytest.importorskip("pettingzoo.test")

from atron.lab.environment import SILENT, food_less_pain, observe, parallel_env, to_act  # noqa: E402

SCHEDULE = [
    {"tick": 20, "change": "removal", "robot": "r1"},
    {"tick": 20, "change": "removal", "robot": "r2"},
    {"tick": 40, "change": "return", "robot": "r2"},
    {"tick": 50, "change": "birth", "robot": "ada"},
]
CASES = [{}, {"agents": ["r1", "r2"], "settings": {"schedule": SCHEDULE}}, {"flat": True}]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("arguments", CASES)
def test_it_passes_pettingzoos_own_tests(arguments):
    zoo.parallel_api_test(parallel_env(**arguments), num_cycles=100)
    zoo.parallel_seed_test(lambda: parallel_env(**arguments), num_cycles=100)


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


def test_the_default_reward_is_the_same_from_the_record():
    arguments = {"settings": {"things.nuts.count": 80, "body.reach": 9}, "max_cycles": 100}
    slow = parallel_env(reward=lambda *given: food_less_pain(*given), **arguments)
    rewards = [step[1] for step in play(parallel_env(**arguments), 1)]
    assert rewards == [step[1] for step in play(slow, 1)]
    assert any(any(step.values()) for step in rewards)


@pytest.mark.parametrize("arguments", CASES)
def test_a_copy_or_pickle_in_an_episode_goes_on_alike(arguments):
    import cloudpickle

    env = parallel_env(**arguments)
    steps = play(env, 3)
    for _ in range(25):
        next(steps)
    twins = copy.deepcopy(env), *(pickle.loads(m.dumps(env)) for m in (pickle, cloudpickle))
    assert all(twin.record == env.record for twin in twins)
    for _ in range(40):
        actions = {agent: env.action_space(agent).sample() for agent in env.agents}
        np.testing.assert_equal([twin.step(actions) for twin in twins], [env.step(actions)] * 3)
    np.testing.assert_equal([twin.reset() for twin in twins], [env.reset()] * 3)


@pytest.mark.parametrize("flat", [False, True])
def test_changing_an_observation_changes_no_other(flat):
    env = parallel_env(flat=flat)
    observations = [env.reset(seed=0)[0]["r1"], env.step({})[0]["r1"]]
    expected = copy.deepcopy(observations[1])
    for observation in observations:
        (observation if flat else observation["position"])[:] = -1
    np.testing.assert_equal(env.step({})[0]["r1"], expected)


def test_flat_observations_keep_and_nearly_reach_their_bounds_in_a_changing_world():
    wider = [{"tick": 100, "change": "set", "values": {"body.sight": 20}}]
    settings = {"schedule": wider, "body.reaction": 2, "body.hearing": 5, "things.nuts.count": 99}
    env = parallel_env(flat=True, settings=settings, max_cycles=400)
    space = env.observation_space("r1")
    seen = np.array([row for step in play(env, 0) for row in step[0].values()])
    assert all(map(space.contains, seen))
    assert set(space.high) == {1}
    assert (1 / env.scales).tolist() == [120, 80, 2, 7, 20, 7]
    assert abs(seen[:, 20:163:9]).max() > 0.9
    assert abs(seen[:, 308::8]).max() > 5 / 7


@pytest.mark.parametrize(
    "wrapper",
    [
        "flatten_v0",
        "frame_stack_v1",
        "agent_indicator_v0",
        "pad_observations_v0",
        "pad_action_space_v0",
        "black_death_v3",
        "frame_skip_v0",
        "normalize_obs_v0",
    ],
)
def test_supersuits_wrappers_work_on_the_flat_form(wrapper):
    wrap = getattr(pytest.importorskip("supersuit"), wrapper)
    env = parallel_env(flat=True, max_cycles=60, **CASES[1])
    env = wrap(env, 3) if wrapper == "frame_skip_v0" else wrap(env)
    steps = list(play(env, 0))
    assert len(steps) == {"frame_skip_v0": 20, "black_death_v3": 61}.get(wrapper, 60)
    for observations, *_ in steps:
        assert all(env.observation_space(a).contains(seen) for a, seen in observations.items())


def test_state_and_picture_show_the_whole_world():
    env = parallel_env(render_mode="rgb_array", max_cycles=60, **CASES[1])
    assert all(env.state_space.contains(env.state()) for _ in play(env, 0))
    rows = env.state()[2:].reshape(-1, 5)
    places = [*env.record["robots"].values(), *(thing[1:] for thing in env.record["things"])]
    assert rows[rows[:, 0] == 1, 1:3] == pytest.approx(np.array(places), abs=0.01)
    assert env.render().shape == (480, 720, 3)


def test_agents_can_start_among_the_speakers_of_a_saved_society():
    grown = atron.society(seed=1).skip(3000)
    before = grown.save()
    env = parallel_env(grown, agents=["r1", "ada"], max_cycles=200)
    assert [seen["awake"] for seen in env.reset(seed=0)[0].values()] == [1, 1]
    assert env.society.minds["r2"].words() == grown.minds["r2"].words()
    ends = [(len(list(play(env, seed))), env.record) for seed in (0, 0, 1)]
    assert ends[0] == ends[1] != ends[2]
    assert (ends[0][0], env.society.tick) == (200, 3201)
    assert grown.save() == before


@pytest.mark.parametrize("flat", [False, True])
def test_a_policy_can_live_on_as_a_mind(flat):
    env = parallel_env("two-robots", flat=flat)
    seen = env.reset(seed=5)[0]["r1"]
    percept = env.society.world.senses["r1"].read()
    np.testing.assert_equal(observe(percept, env.scales), seen)
    action = np.array([0.5, 0, 1, -1, 1, 1, -1, -1]) if flat else {"move": (0.5, 0), "word": 6}
    x, y = percept.position
    assert to_act(action, percept) == ((x + 5, y), 6)
