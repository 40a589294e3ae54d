"""`atron art`: cluster a table with an ART or a stack of them, or show ART-3's search."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from rich.console import Console

from atron.base.errors import AtronError
from atron.cli import table_options as options
from atron.cli.options import Json
from atron.robot.memory import ART1, ART2, ART3, StackedART
from atron.robot.memory.art import ART, SearchStep
from atron.robot.memory.vectors import Floats
from atron.workbench import art3_example, art_report, csv_table

_KINDS: dict[str, ART] = {
    "art1": ART1(),
    "art2": ART2(),
    "art2-full": ART2(0.98, field="full"),
    "art3": ART3(),
}
_NEAR_ONE = (0, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99, 0.999)
# The vigilances, and the most rows: at high vigilance the time grows as rows².
_SWEEPS = {
    "art1": ((0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99), 3000),
    "art2": ((0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999), 3000),
    "art2-full": (_NEAR_ONE, 3000),
    "art3": (_NEAR_ONE, 150),
}
_MOST_TRACED = 2000


def art(
    file: Annotated[Path | None, typer.Argument(help="A table with one input in each row.")] = None,
    vigilance: Annotated[
        list[float] | None,
        typer.Option(help="From 0 to below 1. Give it several times, rising, for a stack."),
    ] = None,
    kind: Annotated[
        Literal["art1", "art2", "art2-full", "art3"] | None,
        typer.Option(help="By default art1 if all values are 0 or 1, else art2."),
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show the search for each row.")] = False,
    rate: Annotated[float | None, typer.Option(help="Learning rate; 1 is fast learning.")] = None,
    max_nodes: Annotated[
        int | None, typer.Option(help="The most categories; in a stack, under one parent.")
    ] = None,
    epochs: Annotated[int, typer.Option(help="The most passes over the rows.")] = 1,
    complement: Annotated[
        bool, typer.Option("--complement", help="ART-1: let zeros count as much as ones.")
    ] = False,
    standardise: Annotated[
        bool, typer.Option("--standardise", help="ART-2: give every column equal weight.")
    ] = False,
    feed: Annotated[
        Literal["rows", "output"],
        typer.Option(help="What a coarser level of a stack sorts; output is for art3."),
    ] = "rows",
    example: Annotated[
        bool, typer.Option("--example", help="Run the four searches of the ART-3 paper.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="Draw the tree or the example: .png, .svg or .pdf.")
    ] = None,
    rows_file: options.RowsFile = None,
    save: options.Save = None,
    as_json: Json = False,
    columns: options.Columns = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    skip_incomplete: options.SkipIncomplete = False,
    skip: options.Skip = 0,
    footer: options.Footer = None,
    header: options.Header = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Sort a table's rows into categories, or with several vigilances into a tree of them."""
    vigilances = vigilance or []
    if example == bool(file):
        raise AtronError("give either a table to sort or --example.")
    if example and (vigilances or rows_file or save):
        raise AtronError("--example has its own vigilances, and nothing for --csv or --save.")
    if file and len(vigilances) < 2 and (out or feed != "rows"):
        raise AtronError("--out and --feed are for a stack: give --vigilance twice or more.")
    if feed == "output" and kind != "art3":
        raise AtronError("--feed output needs --kind art3.")
    if out:
        options.check_picture(out, options.STILLS)
    options.check_outputs(file, rows_file, save, out)
    if not file:
        return _show_example(out, as_json)

    selection = columns or (), ignore or (), keep or (), skip_incomplete, skip, footer
    table = csv_table.read(
        file, csv_table.Dialect(encoding, separator, decimal, header, *selection)
    )
    X = table.standardised() if standardise else table.values
    chosen = kind or ("art1" if np.isin(X, (0, 1)).all() else "art2")
    _check_rows(file, table, X, chosen, complement)
    if trace and (epochs != 1 or len(X) > _MOST_TRACED):
        raise AtronError(f"--trace follows one pass over {_MOST_TRACED:,} rows at most.")
    given = {"rate": rate, "max_nodes": max_nodes, "epochs": epochs}
    given |= {"complement": complement or None}
    settings = {name: value for name, value in given.items() if value is not None}
    model = _model(_KINDS[chosen].clone().set_params(**settings), vigilances, feed)

    with Console(stderr=True).status("Learning"):
        model.fit(X)
        if isinstance(model, StackedART):
            results, report, by_row = _of_stack(model, table, out)
        else:
            results, report, by_row = _of_one(model, chosen, X)
    if rows_file:
        options.write_rows(rows_file, table, by_row)
    if save:
        model.save(save)
    if as_json:
        about: dict[str, Any] = {"columns": table.names, "notes": table.notes, "kind": chosen}
        about |= {"categories": model.labels_.tolist(), "labels": table.labels}
        if trace:
            twin = model.clone()
            results["trace"] = [_plain(twin.trace(x)) for x in X]
        return print(json.dumps(about | results))
    options.describe(table)
    if trace:
        print(*art_report.trace(model.clone(), X, table.labels), sep="\n")
    print("", *report, sep="\n")
    return None if rows_file else options.print_rows(table, by_row)


def _model(level: ART, vigilances: list[float], feed: str) -> ART | StackedART:
    if feed == "output":
        level.set_params(code="distributed")
    levels = [level.clone().set_params(vigilance=each) for each in vigilances] or [level]
    return StackedART(levels, feed=feed) if len(levels) > 1 else levels[0]


# The results for --json, the lines to print, and the columns that go with the rows.
_Outcome = tuple[dict[str, Any], list[str], dict[str, list[int]]]


def _of_one(model: ART, kind: str, X: Floats) -> _Outcome:
    vigilances, most = _SWEEPS[kind]
    counts = {
        each: model.clone().set_params(vigilance=each).fit(X[:most]).n_nodes_
        for each in sorted({*vigilances, model.vigilance})
    }
    results = {
        "vigilance": model.vigilance,
        "templates": model.templates_.tolist(),
        "sweep": [{"vigilance": each, "categories": count} for each, count in counts.items()],
        "swept_rows": min(len(X), most),
    }
    sweep = art_report.sweep(counts, model.vigilance, most, len(X))
    return results, [*art_report.templates(model), "", *sweep], {"category": model.labels_.tolist()}


def _of_stack(stack: StackedART, table: csv_table.Table, out: Path | None) -> _Outcome:
    roots = art_report.branches(stack, table.labels)
    if out:
        from atron.workbench.art_picture import draw_tree  # matplotlib takes half a second.

        draw_tree(out, roots, [art_report.name(level) for level in stack.levels])
    results = {
        "vigilances": [level.vigilance for level in stack.levels],
        "levels": stack.levels_.tolist(),
        "parents": [parents.tolist() for parents in stack.parents_],
        "templates": [templates.tolist() for templates in stack.templates_],
    }
    by_row = {f"level_{n + 1}": column for n, column in enumerate(stack.levels_.T.tolist())}
    return results, list(art_report.tree(stack, roots)), by_row


def _show_example(out: Path | None, as_json: bool) -> None:
    cases = art3_example.cases()
    if out:
        from atron.workbench.art_picture import draw_searches

        draw_searches(out, cases)
    turns = {case.title: art3_example.turns(case.run()) for case in cases}
    if as_json:
        print(json.dumps({title: [t._asdict() for t in each] for title, each in turns.items()}))
        return
    for title, each in turns.items():
        print(title, *(f"  node {n} from {a:.3f} to {b:.3f}" for n, a, b in each), sep="\n")


def _check_rows(file: Path, table: csv_table.Table, X: Floats, kind: str, complement: bool) -> None:
    """The library would refuse these rows too, but cannot name their lines."""
    if complement and kind != "art1":
        raise AtronError("--complement is for ART-1, whose values are all 0 or 1.")
    if kind != "art1" and X.shape[1] == 1:
        raise AtronError("this ART sorts rows by their direction, which takes two columns or more.")
    wrong = ~np.isin(X, (0, 1)) if kind == "art1" else (X < 0) & (kind == "art3")
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        rule = "ART-1 takes only 0 and 1" if kind == "art1" else "ART-3 takes no negative values"
        cause = ", which --standardise makes" if X is not table.values and kind == "art3" else ""
        raise AtronError(
            f"{file}: line {table.lines[row]} has {X[row, column]:g} for"
            f" {table.names[column]!r}; {rule}{cause}."
        )
    if not complement and not X.any(axis=1).all():
        advice = " With --complement, zeros count too." if kind == "art1" else ""
        line = table.lines[X.any(axis=1).argmin()]
        raise AtronError(f"{file}: line {line} is all zero, which ART cannot match.{advice}")


def _plain(search: SearchStep | list[Any]) -> Any:
    if isinstance(search, list):
        return list(map(_plain, search))
    return asdict(search) | ({} if math.isfinite(search.choice) else {"choice": None})
