"""Numbers as spreadsheets write them: 1,234.5 or 1.234,5, −3 or (3), 12%, $5, TRUE."""

import re
import unicodedata
from collections.abc import Iterable

import polars as pl

_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "-", "?", "#n/a"})

_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
# By decimal mark. A thousands mark is followed by three digits, so 1,5 can only mean one thing.
_SPELLINGS = {
    mark: rf"^[-+]?(\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)?(\{mark}\d*)?(e[-+]?\d+)?%?$"
    for mark, other in (".,", ",.")
}
_CURRENCY = r"\s*[$€£¥]\s*"
_LOOSELY = re.compile(rf"[-+−(<>]?({_CURRENCY})?[-+−]?[.,]?\d[\d.,'’ ]*(e[-+]?\d+)?[-)%$€£¥]?")
_UNIT = re.compile(r"(?<=\d)( [^\d\s]{1,4}|°.?|[kcm]?[mg])$")
_DATE = re.compile(r"\d+\.\d\d?\.\d+")


def has_digits(cell: str) -> bool:
    """Whether a cell is meant as a number in digits, rightly spelt or not."""
    text = unicodedata.normalize("NFKC", cell).strip().lower()
    return bool(_LOOSELY.fullmatch(text) and not _DATE.fullmatch(text))


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number, a yes or no, nor a gap."""
    text = cell.strip().lower()
    return not (text in _MISSING or text in _TRUTHS or has_digits(text))


def holds_numbers(column: Iterable[str]) -> bool:
    """Whether a fifth of a column's values are numbers, or all of them a yes or no."""
    cells = [cell for cell in column if cell.strip().lower() not in _MISSING]
    numbers = sum(has_digits(_UNIT.sub("", cell)) for cell in cells)
    return bool(cells) and (numbers >= len(cells) / 5 or not any(map(is_word, cells)))


def tidy(cells: pl.Series) -> pl.Series:
    """The cells in one spelling, but for their decimal and thousands marks."""
    return (
        cells.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(_CURRENCY, "")
        .str.replace_all("−", "-")
        .str.strip_chars()
        .str.replace(r"^\((.+)\)$", "-${1}")
        .str.replace(r"^(.+)-$", "-${1}")
        .str.replace(" %$", "%")
        .replace(_TRUTHS)
    )


def to_floats(tidied: pl.Series, mark: str) -> pl.Series:
    """The cells' values with `mark` as the decimal mark; null where a cell is no such number."""
    digits = tidied.str.replace_all(rf"[^-+\de\{mark}]", "").str.replace(",", ".")
    numbers = digits.cast(pl.Float64, strict=False) / (1 + 99 * tidied.str.ends_with("%").cast(int))
    return numbers.set(~tidied.str.contains(_SPELLINGS[mark]), None)
