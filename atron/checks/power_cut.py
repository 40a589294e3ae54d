"""What a power cut may do to the files of a run whose processes are all dead."""

import os
from collections.abc import Iterator
from pathlib import Path
from random import Random

from atron.base.storage import numbered
from atron.monitor import log
from atron.runner.run_folder import RunFolder


def cut_files(folder: RunFolder, chance: Random) -> list[str]:
    """Spoil the ends of up to three of the files that were written last. Says what it did."""
    files = [path for path in _newest(folder, chance) if path.exists() and path.stat().st_size]
    done = []
    for path in chance.sample(files, min(len(files), chance.randint(1, 3))):
        size = path.stat().st_size
        rest = size - chance.randint(1, min(size, 2 ** chance.randint(2, 20)))
        os.truncate(path, rest)
        how = chance.choice(["cut", "cut", "zeroed", "deleted" if path.name != log.NAME else "cut"])
        if how == "zeroed":
            os.truncate(path, size)
        elif how == "deleted":
            path.unlink()
        done.append(f"{path.relative_to(folder.path)} {how} at {rest} of {size}")
    return done


def _newest(folder: RunFolder, chance: Random) -> Iterator[Path]:
    yield folder.path / log.NAME
    series = [(folder.world, suffix) for suffix in (".journal", ".checkpoint", ".society")]
    for name in chance.sample(sorted(folder.residents()), min(2, len(folder.residents()))):
        home = folder.home(name)
        series += [(home / "diary", ".diary"), (home / "kept", ".atron")]
        if any(home.glob("earlier/*.atron")):  # A snapshot is on the disk before it gets its name.
            yield home / "snapshot.atron"
    for place, suffix in series:
        yield from [*numbered(place, suffix).values()][-1:]
