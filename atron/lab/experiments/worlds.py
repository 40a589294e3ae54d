"""The worlds and controls that several experiments use, as settings."""

import math
import random
from typing import Any

from atron.core_world.scenario import WorldScenario
from atron.lab.experiments.case import Changes
from atron.protocol.senses import ATTRIBUTES, LONGEST_SLEEP, Act, Percept

ALL_LOOKS = [
    "".join(letter for bit, letter in enumerate(ATTRIBUTES) if number >> bit & 1)
    for number in range(1, 2 ** len(ATTRIBUTES))
]
CONTRAST: Changes = {"mind.speech": "contrast"}
# Without W the default voice is too weak to move a robot, so the control gets a stronger one.
# W also gives a new entry its first stance, so it must learn nothing.
WITHOUT_W: Changes = {"mind.attractor": False, "mind.voice_pull": 1} | {
    f"mind.{rate}_rate": 0 for rate in ("calm", "frightened", "social")
}
RANDOM_WALKERS: Changes = {"minds": {"*": f"{__name__}:RandomWalker"}}


def looks_of(world: WorldScenario) -> dict[str, str]:
    """Of each kind that the world holds any of."""
    return {name: kind.attributes for name, kind in world.things.items() if kind.count}


def unseen_looks(world: WorldScenario) -> list[str]:
    seen = {world.body.attributes, *looks_of(world).values()}
    return [looks for looks in ALL_LOOKS if looks not in seen]


def random_looks(seed: int, count: int) -> list[str]:
    """All different, and none of them a robot's."""
    robots = WorldScenario().body.attributes
    return random.Random(seed).sample([looks for looks in ALL_LOOKS if looks != robots], count)


def random_kinds(seed: int, count: int) -> dict[str, Any]:
    """Settings for `count` kinds, food and harm in turn, two or more of each."""
    kinds = {
        f"kind{number}": {
            "attributes": looks,
            "count": max(2, round(13 / count)),
            "harm" if number % 2 else "food": 0.7,
        }
        for number, looks in enumerate(random_looks(seed, count))
    }
    return {"things": kinds}


class RandomWalker:
    """It drifts at random, turns about when stopped, and says nothing."""

    def __init__(self, seed: int) -> None:
        self._seed, self._heading = seed, 0.0

    def step(self, percept: Percept) -> Act:
        turn = random.Random(self._seed + percept.tick).uniform(-math.pi, math.pi)
        self._heading += turn if percept.blocked else turn / 4
        x, y = percept.position
        stride = LONGEST_SLEEP + 1
        return Act((x + stride * math.cos(self._heading), y + stride * math.sin(self._heading)))

    def save(self) -> bytes:
        return self._heading.hex().encode()

    def load(self, saved: bytes) -> None:
        self._heading = float.fromhex(saved.decode())
