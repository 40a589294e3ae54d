"""How often the right word leads once photographs are renamed, halved and recompressed.

    python benchmarks/atra_photos.py            # the photographs in scikit-image and scikit-learn
    python benchmarks/atra_photos.py FOLDER     # your own, twenty or more

Each draw takes 20 of the photographs and a random word for each, heard three times.
"""

import argparse
import io
import string
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from atron.atra import Atra, FakeAtra, picture_pattern
from atron.atra.pictures import as_it_looks

PHOTOGRAPHS = 20
SCIKIT_IMAGE = """astronaut brick camera cell chelsea clock_motion coffee coins grass gravel
hubble_deep_field ihc microaneurysms moon motorcycle_left page retina rocket text"""


def packaged():
    """Every photograph that the two packages ship, with one of the stereo pair."""
    one, other = Path(files("skimage.data")), Path(files("sklearn.datasets.images"))
    named = [next(one.glob(f"{name}.??g")) for name in SCIKIT_IMAGE.split()]
    return named + sorted(other.glob("*.jpg"))


def worn(path):
    image = as_it_looks(path)
    image.resize((image.width // 2, image.height // 2)).save(
        copy := io.BytesIO(), "JPEG", quality=60
    )
    return copy


def stand_in(picture):
    """The 6×6 picture with the same pattern, so that no draw has to decode a photograph."""
    return np.where(picture_pattern(picture).reshape(6, 6, 3) > 0, 255, 0).astype(np.uint8)


def measure(paths, draws, seed=0):
    """For each of Atra's rules and for the fake, the share of right leading words in each draw."""
    pairs = [(path.name, stand_in(path), stand_in(worn(path))) for path in paths]
    chance, shares = np.random.default_rng(seed), {"hebb": [], "projection": [], "fake": []}
    for _ in range(draws):
        chosen = [pairs[n] for n in chance.choice(len(pairs), PHOTOGRAPHS, replace=False)]
        words = ["".join(chance.choice(list(string.ascii_lowercase), 6)) for _ in chosen]
        for kind, results in shares.items():
            atra = FakeAtra() if kind == "fake" else Atra(kind)
            for (name, original, _), word in zip(chosen, words, strict=True):
                atra.hear(name if kind == "fake" else original, word, times=3)
            leaks = [
                atra.leak(f"new {name}" if kind == "fake" else copy) for name, _, copy in chosen
            ]
            leading = [next(iter(leak.scores), None) for leak in leaks]
            results.append(np.mean([a == b for a, b in zip(leading, words, strict=True)]))
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    options = parser.parse_args()
    paths = packaged()
    if options.folder:
        endings = Image.registered_extensions()
        paths = sorted(p for p in options.folder.iterdir() if p.suffix.lower() in endings)
    if len(paths) < PHOTOGRAPHS:
        parser.error(f"{PHOTOGRAPHS} photographs are needed, and there are {len(paths)}")
    print(f"{options.draws} draws from {len(paths)} photographs")
    for kind, shares in measure(paths, options.draws).items():
        low, high = np.percentile(shares, [5, 95])
        print(f"{kind:11}{np.mean(shares):7.1%}   nine draws in ten from {low:.0%} to {high:.0%}")


if __name__ == "__main__":
    main()
