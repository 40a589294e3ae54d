"""Users' minds, for the process tests."""

import random
import time

from atron.protocol.senses import Act
from atron.robot.mind import Mind


class Dawdler(Mind):
    """The built-in mind, slowed at random."""

    def step(self, percept):
        time.sleep(random.choice([0, 0, 0, 0.001, 0.01]))
        return super().step(percept)


class Counter:
    """It says how many percepts it has had, so the log shows if it ever forgets one."""

    def __init__(self, seed):
        self.count = 0

    def step(self, percept):
        self.count += 1
        return Act((30.0 + self.count % 20, 40.0), self.count % 32)

    def save(self):
        return str(self.count).encode()

    def load(self, saved):
        self.count = int(saved)


class Doomed(Counter):
    def step(self, percept):
        raise RuntimeError("this mind is doomed")
