"""`atron memory`: the workbench, at a prompt or from a script."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from atron.base.errors import AtronError
from atron.workbench.patterns import HELP, Workbench


def memory(
    script: Annotated[
        Path | None, typer.Argument(help="A file of commands; without one, standard input.")
    ] = None,
    commands: Annotated[
        list[str] | None, typer.Option("--do", "-c", help="Commands, with ; between them.")
    ] = None,
    rule: Annotated[
        Literal["associatron", "hebb", "coactive", "projection"],
        typer.Option(help="Nakano's Associatron, or a Hopfield net with one of three rules."),
    ] = "associatron",
    size: Annotated[
        int | None, typer.Option(min=1, help="Cells; by default as in the first pattern.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For random patterns.")] = 0,
) -> None:
    """Make patterns, store them, and recall them from cues. `help` lists the commands.

    For example: atron memory -c "make a ++--+; store a 3; recall +??-?"
    """
    bench = Workbench(rule, size, seed)
    if not script and not commands and sys.stdin.isatty():
        return _converse(bench)
    lines = [*(_read(script) if script or not commands else []), *(commands or [])]
    for number, command in _commands(lines):
        try:
            print(bench.do(command))
        except AtronError as error:
            raise AtronError(f"line {number}, {command[:60]!r}: {error}") from None
    return None


def _converse(bench: Workbench) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (Importing it gives `input` editing and history.)
    print(HELP)
    for _, command in _commands(_typed()):
        try:
            print(bench.do(command))
        except AtronError as error:
            print(f"atron: {error}", file=sys.stderr)


def _typed() -> Iterator[str]:
    try:
        while True:
            yield input("\nmemory> ")
    except (EOFError, KeyboardInterrupt):
        print()


def _read(script: Path | None) -> list[str]:
    try:
        data = script.read_bytes() if script else sys.stdin.buffer.read()
        return data.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise AtronError(f"cannot read {script}: {error.strerror}.") from None
    except UnicodeError:
        raise AtronError(f"{script or 'the input'} is not UTF-8 text.") from None


def _commands(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each command with its line number, up to `quit`. A comment starts at #."""
    for number, line in enumerate(lines, 1):
        for command in filter(None, map(str.strip, line.partition("#")[0].split(";"))):
            if command.lower() in ("quit", "exit"):
                return
            yield number, command
