"""`atron inspect`."""

import contextlib
import io
import math
import tempfile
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
from atron.base.plain_text import masked
from atron.base.storage import is_occupied, write_whole
from atron.cli import options
from atron.mind_view.stored import scenario_around, society_snapshots
from atron.monitor.measures.lexicon import syllables
from atron.robot.portrait import contrast, portrait
from atron.robot.snapshot import Snapshot

BAR = 24  # cells, for the two decades of a disposition


def inspect(
    snapshot: Annotated[
        Path, Argument(help="Such as DIR/robots/r1/snapshot.atron, or DIR/world/1000.society.")
    ],
    other: Annotated[Path | None, Argument(help="A second snapshot, to compare with.")] = None,
    robots: Annotated[
        list[str] | None,
        Option("--robot", metavar="NAME", help="Whose mind in a .society file; twice to compare."),
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE.html", help="Write a page too.")] = None,
    load: Annotated[
        bool, Option("--load", help="With --html: load a mind of your own, for its pictures.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """The owner's view of a mind: age, WorldMemory, words and dispositions."""
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise AtronError(f"the page's name must end in .html, and {html} does not.")
    paths = [path for path in (snapshot, other) if path]
    if robots and all(path.suffix != ".society" for path in paths):
        raise AtronError("--robot chooses among the minds of a .society file, and none is given.")
    found = [(path, each) for path in paths for each in _snapshots(path, robots or [])]
    everyone = snapshot.suffix == ".society" and not (robots or other)
    if (everyone and html) or (len(found) > 2 and not everyone):
        names = ", ".join(dict.fromkeys(each.name for _, each in found))
        raise AtronError(f"choose one mind, or two to compare, with --robot NAME: {names}.")
    minds = [portrait(each) for _, each in found]
    compared = len(minds) == 2 and not everyone
    if compared and any(mind["kind"] for mind in minds):
        raise AtronError("only built-in minds can be compared.")
    differences = contrast(*minds) if compared else None

    console = Console(record=True, highlight=False, file=io.StringIO() if as_json else None)
    for mind in minds:
        console.print(*_mind(mind))
    if differences:
        console.print(*_differences(differences), sep="\n")
    if as_json and everyone:
        print(orjson.dumps({"minds": minds}).decode())
    elif as_json:
        both = {"first": minds[0], "second": minds[-1], "differences": differences}
        print(orjson.dumps(both if compared else minds[0]).decode())
    if html:
        write_whole(html, _page(found, load, console.export_text()))


def _snapshots(path: Path, names: list[str]) -> list[Snapshot]:
    if path.suffix != ".society":
        if path.name != "snapshot.atron" or not is_occupied(path.parent):
            return [Snapshot.read(path)]
        from atron.mind_view.view import View, revive_stock

        return [View(path, revive_stock, scenario_around(path)[0]).present()]
    held = society_snapshots(path)
    for name in set(names) - held.keys():
        raise AtronError(f"{path} holds no robot {name}, only {', '.join(held)}.")
    return [held[name] for name in names or held]


def _page(found: list[tuple[Path, Snapshot]], load: bool, text: str) -> bytes:
    """Of the last mind. If there are two, it is compared with the first."""
    from atron.mind_view.server import one_file

    *firsts, still = (_still(path, snapshot, load) for path, snapshot in found)
    for first in firsts:
        still["selves"]["first"] = frame = first["frame"]
        outline = {key: frame[key] for key in ("name", "tick", "age")}
        still["frame"]["selves"].insert(0, outline | {"key": "first"})
    return one_file(still, scenario_around(found[-1][0])[0], text)


def _still(path: Path, snapshot: Snapshot, load: bool) -> dict[str, Any]:
    from atron.mind_view.reader import Reader
    from atron.mind_view.view import View, revive_stock

    scenario, seed = scenario_around(path)
    with contextlib.ExitStack() as stack:
        if path.suffix == ".society":
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="atron-")), "mind")
            snapshot.write(path)
        if not load:
            return View(path, revive_stock, scenario).still()
        reader = stack.enter_context(contextlib.closing(Reader(path, scenario, seed)))
        still: dict[str, Any] = reader.ask("still").result()
        if fault := still["frame"]["fault"]:
            raise AtronError(fault)
        return still


def _mind(mind: Mapping[str, Any]) -> Iterator[RenderableType]:
    yield Text(f"{mind['name']}, age {mind['age']:,} ticks", "bold")
    if mind["kind"]:
        yield Text(f"Its mind is {masked(mind['kind'])}, whose inside only that class can read.")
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
