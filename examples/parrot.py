"""A mind of your own. It learns what pays to touch, and repeats the word last heard beside a thing.

From this folder:

    atron run --ticks 2000 --set minds.r1=parrot:Parrot
"""

import json
import random

from atron.protocol.senses import WORDS, Act, Percept


class Parrot:
    def __init__(self, seed: int):
        self.chance = random.Random(seed)  # With no other source of chance, runs repeat.
        self.worth: dict[int, float] = {}  # by appearance
        self.words: dict[int, int] = {}

    def step(self, percept: Percept) -> Act:
        x, y = percept.position
        stroll = x + self.chance.uniform(-10, 10), y + self.chance.uniform(-10, 10)
        if not percept.things:
            return Act(stroll)

        looks, its_x, its_y = percept.things[0]
        if percept.pain or percept.food:
            self.worth[looks] = percept.food - percept.pain
        if percept.voices:
            self.words[looks] = percept.voices[0][0]
        word = self.words.setdefault(looks, self.chance.randrange(WORDS))

        if percept.blocked:
            goal = stroll
        elif self.worth.get(looks, 0) >= 0:
            goal = its_x, its_y
        else:
            goal = 2 * x - its_x, 2 * y - its_y
        return Act(goal, word if self.chance.random() < 0.2 else None)

    def save(self) -> bytes:
        state = self.chance.getstate()[1], list(self.worth.items()), list(self.words.items())
        return json.dumps(state).encode()

    def load(self, saved: bytes) -> None:
        chance, worth, words = json.loads(saved)
        self.chance.setstate((random.Random.VERSION, tuple(chance), None))
        self.worth, self.words = dict(worth), dict(words)
