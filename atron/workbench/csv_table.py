"""Reading a table of numbers from a CSV file as people save it. What is doubtful is refused."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from atron.base.errors import AtronError
from atron.robot.memory.checks import LARGEST_VALUE
from atron.workbench import csv_layout, csv_numbers
from atron.workbench.csv_layout import Layout

LARGEST_FILE = 2**30

_IDENTIFIER = re.compile(r"|#|no\.?|(.*[ _.-])?id|index|row|unnamed: 0", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|mean|average|合計|計):?", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """What the user says about a file. None leaves it to the reader."""

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    skip_incomplete: bool = False


@dataclass(frozen=True)
class Table:
    names: list[str]
    values: NDArray[np.float64]
    lines: NDArray[np.int64]  # Where each row stands in the file.
    labels: list[str] | None  # From the first column that is left out.
    notes: list[str]  # Everything that was left out.

    def standardised(self) -> NDArray[np.float64]:
        """Each column with mean 0 and, unless it is constant, deviation 1."""
        deviations = np.where(np.ptp(self.values, axis=0) > 0, self.values.std(axis=0), 1)
        scaled: NDArray[np.float64] = (self.values - self.values.mean(axis=0)) / deviations
        return scaled


def read(path: Path, dialect: Dialect) -> Table:
    if dialect.separator is not None and (
        len(dialect.separator) != 1 or dialect.separator in '"\r\n'
    ):
        raise AtronError(f"the separator must be one character, not {dialect.separator!r}.")
    if dialect.decimal not in (None, ".", ","):
        raise AtronError(f"the decimal mark must be . or , and not {dialect.decimal!r}.")
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise AtronError(f"the file is larger than the limit of {LARGEST_FILE >> 30} GiB.")
        return _table(path.read_text(dialect.encoding).removeprefix("\ufeff"), dialect)
    except OSError as error:
        raise AtronError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise AtronError(
            f"{path} is not {dialect.encoding} text. Save it as CSV UTF-8, or give its --encoding"
            " (such as cp1252, cp932 or utf-16)."
        ) from None
    except AtronError as error:
        raise AtronError(f"{path}: {error}") from None


def _table(text: str, dialect: Dialect) -> Table:
    layout = csv_layout.find(text, dialect.separator, dialect.header)
    cells, lines = _cells(text, layout)
    given = [" ".join(name.split()) for name in (layout.header or [])[: layout.width]]
    given += [""] * (layout.width - len(given))
    names = [name or f"column {place + 1}" for place, name in enumerate(given)]

    sample = cells.gather_every(1 + len(cells) // 1000).rows()
    used = csv_layout.numeric_columns([list(row) for row in sample])
    if dialect.columns:
        used = _places(dialect.columns, names)
    elif layout.header:
        # A first column with no name is the row index that pandas and R write.
        identifiers = [c for c in used if _IDENTIFIER.fullmatch(given[c]) and (given[c] or c == 0)]
        used = [c for c in used if c not in identifiers] or used
    ignored = _places(dialect.ignore, names)
    used = [column for column in used if column not in ignored]
    if not used:
        raise AtronError("there is no column of numbers.")
    others = [c for c in range(layout.width) if c not in used and (cells[:, c] != "").any()]
    notes = [f"Columns left out: {', '.join(names[c] for c in others)}."] if others else []
    notes += [f"Line {line} is left out as part of the header." for line in layout.subheadings]

    while len(cells) > 1 and _is_footer(cells.row(-1), used):
        notes.append(f"Line {lines[-1]} is left out as a total or a note.")
        cells, lines = cells[:-1], lines[:-1]
    numbers, titles = cells[:, used], [names[column] for column in used]
    if len(used) == 1 and (bits := _bits(numbers.to_series())) is not None:
        numbers, titles = bits, bits.columns
    values = _values(numbers, dialect.decimal, layout.separator, lines)
    usable = np.abs(values) <= LARGEST_VALUE
    whole: NDArray[np.bool_] = np.asarray(usable.all(axis=1))
    if not whole.all() and not (dialect.skip_incomplete and whole.any()):
        row, column = (int(place) for place in np.argwhere(~usable)[0])
        found = numbers[row, column]
        raise AtronError(
            f"line {lines[row]} has {repr(found[:40]) if found else 'nothing'} for"
            f" {titles[column]!r}, where a number belongs. Put it right, or leave out the"
            " column (--ignore) or such rows (--skip-incomplete)."
        )
    if not whole.all():
        notes.append(f"Incomplete rows left out: {np.count_nonzero(~whole):,}.")
    worded = [c for c in others if not _IDENTIFIER.fullmatch(given[c])] or others
    labels = (
        cells[:, worded[0]].filter(pl.Series(whole)).str.normalize("NFC").to_list()
        if worded
        else None
    )
    return Table(titles, values[whole], lines[whole], labels, notes)


def _cells(text: str, layout: Layout) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """The data's cells as text, and each row's line."""
    stream, width = csv_layout.records(text, layout.separator), layout.width
    pieces, lines = [], []
    while piece := list(islice(stream, 1 + 100_000 // width)):
        flat: list[str] = []
        for line, cells in piece:
            if line < layout.first_line or cells == layout.header or cells[0].startswith("```"):
                continue
            if len(cells) > width and any(map(str.strip, cells[width:])):
                raise AtronError(f"line {line} has {len(cells)} values for {width} columns.")
            flat += cells if len(cells) == width else (cells + [""] * width)[:width]
            lines.append(line)
        pieces.append(pl.Series(flat, dtype=pl.String).str.strip_chars())
    if not lines:
        raise AtronError("there are no rows of numbers.")
    every = pl.concat(pieces, rechunk=True)
    return pl.DataFrame({str(c): every.gather_every(width, c) for c in range(width)}), np.array(
        lines
    )


def _bits(cells: pl.Series) -> pl.DataFrame | None:
    """A column of strings such as 0110, as one column for each bit."""
    length = len(cells[0])
    if length < 3 or not cells.str.contains("^[01]+$").all():
        return None
    if (cells.str.len_chars() != length).any():
        raise AtronError("the rows of bits differ in length. Have leading zeros been dropped?")
    return pl.DataFrame({f"bit {n + 1}": cells.str.slice(n, 1) for n in range(length)})


def _values(
    cells: pl.DataFrame, mark: str | None, separator: str, lines: NDArray[np.int64]
) -> NDArray[np.float64]:
    """NaN stands for a cell that is no number."""
    # Semicolons come from countries where 1.234 may be a thousand and more.
    point_is_decimal = mark == "." or (not mark and separator != ";")
    plain = cells.cast(pl.Float64, strict=False)
    if point_is_decimal and not any(column.has_nulls() for column in plain):
        return plain.to_numpy(order="c")
    tidied = csv_numbers.tidy(pl.concat([column.alias("") for column in cells], rechunk=True))
    point, comma = (csv_numbers.values(tidied, each).to_numpy() for each in ".,")
    if not mark:
        # Cells that can be read in only one way tell how to read the others.
        evidence = np.count_nonzero(np.isnan(point)) - np.count_nonzero(np.isnan(comma))
        doubtful = np.abs(point - comma) > 0
        if point_is_decimal:
            doubtful &= tidied.str.contains(",").to_numpy()
        if not evidence and doubtful.any():
            place = int(doubtful.argmax())
            raise AtronError(
                f"line {lines[place % len(lines)]} has {tidied[place]}, which is"
                f" {point[place]:g} or {comma[place]:g}. Say --decimal '.' or --decimal ','."
            )
        mark = "," if evidence > 0 else "."
    return np.ascontiguousarray((point if mark == "." else comma).reshape(cells.width, -1).T)


def _is_footer(cells: tuple[str, ...], used: list[int]) -> bool:
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 < len(used) and cells[0]:
        return not csv_numbers.looks_numeric(filled[0])
    return any(_TOTAL.fullmatch(cell) for cell in filled)


def _places(wanted: Sequence[str], names: list[str]) -> list[int]:
    """Columns given by name, in any letter case, or by number from 1."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).strip().casefold()

    known = {str(place + 1): place for place in range(len(names))}
    known |= {key(name): place for place, name in reversed(list(enumerate(names)))}
    parts = [
        part for name in wanted for part in ([name] if key(name) in known else name.split(","))
    ]
    for part in parts:
        if key(part) not in known:
            raise AtronError(f"there is no column {part!r}; there are {', '.join(names[:30])}.")
    return [known[key(part)] for part in parts]
