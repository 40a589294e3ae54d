"""A run's public log, DIR/world.jsonl: a header, then a record for every tick (docs/log.md).

with LogWriter(folder, header(seed, scenario)) as writer:
    writer.append(encode(record))
for record in Log(folder).ticks(start=1000): ...
"""

import contextlib
import itertools
import os
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, Self

import orjson

from atron.base.errors import AtronError
from atron.base.settings import assign
from atron.base.storage import lock, write_whole
from atron.monitor.log import segments
from atron.monitor.log.lines import (
    VERSIONS,
    Record,
    decode,
    decode_header,
    end_of,
    in_order,
    lines_from,
    span,
)
from atron.monitor.log.schema import check

NAME = "world.jsonl"
SEGMENT_BYTES = 2**30
BUFFER_BYTES = 2**18


def header(seed: int, scenario: Mapping[str, Any]) -> Record:
    return {"kind": "header", "format": VERSIONS.current, "seed": seed, "scenario": dict(scenario)}


def scenario_at(header: Mapping[str, Any], tick: float) -> Record:
    """The header's scenario, with the `mind` settings that forks before `tick` have given it."""
    scenario: Record = header["scenario"]
    for fork in header.get("forks", ()):
        if fork["tick"] < tick:
            values = fork["settings"].items()
            scenario = assign(scenario, {k: v for k, v in values if k.partition(".")[0] == "mind"})
    return scenario


def gap(first: int, last: int) -> Record:
    """Stands for the ticks from `first` to `last`, which the monitor could not get."""
    return {"kind": "gap", "from": first, "to": last}


def encode(record: Mapping[str, Any]) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


class Log:
    """Reads the log in a run's folder, also while it is being written. It holds no file open."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder)
        self.path = path if path.is_file() else path / NAME
        self.folder = self.path.parent
        with self._parts() as (older, newest):
            if newest is None and not older:
                raise AtronError(f"there is no run in {folder}: {self.path} does not exist.")
            self.header = decode_header(next(newest or segments.lines(older[0], 0), b""))

    @property
    def last_tick(self) -> int:
        """The last tick written so far, or 0."""
        with self._parts() as (older, newest):
            return max(end_of(newest)[1] if newest else 0, older[-1].last if older else 0)

    def records(
        self, start: int = 1, stop: int | None = None, checked: bool = True
    ) -> Iterator[Record]:
        """The tick and gap records from tick `start` to tick `stop`, both included.

        Their keys need not be `checked` by a reader that has seen them come from the world.
        """
        with self._lines(start) as parts:
            for lines in parts:
                for first, last, record in in_order(lines):
                    if stop is not None and first > stop:
                        return
                    if last >= start:
                        start = last + 1
                        yield check(record) if checked else record

    def lines(self, start: int = 1) -> Iterator[tuple[int, bytes]]:
        """Each tick from `start` on, with its line as it is stored; an empty one within a gap."""
        with self._lines(start) as parts:
            for line in itertools.chain(*parts):
                if record := decode(line):
                    first, last = span(record)
                    whole = b"" if record["kind"] == "gap" else line.rstrip() + b"\n"
                    yield from ((tick, whole) for tick in range(max(first, start), last + 1))
                    start = max(start, last + 1)

    def ticks(self, start: int = 1, stop: int | None = None) -> Iterator[Record]:
        """The same without the gaps."""
        return (record for record in self.records(start, stop) if record["kind"] == "tick")

    def mentioning(self, word: str, start: int, stop: int) -> Iterator[Record]:
        """Those of the ticks that hold the text `word`. It is quick, for it decodes few others."""
        quoted = orjson.dumps(word)
        with self._lines(start) as parts:
            for count, line in enumerate(itertools.chain(*parts)):
                if (quoted in line or count % 64 == 0) and (record := decode(line)):
                    first, last = span(record)
                    if first > stop:
                        return
                    if last >= start and quoted in line and record["kind"] == "tick":
                        start = last + 1
                        yield check(record)

    @contextlib.contextmanager
    def _lines(self, start: int) -> Iterator[list[Iterator[bytes]]]:
        with self._parts() as (older, newest):
            parts = [segments.lines(part, start) for part in older if part.last >= start]
            yield [*parts, lines_from(newest, start)] if newest else parts

    @contextlib.contextmanager
    def _parts(self) -> Iterator[tuple[list[segments.Segment], BinaryIO | None]]:
        # The newest file is opened first: if it becomes a segment meanwhile, it is met twice
        # rather than never.
        try:
            with contextlib.ExitStack() as stack:
                newest = None
                with contextlib.suppress(FileNotFoundError):
                    newest = stack.enter_context(self.path.open("rb", buffering=2**16))
                yield segments.found(self.folder) if self.path.name == NAME else [], newest
        except OSError as error:
            raise AtronError(f"cannot read {self.path}: {error.strerror}.") from None
        except ValueError as error:
            raise AtronError(f"cannot read {self.path}: {error}.") from None


class LogWriter:
    """The one writer of a run's log. An existing log keeps its header and is continued."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        header: Mapping[str, Any],
        segment_bytes: int = SEGMENT_BYTES,
    ) -> None:
        self.path = Path(folder) / NAME
        self._segment_bytes = segment_bytes
        self._waiting = bytearray()
        self._packer: threading.Thread | None = None
        with self._complaining(), contextlib.ExitStack() as stack:
            stack.enter_context(self.lock(self.path.parent))
            self._continue(header)
            self._held = stack.pop_all()

    @staticmethod
    def lock(folder: Path) -> BinaryIO:
        """Be the only one who changes the log in a folder."""
        folder.mkdir(parents=True, exist_ok=True)
        return lock(folder / ".log.lock", f"another process is writing {folder / NAME}.")

    @property
    def last_tick(self) -> int:
        """The last tick appended, or covered by a gap; 0 in a new log."""
        self.flush()
        return self._log.last_tick

    def append(self, lines: bytes) -> None:
        """Add one or more whole lines, as `encode` makes them."""
        self._waiting += lines
        if len(self._waiting) >= BUFFER_BYTES:
            self.flush()

    def flush(self) -> None:
        """Hand all lines to the system, where a SIGKILL cannot lose them.

        On a full disk this raises AtronError; the file stays whole and the lines keep waiting.
        """
        with self._complaining():
            try:
                written = 0
                while written < len(self._waiting):
                    written += self._file.write(self._waiting[written:])
            except OSError:
                self._file.truncate(self._size)
                raise
            self._size += written
            self._waiting.clear()
            if self._size >= self._segment_bytes and written:
                self._rotate()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._file.close()
            if self._packer:
                self._packer.join()
            self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _continue(self, header: Mapping[str, Any]) -> None:
        folder = self.path.parent
        if not self.path.exists() or not self.path.stat().st_size:  # A power cut may empty it.
            self.path.unlink(missing_ok=True)
            self._begin(Log(folder).header if segments.found(folder) else header)
        self._log = Log(folder)
        if self._log.header["seed"] != header["seed"]:
            raise AtronError(f"{self.path} is the log of another run. Choose a new folder.")
        self._open()
        self._pack()

    def _begin(self, header: Mapping[str, Any]) -> None:
        write_whole(self.path, encode(header), 0o666)

    def _open(self) -> None:
        with self.path.open("r+b") as file:
            end = file.truncate(end_of(file)[0] or None)  # A torn last line goes.
            file.seek(end - 1)
            if file.read() != b"\n":
                file.write(b"\n")
            self._size = file.tell()
        self._file = self.path.open("ab", buffering=0)

    def _rotate(self) -> None:
        """Make the file a segment, and begin a new one."""
        segments.adopt(self.path, self._log.last_tick)
        self._begin(self._log.header)
        self._file.close()
        self._open()
        self._pack()

    def _pack(self) -> None:
        folder = self.path.parent
        if any(segment.plain.exists() for segment in segments.found(folder)):
            if self._packer:
                self._packer.join()
            self._packer = threading.Thread(target=segments.pack, args=[folder], daemon=True)
            self._packer.start()

    @contextlib.contextmanager
    def _complaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AtronError(f"cannot write {self.path}: {error.strerror}.") from None
        except ValueError as error:
            raise AtronError(f"cannot continue {self.path}: {error}.") from None
