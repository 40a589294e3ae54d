"""The `atron` command. A subcommand's module is imported only when it is called."""

import atexit
import gc
import sys
from importlib import import_module
from typing import NoReturn

from atron.base.errors import AtronError
from atron.base.plain_text import masked
from atron.cli import streams

# name: (module in this package, its function or typer.Typer, one line for the help)
COMMANDS = {
    "run": ("run", "run", "Start a society: world, robots and monitor."),
    "resume": ("run", "resume", "Go on with a stopped or crashed run."),
    "fork": ("run", "fork", "Branch a run at a checkpoint, with settings changed."),
    "status": ("admin", "status", "Show a run's tick and who is present."),
    "kill": ("admin", "kill", "SIGKILL a robot; it stays down."),
    "respawn": ("admin", "respawn", "Bring a robot back from a snapshot."),
    "add": ("admin", "add", "Let a newborn join."),
    "invite": ("admin", "invite", "Issue a key for a robot on another machine."),
    "inspect": ("inspect", "inspect", "Look into a mind, or compare two."),
    "mind": ("mind", "mind", "Watch one of your robots' minds at work, in the browser."),
    "play": ("play", "play", "Be a robot yourself, in the browser."),
    "page": ("page", "page", "Print the address of a run's page, with its token."),
    "world": ("processes", "world", "Run the world alone."),
    "robot": ("processes", "robot", "Run one robot."),
    "monitor": ("processes", "monitor", "Attach a monitor to a world."),
    "view": ("watch", "view", "Replay a run in the browser."),
    "report": ("watch", "report", "Write a run as one HTML file."),
    "export": ("watch", "export", "Write a run as CSV or Parquet tables."),
    "experiment": ("experiment", "experiment", "Test a claim against its control."),
    "compare": ("compare", "compare", "Test a claim of your own against a control."),
    "sweep": ("sweep", "sweep", "Run every combination of some settings."),
    "scenario": ("scenario", "app", "List, write and check scenarios."),
    "check-robot": ("check_robot", "check_robot", "Test a program against the protocol."),
    "chaos": ("chaos", "chaos", "Kill a society's processes at random and check the damage."),
    "memory": ("memory", "memory", "A workbench for associative memories."),
    "som": ("som", "som", "Train a self-organising map."),
    "art": ("art", "art", "Cluster a table with ART."),
    "atra": ("atra", "app", "The picture-and-word demo."),
}


def main() -> None:
    streams.guard()
    try:
        try:
            _dispatch(*sys.argv[1:] or ["--help"])
        finally:
            streams.finish()
    except AtronError as error:
        _refuse(str(error))
    except BrokenPipeError:  # as after `| head`
        sys.exit(1)
    except OSError as error:
        if error.filename is None and error.errno is None:
            raise
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _refuse(message: str) -> NoReturn:
    print("atron:", "\n".join(map(masked, message.split("\n"))), file=sys.stderr)
    sys.exit(2)


def _dispatch(name: str, *arguments: str) -> None:
    if name in ("--help", "-h"):
        print(_help())
    elif name == "--version":
        print("atron", import_module("importlib.metadata").version("atron"))
    else:
        _call(name, list(arguments))


def _help() -> str:
    rows = "\n".join(f"  {name:<13}{line}" for name, (_, _, line) in COMMANDS.items())
    return (
        "Usage: atron COMMAND [OPTIONS]\n\nA laboratory for first-person robot societies.\n\n"
        f"Commands:\n{rows}\n\n`atron COMMAND --help` lists a command's options."
    )


def _call(name: str, arguments: list[str]) -> None:
    import difflib

    import typer

    if name not in COMMANDS:
        near = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, COMMANDS, 1))
        raise AtronError(f"there is no command {name!r}.{near} `atron --help` lists them.")
    # Libraries load many objects and no garbage. Seek less of it, and none on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    module, attribute, _ = COMMANDS[name]
    app = command = getattr(import_module(f"atron.cli.{module}"), attribute)
    if not isinstance(command, typer.Typer):
        app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
        app.command()(command)
    app(arguments, prog_name=f"atron {name}")
