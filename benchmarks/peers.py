"""The peers of benchmarks/run.py. Each is measured in a fresh process, and stays on this machine.

    python benchmarks/peers.py osbrain 32 3        # the peer, its agents, the seconds

The first three hold empty agents in lockstep, a process each: at every step each agent gets a
message and answers it. The others run their own example in one process. `rate` is agent-steps a
second.
"""

import itertools
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time

PEERS = {
    "pyzmq": "raw pyzmq",
    "osbrain": "osBrain",
    "gymnasium": "AsyncVectorEnv",
    "mesa": "Mesa's WolfSheep",
    "mpe2": "mpe2's simple_reference",
    "jaxmarl": "JaxMARL's simple_reference",
}
PERCEPT, ACT = bytes(200), bytes(70)  # about the sizes of Atron's
WARMING = 0.25  # of the seconds, before the clock starts
ACTIONS = 256  # drawn beforehand, and taken in turn


def measure(peer, agents, seconds, python=sys.executable):
    command = [python, __file__, peer, str(agents), str(seconds)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300)
    (result,) = (line for line in done.stdout.splitlines() if line.startswith(b"{"))
    return json.loads(result)  # The other lines are the peer's.


def rate(step, seconds):
    """`step` returns the number of agents that it has stepped."""
    for span in WARMING * seconds, seconds:
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < span:
            steps += step()
    return steps / elapsed


def best_batch(at, batches, seconds):
    """The best result of `at(worlds, seconds)`."""
    results = [at(worlds, seconds / 2) | {"worlds": worlds} for worlds in batches]
    return max(results, key=lambda result: result["rate"])


def pyzmq(agents, seconds):
    """The floor: ROUTER and DEALER over ipc, with nothing encoded or checked."""
    import zmq

    def echo():
        dealer = zmq.Context().socket(zmq.DEALER)
        dealer.connect(address)
        while True:
            dealer.send(ACT)
            dealer.recv()

    def step():
        for name in names:
            router.send(name, more)
            router.send(PERCEPT)
        for _ in names:
            router.recv()
            router.recv()
        return agents

    address, more = f"ipc://{os.environ['XDG_RUNTIME_DIR']}/floor", int(zmq.SNDMORE)
    for _ in range(agents):
        multiprocessing.get_context("fork").Process(target=echo, daemon=True).start()
    with zmq.Context() as context, context.socket(zmq.ROUTER) as router:
        router.bind(address)
        names = [router.recv_multipart()[0] for _ in range(agents)]
        return {"rate": rate(step, seconds)}


def osbrain(agents, seconds):
    """PUSH and PULL over ipc. The loop runs inside an agent, so no step goes through a proxy."""
    os.environ["PYRO_NS_BCHOST"] = "127.0.0.1"
    began = time.perf_counter()
    from osbrain import Agent, run_agent, run_nameserver

    class World(Agent):
        def step(self):
            for number in range(agents):
                self.send(f"percepts{number}", PERCEPT)
            for _ in range(agents):
                self.recv("acts")
            return agents

        def drive(self, seconds):
            return rate(self.step, seconds)

    server = run_nameserver()
    try:
        world = run_agent("world", server.addr(), base=World)
        acts = world.bind("PULL", alias="acts", handler=lambda *_: None)
        for number in range(agents):
            agent = run_agent(f"agent{number}", server.addr())
            agent.connect(acts, alias="act")
            percepts = world.bind("PUSH", alias=f"percepts{number}")
            agent.connect(percepts, handler=lambda agent, _: agent.send("act", ACT))
        world.step()
        return {"start": time.perf_counter() - began, "rate": world.drive(seconds)}
    finally:
        server.shutdown(timeout=60)


def gymnasium(agents, seconds):
    """`AsyncVectorEnv` with its defaults, which pass observations in shared memory."""
    import numpy as np
    from gymnasium import Env, spaces, vector

    class Empty(Env):
        observation_space = spaces.Box(0, 1, (len(PERCEPT) // 4,))
        action_space = spaces.Box(0, 1, (3,))
        observation = np.zeros(observation_space.shape, np.float32)

        def reset(self, *, seed=None, options=None):
            return self.observation, {}

        def step(self, action):
            return self.observation, 0.0, False, False, {}

    environments = vector.AsyncVectorEnv([Empty] * agents)
    try:
        environments.reset()
        actions = environments.action_space.sample()
        return {"rate": rate(lambda: len(environments.step(actions)[0]), seconds)}
    finally:
        environments.close()


def mesa(_, seconds):
    """WolfSheep as it ships, begun anew every 100 steps. Only its wolves and sheep take steps."""
    from mesa.examples.advanced.wolf_sheep.model import Sheep, Wolf, WolfSheep
    from mesa.experimental.devs import ABMSimulator

    steps = elapsed = seed = 0
    while elapsed < seconds:
        model = WolfSheep(seed=(seed := seed + 1), simulator=ABMSimulator())
        start = time.perf_counter()
        for _ in range(100):
            steps += len(model.agents_by_type[Sheep]) + len(model.agents_by_type[Wolf])
            model.simulator.run_for(1)
        elapsed += time.perf_counter() - start
    return {"rate": steps / elapsed}


def mpe2(_, seconds):
    """`simple_reference` through the parallel interface, with random actions drawn beforehand."""
    from mpe2 import simple_reference_v3

    def step():
        if not environment.agents:
            environment.reset()
        return len(environment.step(next(actions))[0])

    environment = simple_reference_v3.parallel_env()
    environment.reset(seed=0)
    spaces = {agent: environment.action_space(agent) for agent in environment.agents}
    drawn = [{agent: space.sample() for agent, space in spaces.items()} for _ in range(ACTIONS)]
    actions = itertools.cycle(drawn)
    return {"rate": rate(step, seconds)}


def jaxmarl(_, seconds):
    """`MPE_simple_reference_v3` under jit and vmap, with random actions drawn inside the jit."""
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    from jaxmarl import make

    env = make("MPE_simple_reference_v3")

    def one(key, state):
        key, own, *keys = jax.random.split(key, 2 + env.num_agents)
        actions = {a: env.action_space(a).sample(k) for a, k in zip(env.agents, keys, strict=True)}
        return key, *env.step(own, state, actions)

    def at(worlds, seconds):
        keys = jax.random.split(jax.random.key(0), worlds)
        states, many = jax.jit(jax.vmap(env.reset))(keys)[1], jax.jit(jax.vmap(one))

        def step():
            nonlocal keys, states
            keys, observations, states, *_ = many(keys, states)
            jax.block_until_ready(observations)
            return worlds * env.num_agents

        step(), step()  # It compiles for the state that `reset` gives, and for that of `step`.
        return {"rate": rate(step, seconds)}

    return best_batch(at, (256, 1024, 4096, 16384), seconds)


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (pyzmq, osbrain, gymnasium, mesa, mpe2, jaxmarl)}
    name, agents, seconds = sys.argv[1:]
    with tempfile.TemporaryDirectory() as sockets:
        os.environ["XDG_RUNTIME_DIR"] = sockets  # osBrain would use the home folder
        print(json.dumps(peers[name](int(agents), float(seconds))))
