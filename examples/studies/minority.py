"""What share of committed speakers overturns a settled word?"""

from itertools import product

import matplotlib.pyplot as plt
import polars as pl

import atron
from atron.robot.mind import Mind


class Committed(Mind):
    """It lives as any robot does, but calls nuts by `word`, whatever the others say."""

    def step(self, percept):
        act = super().step(percept)
        is_nuts = act.word is not None and act.word == self.word_for("BF")
        return act._replace(word=self.word) if is_nuts else act


def study(counts=(0, 1, 2, 3, 5, 8), seeds=range(100, 108), ticks=15_000):
    rows = []
    for rule, seed in product(["matrix", "contrast"], seeds):
        settled = atron.society(None, seed, {"robots": 20, "mind.speech": rule}).skip(ticks)
        old = settled.summary()["common_words"]
        new = max(range(32), key=lambda word: min((word ^ w).bit_count() for w in old.values()))
        for count in counts:
            society, names = settled.copy(), list(settled.minds)
            for name in names[:count]:
                society.admit(name, mind := Committed.from_saved(society.minds[name].save()))
                mind.word = new
            society.skip(ticks)
            words = pl.Series([society.minds[name].word_for("BF") for name in names[count:]])
            rows.append((rule, count / 20, (words == old["nuts"]).mean(), (words == new).mean()))
    runs = pl.DataFrame(rows, ["rule", "committed", "old word", "new word"], orient="row")
    runs = runs.with_columns(overturned=pl.col("new word") > 0.5)
    means = runs.group_by("rule", "committed", maintain_order=True).mean()

    axes = plt.figure(figsize=(6, 4), layout="constrained").add_subplot()
    for (rule,), own in means.group_by("rule", maintain_order=True):
        (line,) = axes.plot(own["committed"], own["new word"], "o-", label=f"{rule}: new word")
        axes.plot(own["committed"], own["old word"], ":", c=line.get_c(), label=f"{rule}: old word")
    axes.set(xlabel="share of committed speakers", ylabel="share of the others that say it")
    axes.legend()
    plt.savefig("minority.png")
    return means


if __name__ == "__main__":
    print(study())
