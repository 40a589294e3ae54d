"""Two PettingZoo agents among built-in minds, with a reward of your own. Needs atron[pettingzoo].

python learning_agents.py
"""

from collections import Counter

from atron.lab.environment import parallel_env


def audience(agent, record):
    """One point for each robot that heard the agent in this tick."""
    said = (event for event in record["events"] if event["event"] == "said")
    return sum(len(event["heard"]) for event in said if event["robot"] == agent)


env = parallel_env(agents=["r1", "r2"], reward=audience, max_cycles=1000)
observations, _ = env.reset(seed=0)
for number, agent in enumerate(env.agents):
    env.action_space(agent).seed(number)

returns = Counter()
while env.agents:
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}  # your policy
    observations, rewards, terminations, truncations, _ = env.step(actions)
    returns.update(rewards)

print("returns", dict(returns))
print("agreement", round(env.measures.summary()["agreement"], 2))
