"""Hopfield recall beside hopfieldnetwork."""

from functools import partial

import numpy as np

from atron.robot.memory import Hopfield

from .race import Race


def hopfield(mode, target, size=1024, stored=50, count=1000, noise=0.1):
    from hopfieldnetwork import HopfieldNetwork

    chance = np.random.default_rng(0)
    patterns = chance.choice(np.int8([-1, 1]), (stored, size))
    wanted = patterns[np.arange(count) % stored]
    cues = np.where(chance.random(wanted.shape) < noise, -wanted, wanted)
    memory, peer = Hopfield(size).store(patterns), HopfieldNetwork(size)
    for pattern in patterns:
        peer.train_pattern(pattern)

    def settle(cue):
        # Floats spare it a conversion for every cell; with 0 iterations it only runs to rest.
        peer.set_initial_neurons_state(cue.astype(float))
        peer.update_neurons(0, mode.removesuffix("hronous"), run_max=True)
        return peer.S

    def right(answers):
        return f"{(answers == wanted).all(axis=1).mean():.1%}"

    return Race(
        f"Hopfield recall, {mode}, {size} cells, {count:,} cues",
        "hopfieldnetwork",
        target,
        lambda: memory.recall(cues, mode),
        lambda: np.array([settle(cue) for cue in cues]),
        lambda ours, theirs: f"recalled exactly {right(ours)} / {right(theirs)}",
    )


RACES = {
    "hopfield-synchronous": partial(hopfield, "synchronous", 5),
    "hopfield-asynchronous": partial(hopfield, "asynchronous", 100),
}
