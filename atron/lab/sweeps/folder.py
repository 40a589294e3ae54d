"""A sweep's folder. Each run is noted there as it ends, so an interruption costs only the rest."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from atron.base.errors import AtronError
from atron.base.migration import Versions
from atron.base.provenance import provenance
from atron.base.storage import Ledger, entries
from atron.lab.sweeps.input_files import Digests, digest_of
from atron.lab.sweeps.plan import PlannedRun
from atron.lab.sweeps.runs import Outcome, release

LEDGER = "finished.ledger"
PRODUCTS = ("results.csv", "results.parquet", "summary.csv", "effects.csv", "plot.png")


def _1_to_2(runs: list[Any]) -> list[Any]:
    """A run had one row. Only one release wrote this format, and it kept no digests apart."""
    made_by = "0.1.0", "unknown", "unknown"
    return [[key, {"rows": [row], "made_by": made_by}] for key, row in runs]


VERSIONS = Versions("sweep", [_1_to_2])


class Finished:
    """The runs that have ended, by their keys. It takes none that had other inputs than the rest.

    With `remote`, an input need not exist on this machine; if it does, it must be the same.
    """

    def __init__(self, remote: bool) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.store: Callable[[str, Outcome], None] = lambda key, outcome: None
        self._remote = remote
        self._inputs: Digests = {}

    def add(self, key: str, outcome: Outcome) -> AtronError | None:
        """Returns the reason, if the run is refused."""
        if path := self.changed_input(outcome):
            where = "differs between machines, or has" if self._remote else "has"
            return AtronError(f"{path}, which your code reads, {where} changed during the sweep")
        self.store(key, outcome)
        self.outcomes[key] = outcome
        return None

    def changed_input(self, outcome: Outcome) -> str | None:
        for path, digest in outcome.inputs.items():
            if path not in self._inputs:
                here = digest_of(path)
                self._inputs[path] = digest if self._remote and here is None else here
            if self._inputs[path] != digest:
                return path
        return None


@contextlib.contextmanager
def occupied(
    folder: Path | None, planned: Mapping[str, PlannedRun], remote: bool = False
) -> Iterator[Finished]:
    """A plan may add runs to the folder's, but drop none: the tables are written anew from it."""
    finished = Finished(remote)
    if folder is None:
        yield finished
        return
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / ".sweep.lock", timeout=1))
            finished.outcomes, end = read_ledger(folder)
        except Timeout:
            raise AtronError(f"another sweep is at work in {folder}.") from None
        except OSError as error:
            raise AtronError(f"cannot use {folder}: {error.strerror}.") from None
        made_by = provenance()
        for key, outcome in finished.outcomes.items():
            if outcome.made_by[:2] != made_by[:2]:
                why = f"{release(outcome.made_by)} made them, and this is {release(made_by)}"
            elif key not in planned:
                why = "they had other settings, worlds, seeds, ticks or measures"
            elif name := _changed_code(outcome, planned[key]):
                why = f"they ran other code, since {name} or something that it uses has changed"
            elif path := finished.changed_input(outcome):
                why = f"they read {path}, which has changed"
            else:
                continue
            raise AtronError(
                f"{folder} holds runs that are no part of this sweep: {why}. Choose another folder."
            )
        ledger = stack.enter_context(contextlib.closing(Ledger(folder / LEDGER, end)))
        if not end:
            ledger.append(json.dumps({"sweep": VERSIONS.current}).encode())
        finished.store = lambda key, outcome: ledger.append(
            json.dumps([key, outcome.model_dump()]).encode()
        )
        yield finished


def read_ledger(folder: Path) -> tuple[dict[str, Outcome], int]:
    """The finished runs, and the bytes of the file that hold them."""
    path = folder / LEDGER
    if not (found := list(entries(path))):
        for name in PRODUCTS:
            if (folder / name).exists():
                raise AtronError(f"{folder / name} would be overwritten. Choose another folder.")
        return {}, 0
    try:
        head, *runs = (json.loads(entry) for entry, _ in found)
        runs = VERSIONS.upgrade(runs, head["sweep"], path)
        outcomes = {key: Outcome.model_validate(outcome) for key, outcome in runs}
    except (ValueError, TypeError, KeyError):
        raise AtronError(f"{path} is damaged, or is no ledger of a sweep.") from None
    return outcomes, found[-1][1] if outcomes else 0


def _changed_code(outcome: Outcome, run: PlannedRun) -> str | None:
    now = run.condition.code.digests
    return next((name for name in now if now[name] != outcome.code.get(name)), None)
