"""What a speech rule of your own costs: `hebb`, against copies of it as a user would write them.

python benchmarks/own_rule.py
"""

import time
from typing import Any

import atron
from atron.robot.mind.rules import CELLS, OWN_CORE, WORD_BITS, SpeechRule, compiled

ROUNDS, TICKS = 15, 20_000


def say(mind: Any, settings: Any, entry: int) -> int:
    word = 0
    for bit in range(WORD_BITS):
        level = 0.0
        for cell in range(CELLS):
            level += mind.voice[bit, cell] * mind.cores[entry, cell]
        word |= int(level > 0) << bit
    return word


def hear(mind: Any, settings: Any, word: int) -> int:
    for cell in range(CELLS):
        level = 0.0
        for bit in range(WORD_BITS):
            level += mind.voice[bit, cell] * (1 if word >> bit & 1 else -1)
        mind.heard[cell] = 1 if level > 0 else -1
    return OWN_CORE


def learn(mind: Any, settings: Any, entry: int, word: int, likely: float) -> None:
    for bit in range(WORD_BITS):
        rate = settings.word_rate * likely * (1 if word >> bit & 1 else -1)
        for cell in range(CELLS):
            mind.voice[bit, cell] *= 1 - settings.word_forgetting * likely
            mind.voice[bit, cell] += rate * mind.cores[entry, cell]


plain = SpeechRule(say=say, hear=hear, learn=learn)
fast = SpeechRule(say=compiled(say), hear=compiled(hear), learn=compiled(learn))


def seconds(rule: str) -> tuple[float, bytes]:
    """The processor time of a run, and what it has made of the first robot's M."""
    society: Any = atron.society(settings={"mind.speech": rule}).skip(100)
    start = time.process_time()
    society.skip(TICKS)
    return time.process_time() - start, society.minds["r1"].state["voice"].tobytes()


if __name__ == "__main__":
    rules = {"stock": "hebb", "compiled": "__main__:fast"}
    runs = [(name, *seconds(rule)) for _ in range(ROUNDS) for name, rule in rules.items()]
    runs.append(("plain", *seconds("__main__:plain")))
    if len({voice for _, _, voice in runs}) > 1:
        raise SystemExit("The copies do not give the stock rule's run.")
    best = {name: min(run[1] for run in runs if run[0] == name) for name, *_ in runs}
    print("| rule | ticks a second | time, against stock |\n| --- | --- | --- |")
    for name, taken in best.items():
        print(f"| {name} | {TICKS / taken:,.0f} | {taken / best['stock']:.2f} |")
