"""`atron inspect`."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import orjson
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from atron.base.errors import AtronError
from atron.base.storage import write_whole
from atron.cli import options
from atron.monitor.measures.lexicon import syllables
from atron.robot.portrait import contrast, portrait
from atron.robot.snapshot import Snapshot

BAR = 24  # cells, for the two decades of a disposition
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>A mind · Atron</title>
<style>{stylesheet}
body {{ color: {foreground}; background: {background}; margin: 2rem auto; width: fit-content }}
pre {{ font: 15px/1.25 "DejaVu Sans Mono", Menlo, Consolas, monospace }}</style>
<pre>{code}</pre></html>
"""


def inspect(
    snapshot: Annotated[Path, Argument(help="Such as DIR/robots/r1/snapshot.atron.")],
    other: Annotated[Path | None, Argument(help="A second snapshot, to compare with.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE.html", help="Write a page too.")] = None,
    as_json: options.Json = False,
) -> None:
    """The owner's view of a mind: age, WorldMemory, words and dispositions."""
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise AtronError(f"the page's name must end in .html, and {html} does not.")
    minds = [portrait(Snapshot.read(path)) for path in (snapshot, other) if path]
    if other and any(mind["kind"] for mind in minds):
        raise AtronError("only built-in minds can be compared.")
    differences = contrast(*minds) if other else None

    console = Console(record=True, quiet=as_json, highlight=False)
    for mind in minds:
        console.print(*_mind(mind))
    if differences:
        console.print(*_differences(differences), sep="\n")
    if as_json:
        both = {"first": minds[0], "second": minds[-1], "differences": differences}
        print(orjson.dumps(both if other else minds[0]).decode())
    if html:
        write_whole(html, console.export_html(code_format=PAGE).encode())


def _mind(mind: Mapping[str, Any]) -> Iterator[RenderableType]:
    yield Text(f"{mind['name']}, age {mind['age']:,} ticks", "bold")
    if mind["kind"]:
        yield Text(f"Its mind is {mind['kind']}, whose inside only that class can read.")
        return
    memory = Table("looks", "ABCDEF -+t", "worth", "touches", "word", box=box.SIMPLE_HEAD)
    memory.caption = "Stance: - avoid, + approach, t touched"
    for entry in sorted(mind["world_memory"], key=lambda entry: entry["worth"]):
        word, core = entry["word"], entry["core"]
        memory.add_row(
            entry["appearance"],
            f"{core[:6]} {core[6:]}",
            Text(
                f"{entry['worth']:+.2f}", "dark_orange3" if entry["worth"] < 0 else "dodger_blue2"
            ),
            str(entry["touches"]),
            "-" if word is None else f"{word:2} {syllables(word)} {syllables(word, kana=True)}",
        )
    yield memory
    dispositions = Table("disposition", "weight", "0.1        1          10", box=box.SIMPLE_HEAD)
    for name, weight in mind["dispositions"].items():
        bar = "█" * max(1, round(BAR * (math.log10(weight) + 1) / 2))
        dispositions.add_row(name, f"{weight:5.2f}", Text(bar, "dodger_blue2"))
    yield dispositions
    rows = Table("", "", box=None, show_header=False)
    rows.add_row("mode", mind["mode"])
    rows.add_row("activation", " ".join(f"{level:+.1f}" for level in mind["activation"]))
    for comfort, spots in mind["spots"].items():
        rows.add_row(f"spots of {comfort}", "  ".join(f"({x:.0f}, {y:.0f})" for x, y in spots))
    rows.add_row("World Image", f"{mind['known_steps']} steps between places\n")
    yield rows


def _differences(differences: Mapping[str, Any]) -> Iterator[RenderableType]:
    yield Text("The second against the first", "bold")
    for key, value in differences.items():
        parts = [f"{n} ×{ratio:.2f}" for n, ratio in value.items()] if "ratios" in key else value
        yield f"  {key.replace('_', ' '):<19}{', '.join(parts) or '-'}"
