"""Reading a table of numbers from a text file as people save it.

Whatever is left out is named in a note. What can be read in two ways is refused, with the option
that settles it.
"""

import codecs
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import webencodings
from numpy.typing import NDArray

from atron.base.errors import AtronError
from atron.robot.memory.checks import LARGEST_VALUE
from atron.workbench import csv_layout
from atron.workbench.csv_layout import Layout
from atron.workbench.csv_numbers import holds_numbers, is_word, tidy, to_floats

LARGEST_FILE = 2**30

_ID = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z](ID|Id)")
_COUNTER = re.compile(r"|#|(.*[ _.-])?([Nn]o\.?|(?i:no\.|nr\.?|number))|(?i:index|row|unnamed: 0)")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|mean|average|合計|計):?", re.IGNORECASE)


class Dialect(NamedTuple):
    """What the user says about a file. None leaves it to the reader."""

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    skip_incomplete: bool = False
    skip: int = 0  # Lines at the top.
    footer: int | None = None  # Rows at the end.


class Table(NamedTuple):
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
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise AtronError(f"the file is larger than the limit of {LARGEST_FILE >> 30} GiB.")
        stated = webencodings.Encoding(dialect.encoding, codecs.lookup(dialect.encoding))
        text = webencodings.decode(path.read_bytes(), stated, "strict")[0]
        rest = re.split(r"\r\n?|\n", text, maxsplit=dialect.skip)[-1] if dialect.skip else text
        return _table("\n" * dialect.skip + rest, dialect)
    except OSError as error:
        raise AtronError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        remedy = "Save it as CSV UTF-8, or give its --encoding (such as cp1252 or cp932)"
        raise AtronError(f"{path} is not {dialect.encoding} text. {remedy}.") from None
    except AtronError as error:
        raise AtronError(f"{path}: {error}") from None


def _table(text: str, dialect: Dialect) -> Table:
    layout = csv_layout.find(text, dialect.separator, dialect.header)
    cells, lines = _cells(text, layout)
    given = [" ".join(name.split()) for name in layout.header[: layout.width]]
    given += [""] * (layout.width - len(given))
    names = [name or f"column {place + 1}" for place, name in enumerate(given)]
    notes = [f"Line {line} is left out as a title or units." for line in layout.skipped]

    rows = len(cells) - (dialect.footer or 0)
    while dialect.footer is None and rows > 1 and _is_footer(cells[:rows], lines[rows - 1]):
        rows -= 1
    if rows < 1:
        raise AtronError("there are no rows of numbers.")
    notes += [f"Line {line} is left out as a total or a note." for line in lines[rows:]]
    cells, lines = cells[:rows], lines[:rows]

    ignored, kept = _places(dialect.ignore, names), _places(dialect.keep, names)
    sample = cells.gather_every(1 + len(cells) * cells.width // 50_000)
    numeric = [c for c, column in enumerate(sample) if c in kept or holds_numbers(column)]
    used = [c for c in _places(dialect.columns, names) or numeric if c not in ignored]
    unsure = [c for c in used if c not in kept and len(used) > 1 and not dialect.columns]
    verdicts = {c: _identifies(cells, c, given[c], layout) for c in unsure}
    for c in (c for c in unsure if verdicts[c] is None):
        doubt = f"{names[c]!r} ({', '.join(cells[:3, c])}, …) may identify the rows or measure them"
        raise AtronError(f"{doubt}. Say --ignore {c + 1} or --keep {c + 1}.")
    identifiers = [c for c in unsure if verdicts[c]]
    if not (used := [c for c in used if c not in identifiers]):
        raise AtronError("there is no column of numbers.")
    others = [c for c in range(layout.width) if c not in used and (cells[:, c] != "").any()]
    worded = [c for c in others if c not in identifiers]
    for what, columns in ("Columns left out", worded), ("Left out as identifiers", identifiers):
        notes += [f"{what}: {', '.join(names[c] for c in columns)}."] if columns else []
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
    label = [
        cells[:, c].filter(whole).str.normalize("NFC").to_list() for c in (worded or others)[:1]
    ]
    return Table(titles, values[whole], lines[whole], label[0] if label else None, notes)


def _identifies(cells: pl.DataFrame, column: int, name: str, layout: Layout) -> bool | None:
    """Whether a column of numbers only tells the rows apart; None if it may or may not."""
    numbers = cells[:, column].cast(pl.Float64, strict=False).to_numpy()
    unsure = bool(_ID.fullmatch(name)) or (layout.row_names and not column)
    if (np.isfinite(numbers) & (numbers == np.floor(numbers))).all():
        # A first column with no name in a header is the index that pandas and R write.
        counter = _COUNTER.fullmatch(name) and (name or not column)
        named = counter and layout.header
        counts = (np.diff(numbers) == 1).all() and len(cells) > (1 if named else 3)
        if _ID.fullmatch(name) or (counts and counter and numbers[0] in (0, 1)):
            return True
        if len(cells) > (1 if named else 4) and len(np.unique(numbers)) > 0.8 * len(cells):
            floats = pl.all().str.replace(",", ".").cast(pl.Float64, strict=False)
            spreads = list(cells[:1000].select(floats.std().fill_null(0)).row(0))
            swamps = not (name and column) and spreads.pop(column) > 100 * max(spreads) > 0
            unsure |= bool(named or counts or swamps)
    return None if unsure else False


def _cells(text: str, layout: Layout) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """The data's cells as text, and each row's line."""
    stream, width = csv_layout.lines(text, layout.separator), layout.width
    pieces, lines, header = [], [], layout.header[layout.row_names :]
    while piece := list(islice(stream, 1 + 100_000 // width)):
        flat: list[str] = []
        for line, cells in piece:
            if line >= layout.first_line and cells != header:
                if len(cells) > width and any(map(str.strip, cells[width:])):
                    raise AtronError(f"line {line} has {len(cells)} values for {width} columns.")
                flat += cells if len(cells) == width else (cells + [""] * width)[:width]
                lines.append(line)
        pieces.append(pl.Series(flat, dtype=pl.String).str.strip_chars())
    every = pl.concat(pieces, rechunk=True)
    columns = {str(c): every.gather_every(width, c) for c in range(width)}
    return pl.DataFrame(columns), np.array(lines)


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
    tidied = tidy(pl.concat([column.alias("") for column in cells], rechunk=True))
    point, comma = (to_floats(tidied, each).to_numpy() for each in ".,")
    if not mark:
        # Cells that can be read in only one way tell how to read the others.
        evidence = np.count_nonzero(np.isnan(point)) - np.count_nonzero(np.isnan(comma))
        doubtful = np.abs(point - comma) > 0
        if point_is_decimal:
            doubtful &= tidied.str.contains(",").to_numpy()
        if not evidence and doubtful.any():
            place = int(doubtful.argmax())
            readings = f"{tidied[place]}, which is {point[place]:g} or {comma[place]:g}"
            remedy = "Say --decimal '.' or --decimal ','"
            raise AtronError(f"line {lines[place % len(lines)]} has {readings}. {remedy}.")
        mark = "," if evidence > 0 else "."
    return np.ascontiguousarray((point if mark == "." else comma).reshape(cells.width, -1).T)


def _is_footer(cells: pl.DataFrame, line: int) -> bool:
    """Whether the last row is a note with no number, or a total that adds up."""
    last, body = cells.row(-1), cells[:-1]
    if is_word(last[0]) and not any(last[1:]) and (len(last) > 1 or last[0] == "```"):
        return True
    label = next((c for c, cell in enumerate(last) if _TOTAL.fullmatch(cell)), None)
    if label is None or last[label] in body[:, label]:
        return False
    for mark in ".,":
        table = np.array([to_floats(tidy(column), mark).to_numpy() for column in cells])
        sums, totals = np.nansum(table[:, :-1], axis=1), table[:, -1]
        if len(body) > 1 and 0 < np.isclose(sums, totals).sum() == np.isfinite(totals).sum():
            return True
    remedy = "Say --footer N to leave out the last N rows, or --footer 0 to keep all"
    raise AtronError(f"line {line} ({last[label]}) may be a total or data. {remedy}.")


def _places(wanted: Sequence[str], names: list[str]) -> list[int]:
    """Columns given by name, in any letter case, or by number from 1."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).strip().casefold()

    known = {str(place + 1): place for place in range(len(names))}
    known |= {key(name): place for place, name in reversed(list(enumerate(names)))}
    parts = [part for x in wanted for part in ([x] if key(x) in known else x.split(","))]
    for part in parts:
        if key(part) not in known:
            raise AtronError(f"there is no column {part!r}; there are {', '.join(names[:30])}.")
    return [known[key(part)] for part in parts]
