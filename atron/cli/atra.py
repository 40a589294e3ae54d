"""`atron atra`: the page, and `hear` and `leak` on a memory file."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from atron.atra import Atra
from atron.atra.memory import editing
from atron.atra.words import spelling
from atron.base.errors import AtronError
from atron.base.plain_text import printable

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_USUAL_FILE = Path("atra.npz")

MemoryFile = Annotated[Path | None, typer.Option("--memory", "-m", help="By default atra.npz.")]
Rule = Annotated[
    Literal["hebb", "projection"] | None,
    typer.Option(help="How a new memory learns: hebb, or projection, which confuses less."),
]


@app.callback(invoke_without_command=True)
def page(
    context: typer.Context,
    port: Annotated[int, typer.Option(help="0 finds a free one.")] = 8001,
    memory: Annotated[
        Path | None, typer.Option("--memory", "-m", help="Keep what is heard in this file.")
    ] = None,
    rule: Rule = None,
    browser: Annotated[
        bool, typer.Option(help="Open the page, when started from a terminal.")
    ] = True,
) -> None:
    """Show Atra a picture and say a word; later the picture lets the word leak.

    With no command, serve the page on this machine.
    """
    context.obj = memory, rule
    if context.invoked_subcommand:
        return
    from atron.atra import page

    served = page.page(memory, rule, port)
    print(served.address, flush=True)
    print("Atra is listening. Ctrl-C ends it.", file=sys.stderr)
    if browser and sys.stdout.isatty():
        typer.launch(served.address)
    served.run()


@app.command()
def hear(
    context: typer.Context,
    picture: Path,
    word: str,
    times: Annotated[int, typer.Option(min=1, help="How often the word is said.")] = 1,
    memory: MemoryFile = None,
    rule: Rule = None,
) -> None:
    """Let Atra hear WORD while it sees PICTURE."""
    outer_memory, outer_rule = context.obj
    with editing(memory or outer_memory or _USUAL_FILE, rule or outer_rule) as atra:
        atra.hear(picture, word, times)
    print(f"{spelling(word)}: heard ×{atra.heard[spelling(word)]}")


@app.command()
def leak(
    context: typer.Context,
    pictures: list[Path],
    gradual: Annotated[
        bool,
        typer.Option("--gradual", help="Let the word out letter by letter as it gets clearer."),
    ] = False,
    scores: Annotated[bool, typer.Option("--scores", help="List the candidates.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON a picture.")] = False,
    memory: MemoryFile = None,
) -> None:
    """Show Atra each of the PICTURES, and print what leaks."""
    file = memory or context.obj[0] or _USUAL_FILE
    if not file.exists():
        raise AtronError(f"there is no memory {file}; `atron atra hear PICTURE WORD` starts one.")
    atra = Atra.load(file)
    for picture in pictures:
        leaked = atra.leak(picture)
        if as_json:
            print(
                json.dumps({"picture": str(picture), **leaked.as_json(), "scores": leaked.scores})
            )
            continue
        text = leaked.gradual if gradual else leaked.text
        print(f"{printable(str(picture))}: {text}" if len(pictures) > 1 else text)
        for candidate in leaked.candidates if scores else []:
            print(f"  {candidate.score:+.3f}  heard ×{candidate.heard:<3} {candidate.word}")
