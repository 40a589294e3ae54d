"""One plain file of the log: what a line must hold, and where in the file a tick lies.

Ticks only rise, so a tick is found by bisecting the file itself and no index is kept.
A fault is a ValueError, which the reader of the whole log puts the file's name to.
"""

import codecs
import os
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import orjson

from atron.base.errors import AtronError
from atron.base.migration import Versions

VERSIONS = Versions("log")
Record = dict[str, Any]

_NEAR = 2**13  # bytes within which reading on is quicker than bisecting


def decode_header(line: bytes) -> Record:
    record = _parsed(line)
    match record:
        case {"kind": "header", "format": int(version)} if version > 0:
            try:
                header: Record = VERSIONS.upgrade(record, version, "it")
            except AtronError as error:
                raise ValueError(f"{str(error).removesuffix('.')}; upgrade Atron") from None
            if isinstance(header.get("seed"), int) and isinstance(header.get("scenario"), dict):
                return header
    raise ValueError("it does not begin with the header of an Atron log")


def decode(line: bytes) -> Record | None:
    """A tick or gap record; None for the header, an empty line or a torn last line."""
    record = _parsed(line)
    match record:
        case {"kind": "tick", "tick": int()} | {"kind": "gap", "from": int(), "to": int()}:
            return record
        case {"kind": "header"}:
            return None
    if line.isspace() or not line.endswith(b"\n"):
        return None
    raise ValueError(f"a line is damaged: {line[:60].decode(errors='replace')!r}")


def span(record: Record) -> tuple[int, int]:
    """The first and the last tick that a record stands for."""
    if record["kind"] == "gap":
        return record["from"], record["to"]
    return record["tick"], record["tick"]


def in_order(lines: Iterable[bytes]) -> Iterator[tuple[int, int, Record]]:
    """Each record with its span. One is given out only when the next is known to follow it."""
    held = None
    for record in filter(None, map(decode, lines)):
        first, last = span(record)
        if not (held[1] if held else 0) < first <= last < 2**53:
            raise ValueError(
                f"tick {first} is out of order" + (f" after {held[1]}" if held else "")
            )
        if held:
            yield held
        held = first, last, record
    if held:
        yield held


def lines_from(file: BinaryIO, tick: int) -> Iterator[bytes]:
    """The lines from a little before `tick` on."""
    low, high = 0, file.seek(0, os.SEEK_END)
    while high - low > _NEAR and tick > 1:
        middle = file.seek((low + high) // 2)
        file.readline()
        record = next(filter(None, map(decode, file)), None)
        if record and span(record)[1] < tick:
            low = middle
        else:
            high = middle
    if file.seek(low):
        file.readline()
    for line in file:
        yield line
        if not line.endswith(b"\n"):
            return  # Its writer may finish it now, and the rest of it would be no line.


def offset_after(file: BinaryIO, tick: int) -> int:
    """Where the first line begins that holds anything later than `tick`."""
    for line in lines_from(file, tick):
        if (record := decode(line)) and span(record)[1] > tick:
            return file.tell() - len(line)
    return file.tell()


def end_of(file: BinaryIO) -> tuple[int, int]:
    """The length of the file without a torn last line, and its last tick (or 0)."""
    size, reach = file.seek(0, os.SEEK_END), _NEAR
    while True:
        start = file.seek(max(0, size - reach))
        *whole, torn = file.read(size - start).split(b"\n")
        if whole and (record := decode(torn)):  # It lacks nothing but its newline.
            return size, span(record)[1]
        for line in reversed(whole[1:]):  # The first is the header, or a part of a line.
            if record := decode(line + b"\n"):
                return size - len(torn), span(record)[1]
        if start == 0:
            return size - len(torn), 0
        reach *= 4


def _parsed(line: bytes) -> Record:
    try:
        record: Record = orjson.loads(line.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        return {}
    return record
