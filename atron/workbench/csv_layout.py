"""Finding the table in a CSV file: its separator, its header, and which columns hold numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from atron.base.errors import AtronError
from atron.workbench.csv_numbers import MISSING, looks_numeric

# A record's line number and its cells.
Record = tuple[int, list[str]]

# In order of preference: a comma may be a decimal mark, the others are seldom in a value.
_SEPARATORS = "\t;|,"
_SAMPLE = 300


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str] | None
    first_line: int  # Of the data.
    width: int
    subheadings: list[int]  # Lines of text between the header and the data.


def records(text: str, separator: str, strict: bool = True) -> Iterator[Record]:
    """Every record that is not empty."""
    lines = io.StringIO(text, newline="")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise AtronError(f"line {line} cannot be read ({error}). Is a quote left open?") from None


def find(text: str, separator: str | None, header: bool | None) -> Layout:
    """`separator` and `header` are what the user has said, or None."""
    chosen = separator or _separator(text)
    sample = [
        (line, [cell.strip() for cell in cells])
        for line, cells in islice(records(text, chosen), _SAMPLE)
        if not cells[0].startswith(("sep=", "```"))
    ]
    if not sample:
        raise AtronError("the file is empty.")
    # The later rows are the surer guide: titles and headers come first.
    body = [cells for _, cells in sample[len(sample) // 2 :]]
    usual = max(Counter(map(_filled, body)).items(), key=lambda pair: pair[::-1])[0]
    numeric = numeric_columns(body)
    if not numeric:
        raise AtronError("there are no rows of numbers.")

    top, headers = _heading([cells for _, cells in sample], numeric, usual)
    line, first = sample[top]
    if headers:
        # Of several rows of text the fullest names the columns; the others hold groups or units.
        chief = max(headers, key=lambda place: _filled(sample[place][1]))
        names, under = sample[chief][1], [line for line, _ in sample[chief + 1 : top]]
        if names[0] == "#" and len(names) == len(first) + 1:
            names = names[1:]  # numpy writes its header as a comment.
    elif header:
        names, under, line = first, [], line + 1
    else:
        if header is None:
            _refuse_doubtful_start(
                sample[top], numeric, top > 0 and not separator and chosen in ", "
            )
        return Layout(chosen, None, line, max(map(_reach, [first, *body])), [])
    return Layout(chosen, names, line, max(_reach(names), min(len(names), numeric[-1] + 1)), under)


def _heading(rows: list[list[str]], numeric: list[int], usual: int) -> tuple[int, list[int]]:
    """Where the data starts, and which rows above it could name the columns."""

    def is_narrow(cells: list[str]) -> bool:
        return _filled(cells) <= usual / 2 or cells[0].endswith(":")

    def is_header(cells: list[str]) -> bool:
        return not is_narrow(cells) and _is_worded(cells, numeric)

    def is_title(cells: list[str]) -> bool:
        return is_narrow(cells) and not looks_numeric(cells[0])

    top = 0
    while top < len(rows) - 1 and (is_title(rows[top]) or is_header(rows[top])):
        top += 1
    if headers := [place for place in range(top) if is_header(rows[place])]:
        # Under the header, a narrow row is a row of units, or data with gaps.
        end = headers[-1] + 1
        dashes = end < len(rows) - 1 and set(rows[end]) <= {"", "-"}
        return end + (dashes or (end < top and _is_worded(rows[end], numeric))), headers
    gappy = (n for n in range(top) if _numbers(rows[n]) and not rows[n][0].endswith(":"))
    return next(gappy, top), []


def _is_worded(cells: list[str], numeric: list[int]) -> bool:
    """Whether the row has words, and no number, where other rows have numbers."""
    named = [cells[column].lower() for column in numeric if column < len(cells)]
    return not (_numbers(named) or MISSING.issuperset(named))


def numeric_columns(rows: list[list[str]]) -> list[int]:
    """The columns in which at least half of the values are numbers."""
    numbers: Counter[int] = Counter()
    values: Counter[int] = Counter()
    for cells in rows[:: 1 + len(rows) * len(rows[0]) // 50_000]:
        for column, cell in enumerate(cells):
            values[column] += cell.strip().lower() not in MISSING
            numbers[column] += looks_numeric(cell)
    return [column for column in sorted(numbers) if 0 < numbers[column] >= values[column] / 2]


def _separator(text: str) -> str:
    if declared := re.match(r'"?sep=(.)"?\s', text):
        return declared[1]

    def split(separator: str) -> list[list[str]]:
        try:
            return [cells for _, cells in islice(records(text, separator, strict=False), _SAMPLE)]
        except AtronError:
            return []

    def evenness(separator: str) -> tuple[int, bool]:
        rows = [cells for cells in split(separator) if _reach(cells) > 1]
        return max(Counter(map(len, rows)).values(), default=0), separator != ","

    best = max(_SEPARATORS, key=evenness)
    if evenness(best)[0] > len(split(best)) / 3:
        return best
    return " " if evenness(" ")[0] > len(split(" ")) / 2 else "\t"


def _refuse_doubtful_start(start: Record, numeric: list[int], may_be_one_column: bool) -> None:
    """No row is plainly a header. Go on only if the first is plainly data."""
    line, first = start
    if may_be_one_column and _reach(first) == 2 == len(numeric):
        raise AtronError(
            f"line {line} may hold one number or two. For two, say --no-header;"
            " for one, --separator ';'."
        )
    cells = [first[column] for column in numeric if column < len(first) and first[column]]
    worded = any(not looks_numeric(cell) and cell.lower() not in MISSING for cell in cells)
    counts = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    rising = len(counts) == len(cells) > 1 and all(a < b for a, b in pairwise(counts))
    years = rising and counts[0] >= 1800 and counts[-1] <= 2200
    numbering = rising and counts[0] <= 1 and 2 <= counts[-1] - counts[0] == len(counts) - 1
    if worded or years or numbering:
        raise AtronError(
            f"line {line} ({', '.join(first[:4])}) may be a header or data."
            " Say --header or --no-header."
        )


def _numbers(cells: list[str]) -> bool:
    return any(map(looks_numeric, cells))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _reach(cells: list[str]) -> int:
    """The width without the empty cells at the end."""
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)
