"""A sweep's folder. Each run is noted there as it ends, so an interruption costs only the rest."""

import contextlib
import json
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from atron.base.errors import AtronError
from atron.base.storage import Ledger, entries
from atron.lab.sweeps.runs import Figures

VERSION = 1
LEDGER = "finished.ledger"
PRODUCTS = ("results.csv", "results.parquet", "summary.csv", "plot.png")

Note = Callable[[str, Figures], None]


@contextlib.contextmanager
def occupied(folder: Path, planned: Collection[str]) -> Iterator[tuple[dict[str, Figures], Note]]:
    """The runs that have ended already, by their keys, and a function that notes one more.

    A plan may add runs to the folder's, but drop none: the tables are written anew from it.
    """
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / ".sweep.lock", timeout=1))
            finished, end = _read(folder)
        except Timeout:
            raise AtronError(f"another sweep is at work in {folder}.") from None
        except OSError as error:
            raise AtronError(f"cannot use {folder}: {error.strerror}.") from None
        if finished.keys() - planned:
            raise AtronError(
                f"{folder} holds runs that are no part of this sweep: they had other "
                "settings, seeds or ticks, or other code. Choose another folder."
            )
        ledger = stack.enter_context(contextlib.closing(Ledger(folder / LEDGER, end)))
        if not end:
            ledger.append(json.dumps({"sweep": VERSION}).encode())
        yield dict(finished), lambda key, row: ledger.append(json.dumps([key, row]).encode())


def _read(folder: Path) -> tuple[dict[str, Figures], int]:
    found = list(entries(folder / LEDGER))
    if not found:
        for name in PRODUCTS:
            if (folder / name).exists():
                raise AtronError(f"{folder / name} would be overwritten. Choose another folder.")
        return {}, 0
    head, *runs = (json.loads(entry) for entry, _ in found)
    if head["sweep"] > VERSION:
        raise AtronError(f"the sweep in {folder} is from a newer Atron.")
    return dict(runs), found[-1][1]
