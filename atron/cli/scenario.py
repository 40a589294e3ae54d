"""`atron scenario`: list the built-in ones, write one to start from, check one."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from atron.base.errors import AtronError
from atron.base.plain_text import masked
from atron.base.process import say
from atron.cli import options
from atron.scenario import built_in, load_scenario, parse_settings, template

app = Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def scenario(context: Context) -> None:
    """List, write and check scenarios. With no command it lists the built-in ones."""
    if context.invoked_subcommand is None:
        list_them()
        say("\n`atron scenario new FILE --from NAME` writes one out, with every key explained.")


@app.command("list")
def list_them() -> None:
    """List the built-in scenarios."""
    width = max(map(len, built_in()))
    for name, path in built_in().items():
        first_line = path.read_text(encoding="utf-8").partition("\n")[0]
        print(f"{name:<{width}}  {first_line.removeprefix('# ')}")


@app.command()
def new(
    file: Annotated[Path | None, Argument(help="A new file; else it is printed.")] = None,
    source: Annotated[
        str, Option("--from", metavar="SCENARIO", help="A built-in name or a file.")
    ] = "default",
    settings: options.Settings = None,
) -> None:
    """Write a scenario to start from, with every key and what it means."""
    text = template.template(load_scenario(source, parse_settings(settings or ())))
    if file is None:
        print(text, end="")
        return
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise AtronError(f"cannot write {file}: {error.strerror}.") from None
    say(f"Wrote {file}. `atron run {file}` runs it.")


@app.command()
def check(
    source: Annotated[str, Argument(metavar="SCENARIO", help="A TOML file or a built-in name.")],
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Check a scenario without running it. With --json, print all of it as it is understood."""
    from atron.runner.sandbox.import_check import vet

    found = load_scenario(source, parse_settings(settings or ()))
    vet(found)
    if as_json:
        print(found.model_dump_json())
        return
    things = ", ".join(f"{masked(name)} {kind.count}" for name, kind in found.things.items())
    print(f"{masked(source)} is valid.")
    print(f"robots    {found.robots}" + (f", own minds {len(found.minds)}" if found.minds else ""))
    print(f"field     {found.field.width} by {found.field.height}, villages {len(found.villages)}")
    print(f"things    {things or 'none'}")
    print(f"schedule  {len(found.schedule)}")


@app.command()
def schema(
    source: Annotated[
        str | None, Argument(metavar="[SCENARIO]", help="One whose rules' settings to include.")
    ] = None,
) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    print(json.dumps(template.schema(load_scenario(source)), indent=2))
