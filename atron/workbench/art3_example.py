"""The four simulations of search in Carpenter and Grossberg's paper on ART-3 (1990)."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from atron.robot.memory import ART3
from atron.robot.memory.art3 import Simulation
from atron.robot.memory.transmitters import STEP
from atron.robot.memory.vectors import Floats

CELLS = 15
INPUTS = np.zeros((2, CELLS))
INPUTS[0, :5] = 1.76, 1.62, 1.48, 1.34, 1.20
INPUTS[1, :2] = 2.36

# Nodes 1 to 4 are excited more by input 1 than node 5 is, but only node 5 has its shape.
WEIGHTS = np.zeros((5, CELLS))
WEIGHTS[0, 0:2] = 1
WEIGHTS[1, 2:4] = 0.9
WEIGHTS[2, 4:6] = 0.8
WEIGHTS[3, 0] = 1
WEIGHTS[4] = INPUTS[0] / 10


class Case(NamedTuple):
    title: str
    second_input: Floats  # At each step, the share of input 2 in the input.
    vigilances: Floats

    @property
    def inputs(self) -> Floats:
        mixed: Floats = INPUTS[0] + self.second_input[:, None] * (INPUTS[1] - INPUTS[0])
        return mixed

    def run(self) -> Simulation:
        network = ART3.from_weights(WEIGHTS, noise=0.3 * CELLS**0.5)  # θ = 0.3
        return network.simulate(self.inputs, self.vigilances)


def cases() -> list[Case]:
    short, long = STEP * np.arange(200), STEP * np.arange(360)
    switch, slide = np.where(short < 0.8, 0.0, 1.0), np.interp(long, [0.8, 1.7], [0, 1])
    raised = np.where(long < 0.1, 0.9, 0.98)
    return [
        Case("Vigilance 0.98; input 2 from 0.8", switch, np.full(200, 0.98)),
        Case("Vigilance 0.94; input 2 from 0.8", switch, np.full(200, 0.94)),
        Case("Vigilance 0.9, raised to 0.98 at 0.1", 0 * short, raised[:200]),
        Case("The same; input 1 slides to input 2 from 0.8 to 1.7", slide, raised),
    ]


class Turn(NamedTuple):
    """A stretch of time for which one node wins. Nodes count from 1, as in the paper."""

    node: int
    start: float
    end: float


def turns(simulation: Simulation) -> list[Turn]:
    found, step = [], 0
    for winner, stretch in groupby(simulation.winners.tolist()):
        start, step = step, step + len(list(stretch))
        if winner >= 0:
            found.append(Turn(winner + 1, round(start * STEP, 3), round(step * STEP, 3)))
    return found
