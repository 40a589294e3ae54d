"""Train a policy in many worlds at once, by the cross-entropy method. Needs atron[pettingzoo].

    python train_policy.py [GENERATIONS]

An agent roams until it sees a thing. Then it walks toward the thing or away from it, by a weighted
sum of the thing's six attributes. Each world tries weights of its own, and the best are kept.
"""

import sys

import numpy as np

from atron.lab.environment import SILENT, vector_env

WORLDS, STEPS, ELITE = 64, 400, 12
env = vector_env(worlds=WORLDS, max_cycles=STEPS)
chance = np.random.default_rng(0)


def returns(weights, seed):
    """The mean food less pain of an agent in each world. `weights` has a row for each world."""
    own = np.repeat(weights, len(env.agents), axis=0)
    observations, total = env.reset(seed=seed)[0], np.zeros(env.num_envs)
    heading, silent = chance.uniform(0, 2 * np.pi, env.num_envs), np.full(env.num_envs, SILENT)
    for _ in range(STEPS):
        heading += chance.normal(0, 0.1, env.num_envs) + observations["body"][:, 4]  # if blocked
        roam = np.column_stack([np.cos(heading), np.sin(heading)])
        nearest = observations["things"][:, 0]  # 1 if there is one, its offset, its attributes
        liking = np.tanh(np.sum(own * nearest[:, 3:], axis=1, keepdims=True))
        move = (liking * nearest[:, 1:3] + (1 - abs(liking)) * roam).clip(-1, 1)
        observations, rewards, *_ = env.step({"move": move, "word": silent})
        total += rewards
    return total.reshape(WORLDS, -1).mean(axis=1)


mean, spread = np.zeros(6), np.ones(6)
for generation in range(int(sys.argv[1]) if sys.argv[1:] else 20):
    weights = chance.normal(mean, spread, (WORLDS, 6))
    scores = returns(weights, seed=[generation] * WORLDS)  # The same world for all is a fair race.
    elite = weights[np.argsort(scores)[-ELITE:]]
    mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.1
    print(f"generation {generation + 1}: {scores.mean():.2f}")

print("weights", dict(zip("ABCDEF", mean.round(1).tolist(), strict=True)))
for name, weights in ("untrained", np.zeros(6)), ("trained", mean):
    scores = returns(np.tile(weights, (WORLDS, 1)), seed=10**6)  # worlds that it has never seen
    print(f"{name}: {scores.mean():.2f} ± {scores.std(ddof=1) / WORLDS**0.5:.2f}")
