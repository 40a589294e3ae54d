"""Where the table lies in a text file: its separator, its header and its first row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from atron.base.errors import AtronError
from atron.workbench.csv_numbers import has_digits, holds_numbers, is_word

_SEPARATORS = "\t;|, "  # In order of preference. A blank stands for any run of blanks and tabs.
_SAMPLE = 300  # lines
_TWO_NUMBERS = re.compile(r"\d\s+(?!\d{3}\b)[-\d]")
_ARFF_NAME = re.compile(r"""^@attribute\s+('.+?'|".+?"|\S+)""", re.IGNORECASE | re.MULTILINE)


class Layout(NamedTuple):
    separator: str
    header: list[str]  # Empty if there is none.
    first_line: int  # Of the data.
    width: int
    skipped: list[int]  # Lines above the data that are not the header.
    row_names: bool  # The header has no cell over the first column, as R writes it.


def lines(text: str, separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of every line that is neither empty nor a comment of ARFF."""
    source = io.StringIO(text, newline="")
    tidied = (x.replace("\t", " ").strip() for x in source) if separator == " " else source
    reader, line = csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=strict), 1
    arff = bool(_ARFF_NAME.search(text, 0, 2**16))
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not (arff and cells[0].startswith(("%", "@"))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise AtronError(f"line {line} cannot be read ({error}). Is a quote left open?") from None


def find(text: str, separator: str | None, header: bool | None) -> Layout:
    """`separator` and `header` are what the user has said, or None."""
    chosen = separator or max(_SEPARATORS, key=lambda each: _even_lines(text, each))
    sample = [(n, [x.strip() for x in cells]) for n, cells in islice(lines(text, chosen), _SAMPLE)]
    if not sample:
        raise AtronError("the file is empty.")
    body = [cells for _, cells in sample[len(sample) // 2 :]]  # Titles and headers come first.
    width = max(Counter(map(_reach, body)).items(), key=lambda pair: pair[::-1])[0]
    numeric = [c for c in range(width) if holds_numbers([x[c] for x in body if c < len(x)])]
    if not numeric:
        raise AtronError("there are no rows of numbers.")

    def is_text(cells: list[str]) -> bool:
        own = [cells[c] for c in numeric if c < len(cells)]
        return (any(map(is_word, own)) and not any(map(has_digits, own))) or {*own, ""} == {"-", ""}

    def is_title(cells: list[str]) -> bool:
        """A comment, "Rows: 3", the number of features that opens a SOM_PAK file, or mere words."""
        if re.match("#( |$)", cells[0]) or (width > 1 and cells == [str(len(numeric))]):
            return True
        most = len(numeric) - 1 if cells[0].endswith(":") else 0
        return is_word(cells[0]) and sum(map(has_digits, cells)) <= most

    top = next((n for n, (_, x) in enumerate(sample) if not (is_text(x) or is_title(x))), 0)
    above, (line, first) = sample[:top], sample[top]
    names = [name.strip("'\"") for name in _ARFF_NAME.findall(text, 0, 2**20)]
    if rivals := [(n, x) for n, x in above if is_text(x) and sum(map(bool, x[1:])) + 1 > width / 2]:
        # Of several lines of text, the first that is as wide as the data names the columns.
        at, names = min(rivals, key=lambda rival: abs(width - sum(map(bool, rival[1]))))
        names = names[names[0] == "#" and len(names) > width :]  # numpy writes it as a comment.
        gaps = (n for n, x in above if n > at and not is_text(x) and len(x) >= width)
        line = next(gaps, line)
        above = [(n, x) for n, x in above if at != n < line]
    elif header and not names:
        names, line = first, line + 1
    elif header is None and not names:
        if above and not separator and chosen in ", " and width == 2 == len(numeric):
            remedy = "For two, say --no-header; for one, --separator ';'"
            raise AtronError(f"line {line} may hold one number or two. {remedy}.")
        if _may_be_header([first[c] for c in numeric if c < len(first)]):
            remedy = f"Say --header or --no-header, or --skip {line} if it is a title"
            raise AtronError(f"line {line} may be a header or data. {remedy}.")
    row_names = 0 < len(names) == min(map(_reach, [first, *body])) - 1
    names = [""] * row_names + names
    width = max(_reach(names), min(len(names), width)) or max(map(_reach, [first, *body]))
    return Layout(chosen, names, line, width, [n for n, _ in above], row_names)


def _even_lines(text: str, separator: str) -> float:
    """How many lines `separator` cuts into the same number of cells, with a lone number in one."""
    widths = Counter(
        len(cells)
        for _, cells in islice(lines(text[: 2**17 - 1], separator, strict=False), _SAMPLE)
        if _reach(cells) > 1 and not all(is_word(x) or _TWO_NUMBERS.search(x) for x in cells)
    )
    # Blanks also stand in titles and labels, so they must do clearly better than a real separator.
    return max(widths.values(), default=0) * (0.9 if separator == " " else 1)


def _may_be_header(cells: Sequence[str]) -> bool:
    """Whether a first row has words among its numbers, or holds years or 0, 1, 2."""
    counts = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    rising = len(counts) == len(cells) > 1 and counts == sorted(set(counts))
    years = rising and counts[0] >= 1800 and counts[-1] <= 2200
    numbering = rising and counts[0] <= 1 and 2 <= counts[-1] - counts[0] == len(counts) - 1
    return years or numbering or any(map(is_word, cells))


def _reach(cells: list[str]) -> int:
    """The width without the empty cells at the end."""
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)
