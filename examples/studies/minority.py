"""What share of committed speakers overturns a settled word?"""

import matplotlib.pyplot as plt
import polars as pl

import atron
from atron.robot.mind import Mind


class Committed(Mind):
    """It lives as any robot does, but calls a lion by `word`, whatever the others say."""

    def step(self, percept):
        act = super().step(percept)
        is_lion = act.word is not None and act.word == self.word_for("ACF")
        return act._replace(word=self.word) if is_lion else act


def study(counts=(0, 1, 2, 3, 5, 8), seeds=range(100, 110), ticks=15_000):
    rows = []
    for seed in seeds:
        settled = atron.society(seed=seed, settings={"robots": 20}).skip(ticks)
        used = settled.summary()["common_words"].values()
        new = max(range(32), key=lambda word: min((word ^ old).bit_count() for old in used))
        for count in counts:
            society, names = settled.copy(), list(settled.minds)
            for name in names[:count]:
                mind = Committed.from_saved(society.minds[name].save())
                mind.word = new
                society.admit(name, mind)
            minds = society.skip(ticks).minds
            won = [minds[name].word_for("ACF") == new for name in names[count:]]
            rows.append({"committed": count / 20, "converted": sum(won) / len(won)})
    runs = pl.DataFrame(rows).with_columns(overturned=pl.col("converted") > 0.5)
    means = runs.group_by("committed", maintain_order=True).mean()
    axes = plt.figure(figsize=(6, 4), layout="constrained").add_subplot()
    axes.plot(runs["committed"], runs["converted"], "o", alpha=0.2, color="C0")
    axes.plot(means["committed"], means["converted"], color="C0")
    axes.set(xlabel="share of committed speakers", ylabel="share of the others with their word")
    plt.savefig("minority.png")
    return means


if __name__ == "__main__":
    print(study())
