"""`atron art`: cluster a table with ART-1 or ART-2."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from rich.console import Console

from atron.base.errors import AtronError
from atron.base.plain_text import printable
from atron.cli import table_options as options
from atron.cli.options import Json
from atron.robot.memory import ART1, ART2
from atron.robot.memory.art import SearchStep
from atron.robot.memory.vectors import Floats
from atron.workbench import csv_table

_SWEEPS = {
    ART1: (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99),
    ART2: (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999),
}
# High vigilance gives nearly every row a node, and that takes rows² of time.
_MOST_SWEPT = 3000
_MOST_TRACED = 2000
_MOST_TEMPLATES_PRINTED = 50


def art(
    file: Annotated[Path, typer.Argument(help="A CSV file with one input in each row.")],
    vigilance: Annotated[
        float | None, typer.Option(help="From 0 to below 1; 0.5 for ART-1 and 0.9 for ART-2.")
    ] = None,
    kind: Annotated[
        Literal["art1", "art2"] | None, typer.Option(help="art1 if all values are 0 or 1.")
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show the search for each row.")] = False,
    rate: Annotated[float | None, typer.Option(help="Learning rate; 1 is fast learning.")] = None,
    max_nodes: Annotated[int | None, typer.Option(help="The most categories.")] = None,
    epochs: Annotated[int, typer.Option(help="The most passes over the rows.")] = 1,
    complement: Annotated[
        bool, typer.Option("--complement", help="ART-1: let zeros count as much as ones.")
    ] = False,
    standardise: Annotated[
        bool, typer.Option("--standardise", help="ART-2: give every column equal weight.")
    ] = False,
    rows_file: options.RowsFile = None,
    save: options.Save = None,
    as_json: Json = False,
    columns: options.Columns = None,
    ignore: options.Ignore = None,
    skip_incomplete: options.SkipIncomplete = False,
    header: options.Header = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Sort a CSV file's rows into categories, and show how their number moves with vigilance."""
    options.check_outputs(file, rows_file, save)
    dialect = csv_table.Dialect(
        encoding, separator, decimal, header, columns or (), ignore or (), skip_incomplete
    )
    table = csv_table.read(file, dialect)
    X = table.standardised() if standardise else table.values
    binary = kind == "art1" if kind else bool(np.isin(X, (0, 1)).all())
    if complement and not binary:
        raise AtronError("--complement is for ART-1, whose values are all 0 or 1.")
    if not binary and X.shape[1] == 1:
        raise AtronError("ART-2 sorts rows by their direction, which takes two columns or more.")
    _check_rows(file, table, X, binary, complement)
    model = ART1(complement=complement) if binary else ART2()
    given = {"vigilance": vigilance, "rate": rate, "max_nodes": max_nodes, "epochs": epochs}
    model.set_params(**{name: value for name, value in given.items() if value is not None})
    if trace and (epochs != 1 or len(X) > _MOST_TRACED):
        raise AtronError(f"--trace follows one pass over {_MOST_TRACED:,} rows at most.")

    with Console(stderr=True).status("Learning"):
        labels = model.fit(X).labels_
        counts = {
            level: _twin(model, vigilance=level).fit(X[:_MOST_SWEPT]).n_nodes_
            for level in sorted({*_SWEEPS[type(model)], model.vigilance})
        }
    by_row = {"category": labels.tolist()}
    if rows_file:
        options.write_rows(rows_file, table, by_row)
    if save:
        model.save(save)
    if as_json:
        print(
            json.dumps(
                _results(model, table, counts) | ({"trace": _trials(model, X)} if trace else {})
            )
        )
        return
    options.describe(table)
    if trace:
        _print_trace(_twin(model), table, X)
    _print_templates(model)
    _print_sweep(counts, model.vigilance, len(X))
    if not rows_file:
        options.print_rows(table, by_row)


def _check_rows(
    file: Path, table: csv_table.Table, X: Floats, binary: bool, complement: bool
) -> None:
    """The library would refuse these rows too, but cannot name their lines."""
    if binary and not np.isin(X, (0, 1)).all():
        row, column = np.argwhere(~np.isin(X, (0, 1)))[0]
        raise AtronError(
            f"{file}: line {table.lines[row]} has {X[row, column]:g} for"
            f" {table.names[column]!r}; ART-1 takes only 0 and 1."
        )
    if not complement and not X.any(axis=1).all():
        advice = " With --complement, zeros count too." if binary else ""
        line = table.lines[X.any(axis=1).argmin()]
        raise AtronError(f"{file}: line {line} is all zero, which ART cannot match.{advice}")


def _twin(model: ART1 | ART2, **changes: Any) -> ART1 | ART2:
    return type(model)(**model.get_params() | changes)


def _results(
    model: ART1 | ART2, table: csv_table.Table, counts: dict[float, int]
) -> dict[str, Any]:
    return {
        "columns": table.names,
        "notes": table.notes,
        "kind": type(model).__name__.lower(),
        "vigilance": model.vigilance,
        "categories": model.labels_.tolist(),
        "labels": table.labels,
        "templates": model.templates_.tolist(),
        "sweep": [{"vigilance": level, "categories": count} for level, count in counts.items()],
        "swept_rows": min(len(table.values), _MOST_SWEPT),
    }


def _trials(model: ART1 | ART2, X: Floats) -> list[list[dict[str, Any]]]:
    def plain(trial: SearchStep) -> dict[str, Any]:
        return asdict(trial) | ({} if math.isfinite(trial.choice) else {"choice": None})

    twin = _twin(model)
    return [list(map(plain, twin.trace(x))) for x in X]


def _print_trace(model: ART1 | ART2, table: csv_table.Table, X: Floats) -> None:
    passes, fails = (">", "≤") if isinstance(model, ART1) else ("≥", "<")
    for item, x in enumerate(X):
        label = f" ({printable(table.labels[item])})" if table.labels else ""
        print(f"\nItem {item + 1}{label}: {_shown(model, x)}")
        before = model.templates_ if item else np.empty((0, 0))
        trials = model.trace(x)
        for turn, trial in enumerate(trials):
            node = f"{'free ' if trial.free else ''}node {trial.node}"
            choice = f", with {trial.choice:.3f}" if math.isfinite(trial.choice) else ""
            template = "no template yet" if trial.free else _shown(model, before[trial.node])
            sign = passes if trial.resonates else fails
            stage, verb = ("search", "is next") if turn else ("recognition", "leads")
            print(f"  {stage:13}{node} {verb}{choice}")
            print(f"  comparison   {template}: match {trial.match:.3f} {sign} {model.vigilance:g}")
            if trial.resonates:
                learnt = _shown(model, model.templates_[trial.node])
                print(f"  resonance    node {trial.node} learns {learnt}")
            else:
                print(f"  reset        node {trial.node} is switched off")
        if not trials[-1].resonates:
            print("  search       no node is left: unclassified (-1)")


def _print_templates(model: ART1 | ART2) -> None:
    name = "ART-1" if isinstance(model, ART1) else "ART-2"
    strays = np.count_nonzero(model.labels_ < 0)
    sizes = np.bincount(model.labels_[model.labels_ >= 0], minlength=model.n_nodes_)
    count = f"{model.n_nodes_:,} {'category' if model.n_nodes_ == 1 else 'categories'}"
    print(f"\n{name} at vigilance {model.vigilance:g}: {count}", end="")
    print(f"; rows unclassified (-1): {strays:,}" if strays else "")
    print(" category     rows  template")
    for node, template in enumerate(model.templates_[:_MOST_TEMPLATES_PRINTED]):
        print(f"{node:9}{sizes[node]:9}  {_shown(model, template)}")
    if model.n_nodes_ > _MOST_TEMPLATES_PRINTED:
        print(f"… and {model.n_nodes_ - _MOST_TEMPLATES_PRINTED:,} more; --json gives them all.")


def _print_sweep(counts: dict[float, int], chosen: float, rows: int) -> None:
    print(
        "\nvigilance  categories" + (f" of the first {_MOST_SWEPT:,} rows" * (rows > _MOST_SWEPT))
    )
    for level, count in counts.items():
        bar = "█" * math.ceil(30 * count / max(counts.values()))
        print(f"{level:9g}{count:12,}  {bar}{' ←' if level == chosen else ''}")


def _shown(model: ART1 | ART2, row: Any) -> str:
    if isinstance(model, ART1):
        return "".join("●" if bit else "○" for bit in row)
    return " ".join(f"{value:6.3f}" for value in row)
