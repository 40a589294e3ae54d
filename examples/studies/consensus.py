"""How does the time to consensus grow with the population, at constant density?"""

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

import atron


def study(tiles=(1, 2, 3, 4), seeds=range(100, 110), ticks=40_000):
    arms = {str(4 * n * n): {"tiles": n, "robots": 4 * n * n} for n in tiles}
    rows = atron.sweep(arms=arms, seeds=seeds, ticks=ticks, every=250)
    rows = rows.with_columns(robots=pl.col("arm").cast(int)).sort("tick")
    first = rows.filter(pl.col("agreement") >= 0.9).unique(["robots", "seed"], keep="first")
    reached = first.group_by("robots").agg(pl.len().alias("reach 0.9"), pl.median("tick", "said"))
    last = (
        rows.filter(tick=ticks).group_by("robots").agg(pl.len().alias("runs"), pl.mean("agreement"))
    )

    _, (curves, growth) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for (robots,), own in rows.sort("robots").group_by("robots", maintain_order=True):
        means = own.group_by("tick").agg(pl.mean("agreement")).sort("tick")
        curves.semilogx(means["tick"], means["agreement"], label=f"{robots} robots")
    curves.set(xlabel="tick", ylabel="mean agreement")
    curves.legend()
    growth.loglog(first["robots"], first["said"], "o", alpha=0.5)
    growth.set(xlabel="robots", ylabel="words said until agreement first reaches 0.9")
    if len(reached) > 1:
        power = np.polyfit(np.log(first["robots"]), np.log(first["said"]), 1)[0]
        growth.set_title(f"Among the runs that reach it, words grow as N^{power:.2f}")
    plt.savefig("consensus.png")
    return last.join(reached, on="robots", how="left").sort("robots")


if __name__ == "__main__":
    print(study())
