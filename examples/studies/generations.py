"""Does a bottleneck change a language's structure? The shorter a life, the less is passed on."""

import shutil
import tempfile

import polars as pl

import atron

LOOKS = ["AD", "BCD", "ACF", "BF", "CE", "BCE", "ABEF", "D", "ACDE", "BDEF"]
THINGS = {
    f"kind{n}": {"attributes": looks, "count": 2, "food" if n % 2 else "harm": 0.7}
    for n, looks in enumerate(LOOKS)
}


def study(lifetimes=(0, 32_000, 16_000, 8_000, 4_000), seeds=range(100, 112), ticks=64_000):
    """A lifetime of 0 is the control, in which the founders live on."""
    shown = ["structure", "agreement", "lexicon_score"]
    with tempfile.TemporaryDirectory() as out:
        atron.sweep(
            vary={"generations.lifetime": lifetimes, "mind.speech": ["matrix", "contrast"]},
            settings={"things": THINGS, "generations.until": ticks},
            seeds=seeds,
            ticks=ticks,
            out=out,
            plot=shown,
        )
        shutil.copy(f"{out}/plot.png", "generations.png")
        summary = pl.read_csv(f"{out}/summary.csv")
    return summary.select(
        "generations.lifetime", "mind.speech", "^structure(_low|_high)?$", *shown[1:]
    )


if __name__ == "__main__":
    print(study())
