"""The older parts of a very long log: DIR/segments/FIRST-LAST.jsonl.zst.

A segment is a series of Zstandard frames of whole lines, so that a seek unpacks one frame only.
It ends with a frame that other tools skip, which lists each frame's last tick and length.
"""

import contextlib
import io
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import orjson
import zstandard

from atron.base.errors import AtronError
from atron.base.storage import writing_whole
from atron.monitor.log.lines import decode, lines_from, span

FOLDER = "segments"
FRAME_BYTES = 2**20
_SKIPPABLE = 0x184D2A50  # RFC 8878, section 3.1.2


class Segment(NamedTuple):
    last: int
    plain: Path  # Where it lies until it is packed.

    @property
    def packed(self) -> Path:
        return self.plain.with_suffix(".jsonl.zst")


def found(run: Path) -> list[Segment]:
    """A run's segments, oldest first."""
    names = (
        re.fullmatch(r"(\d+-(\d+)\.jsonl)(\.zst)?", path.name) for path in run.glob(f"{FOLDER}/*")
    )
    return sorted({Segment(int(name[2]), run / FOLDER / name[1]) for name in names if name})


def adopt(file: Path, last: int) -> None:
    """Move a full log file among the segments."""
    older = found(file.parent)
    first = older[-1].last + 1 if older else 1
    (file.parent / FOLDER).mkdir(exist_ok=True)
    file.rename(file.parent / FOLDER / f"{first:012}-{last:012}.jsonl")


def pack(run: Path) -> None:
    """Compress the segments that are still plain. One that fails stays plain, and readable."""
    for segment in found(run):
        with contextlib.suppress(OSError, ValueError, AtronError):
            with segment.plain.open("rb") as plain, writing_whole(segment.packed, 0o666) as packed:
                _write_frames(plain, packed)
            segment.plain.unlink()


def lines(segment: Segment, tick: int) -> Iterator[bytes]:
    """The lines from a little before `tick` on."""
    try:
        with segment.plain.open("rb") as file:
            yield from lines_from(file, tick)
    except FileNotFoundError:
        with segment.packed.open("rb") as file:
            try:
                yield from _read_frames(file, tick)
            except (zstandard.ZstdError, OSError, TypeError, ValueError):
                raise ValueError(f"its segment {segment.packed.name} is damaged") from None


def _write_frames(plain: BinaryIO, packed: BinaryIO) -> None:
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    index = []
    while block := plain.readlines(FRAME_BYTES):
        record = next(filter(None, map(decode, reversed(block))), None)
        length = packed.write(compressor.compress(b"".join(block)))
        index.append((span(record)[1] if record else 0, length))
    listing = orjson.dumps(index)
    packed.write(struct.pack("<II", _SKIPPABLE, len(listing) + 4))
    packed.write(listing + struct.pack("<I", len(listing)))


def _read_frames(file: BinaryIO, tick: int) -> Iterator[bytes]:
    file.seek(-4, os.SEEK_END)
    length = int.from_bytes(file.read(), "little")
    file.seek(-4 - length, os.SEEK_END)
    index = orjson.loads(file.read(length))
    file.seek(0)
    for last, length in index:
        if last < tick:
            file.seek(length, os.SEEK_CUR)
        else:
            yield from lines_from(io.BytesIO(zstandard.decompress(file.read(length))), tick)
