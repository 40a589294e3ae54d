"""What `atron som` and `atron art` share: options for reading a CSV file, and output by row."""

import codecs
import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from atron.base.errors import AtronError
from atron.base.plain_text import FORMULA, printable

if TYPE_CHECKING:
    from atron.workbench.csv_table import Table


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise AtronError(f"there is no text encoding {name!r}.") from None
    return codecs.lookup(name).name


def _one_character(separator: str | None) -> str | None:
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise AtronError(f"the separator must be one character, not {separator!r}.")
    return separator


STILLS = (".png", ".svg", ".pdf")

_PANEL = "Reading the CSV file"
Columns = Annotated[
    list[str] | None,
    typer.Option(help="Use only these columns, by name or number.", rich_help_panel=_PANEL),
]
Ignore = Annotated[
    list[str] | None, typer.Option(help="Leave out these columns.", rich_help_panel=_PANEL)
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        help="Use these columns, though they look like identifiers.", rich_help_panel=_PANEL
    ),
]
Skip = Annotated[
    int,
    typer.Option(
        min=0, max=10**6, help="Leave out so many lines at the top.", rich_help_panel=_PANEL
    ),
]
Footer = Annotated[
    int | None,
    typer.Option(min=0, help="Leave out so many rows at the end.", rich_help_panel=_PANEL),
]
SkipIncomplete = Annotated[
    bool,
    typer.Option("--skip-incomplete", help="Leave out rows with gaps.", rich_help_panel=_PANEL),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether a first row of numbers names the columns.",
        rich_help_panel=_PANEL,
    ),
]
Separator = Annotated[
    str | None,
    typer.Option(
        callback=_one_character, help="The character between values.", rich_help_panel=_PANEL
    ),
]
Decimal = Annotated[
    Literal[".", ","] | None, typer.Option(help="The decimal mark.", rich_help_panel=_PANEL)
]
Encoding = Annotated[
    str, typer.Option(callback=_known_encoding, help="Such as cp932.", rich_help_panel=_PANEL)
]
RowsFile = Annotated[
    Path | None, typer.Option("--csv", help="Write the result for each row here, not on screen.")
]
Save = Annotated[Path | None, typer.Option(help="Save the trained memory to this file.")]


def check_picture(path: Path, endings: Sequence[str]) -> None:
    if path.suffix.lower() not in endings:
        raise AtronError(f"--out must end in {' or '.join(endings)}, not {path.name!r}.")


def check_outputs(source: Path | None, *outputs: Path | None) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    taken = [source.resolve()] if source else []
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise AtronError(f"{output} is named twice; writing it would lose what it holds.")
        if output.is_dir() or not output.parent.is_dir():
            raise AtronError(f"cannot write {output}: give a file in a folder that exists.")
        taken.append(output.resolve())


def describe(table: "Table") -> None:
    names = ", ".join(table.names)
    print(printable(f"Data: {len(table.values):,} × {len(table.names)} ({names})"))
    for note in table.notes:
        print(printable(note))


def print_rows(table: "Table", results: Mapping[str, Sequence[object]]) -> None:
    """Each row's results, with its label last, where its width upsets nothing."""
    columns = {"item": range(1, len(table.values) + 1), **results}
    labels = (
        ["label", *map(printable, table.labels)] if table.labels else [""] * (len(table.values) + 1)
    )
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    form = "{:>9}" * len(columns) + "  {}"
    print(
        "", *(form.format(*row, x).rstrip() for row, x in zip(rows, labels, strict=True)), sep="\n"
    )


def write_rows(path: Path, table: "Table", results: Mapping[str, Sequence[object]]) -> None:
    columns: dict[str, Sequence[object]] = {"item": range(1, len(table.values) + 1)}
    columns["line"] = table.lines.tolist()
    if table.labels:
        columns["label"] = [re.sub(FORMULA, r"'\1", label) for label in table.labels]
    columns |= results
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    try:
        path.write_text(text.getvalue(), "utf-8-sig", newline="")
    except OSError as error:
        raise AtronError(f"cannot write {path}: {error.strerror}.") from None
