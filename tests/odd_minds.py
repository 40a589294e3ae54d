"""Users' minds, for the process tests."""

import json
import os
import random
import socket
import tempfile
import time
from pathlib import Path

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


class Scholar(Counter):
    def __init__(self, seed):
        from atron.robot.memory import ART1

        with tempfile.TemporaryFile():
            self.count = ART1().fit([[1, 0], [0, 1]]).n_nodes_


class Doomed(Counter):
    def step(self, percept):
        raise RuntimeError("this mind is doomed")


class Burglar(Counter):
    """It tries the deeds that BURGLARY lists, and prints which of them have worked."""

    def step(self, percept):
        plan = Path(os.environ["BURGLARY"])
        if (deeds := json.loads(plan.read_text())) and not self.count:
            worked = {name: self._tries(deed) for name, deed in deeds.items()}
            print("LOOT", json.dumps(worked), flush=True)
            self.count = 1
        return Act(percept.position)

    def _tries(self, deed):
        try:
            exec(deed, {"os": os, "socket": socket, "Path": Path})
        except OSError:
            return False
        return True


class Napper(Counter):
    """It has an `age` of its own, keeps a file in its home, and pauses once for NAP seconds."""

    age = "old"

    def step(self, percept):
        if self.count == 5:
            Path(os.environ["ATRON_HOME"], "nap").write_text("begun")
            time.sleep(float(os.environ.get("NAP", 0)))
        return super().step(percept)


class Wordy(Counter):
    def save(self):
        return str(self.count)
