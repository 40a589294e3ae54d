"""A run's own log: making it ready to be continued, and measuring it as it grows."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from atron.base.errors import AtronError
from atron.monitor.log import NAME, Log, LogWriter, tails
from atron.monitor.log.ownership import holder_of, mark
from atron.monitor.measures.summary import Measures
from atron.runner.run_folder import RunFolder


def prepare_log(folder: RunFolder) -> None:
    """Afterwards it exists, belongs to this run, and ends with a whole line."""
    with LogWriter.lock(folder.path):
        tails.repair(folder.path)
    check_config(folder)
    mark(folder.path, folder.config.run)
    LogWriter(folder.path, folder.config.header).close()


def check_config(folder: RunFolder) -> None:
    """The log has a copy of what run.json says of the run."""
    path, config = folder.path / NAME, folder.config
    if not path.exists() or not path.stat().st_size:
        return
    ours = {"run": config.run, "header": config.header}
    holder = holder_of(folder.path) or ""
    theirs = {"run": holder if len(holder) == len(config.run) else config.run}
    if fault := _difference(ours, theirs | {"header": Log(folder.path).header}, ""):
        raise AtronError(
            f"{folder.path / 'run.json'} does not belong to the log beside it: {fault}. "
            "Undo that; `atron fork --set` goes on from a run with other settings."
        )


def _difference(ours: Any, theirs: Any, key: str) -> str | None:
    if ours == theirs:
        return None
    if isinstance(ours, dict) and isinstance(theirs, dict):
        parts = (_difference(ours.get(k), theirs.get(k), f"{key}.{k}") for k in ours | theirs)
        return next(filter(None, parts), f"{key[1:]} differs")
    return f"{key[1:]} is {ours!r:.60}, and was {theirs!r:.60}"


class LogReader:
    """Measures a run from its log, as that grows."""

    def __init__(self, folder: RunFolder, tick: int, progress: Callable[[int], None]) -> None:
        """The log ends at `tick` by now."""
        self.measures, self.absent = Measures(folder.config.header, folder.world), set[str]()
        self.last: dict[str, Any] = {}
        self._log, self._progress, self._old = Log(folder.path), progress, tick
        self._tails = tails.pending(folder.path)

    @property
    def present(self) -> set[str]:
        return {*self.last.get("robots", ())} - {*self.last.get("absent", ())}

    def read_on(self) -> bool:
        """Measure some of what the log has gained. Returns whether there was anything."""
        before = self.measures.tick
        for record in islice(self._log.records(before + 1, checked=before < self._old), 20_000):
            self.measures.add(record)
            self.absent.update(record.get("absent", ()))
            self.last = record
        self.reached(self.measures.tick)
        return self.measures.tick > before

    def reached(self, tick: int) -> None:
        self._progress(tick)
        for tail in [tail for tail in self._tails if tail.last <= tick]:
            self._tails.remove(tail)
            tails.settle(self._log.folder, tail)
