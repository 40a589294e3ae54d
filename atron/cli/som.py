"""`atron som`: the colour map, or the map of a table."""

import itertools
import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console

from atron.base.errors import AtronError
from atron.cli import table_options as options
from atron.cli.options import Json
from atron.robot.memory import SOM
from atron.robot.memory.grid import Floats, Grid
from atron.robot.memory.som import LONGEST_SIDE, MOST_STEPS
from atron.workbench import csv_table, map_picture

_CLASSROOM = {"neighbourhood": "box", "rate": 0.1, "final_rate": 0.1, "steps": 1000}
_COLOURS_AT_ONCE = 10_000
_WIDEST_PRINTED = 40


def som(
    file: Annotated[Path | None, typer.Argument(help="A CSV file; without one, colours.")] = None,
    width: Annotated[int, typer.Option(min=1, max=LONGEST_SIDE)] = 10,
    height: Annotated[int, typer.Option(min=1, max=LONGEST_SIDE)] = 10,
    steps: Annotated[
        int | None, typer.Option(min=1, max=MOST_STEPS, help="Rows or colours to present.")
    ] = None,
    rate: Annotated[float | None, typer.Option(help="The winner's share of a step.")] = None,
    radius: Annotated[
        float | None, typer.Option(help="Start a shrinking Gaussian neighbourhood this wide.")
    ] = None,
    hexagonal: Annotated[bool, typer.Option("--hexagonal", help="Six neighbours a cell.")] = False,
    epochs: Annotated[int | None, typer.Option(help="Learn in so many batch passes.")] = None,
    standardise: Annotated[bool, typer.Option(help="Give every column equal weight.")] = True,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: Annotated[
        Path | None, typer.Option(help="The picture: .png, .svg or .pdf; for colours also .gif.")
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
    """Train a self-organising map on the rows of a CSV file, or watch one sort random colours."""
    picture = out or _unused_name()
    options.check_picture(picture, options.STILLS if file else (*options.STILLS, ".gif"))
    if not file and (epochs is not None or rows_file):
        raise AtronError("--epochs and --csv need a CSV file to learn from.")
    if epochs is not None and (steps or rate):
        raise AtronError("batch learning (--epochs) has neither --steps nor --rate.")
    options.check_outputs(file, picture, rows_file, save)

    grid = Grid(height, width, hexagonal)
    model = SOM(height, width, topology="hexagonal" if hexagonal else "rectangular")
    if not file:
        model.set_params(**_CLASSROOM if radius is None else {"steps": _CLASSROOM["steps"]})
    given = {"steps": steps, "rate": rate, "radius": radius, "epochs": epochs, "random_state": seed}
    model.set_params(**{name: value for name, value in given.items() if value is not None})
    model.set_params(method="online" if epochs is None else "batch")
    if file:
        selection = columns or (), ignore or (), keep or (), skip_incomplete, skip, footer
        dialect = csv_table.Dialect(encoding, separator, decimal, header, *selection)
        table = csv_table.read(file, dialect)
        _map_table(model, grid, table, standardise, picture, rows_file, as_json)
    else:
        _map_colours(model, grid, picture, as_json)
    if save:
        model.save(save)


def _map_colours(model: SOM, grid: Grid, picture: Path, as_json: bool) -> None:
    chance = np.random.default_rng(model.random_state)
    start, steps = chance.random((grid.rows, grid.cols, 3)), model.steps or 1
    model.set_params(init=start, final_rate=model.rate if model.neighbourhood == "box" else None)
    moving = picture.suffix.lower() == ".gif"
    shares = np.linspace(0, 1, 41) ** 2 if moving else np.array([0, 0.01, 0.03, 0.1, 0.3, 1])
    frames, done = {0: start}, 0
    with Console(stderr=True).status("Learning"):
        for stop in np.unique(np.ceil(shares[1:] * steps).astype(int)).tolist():
            while done < stop:
                model.partial_fit(chance.random((min(stop - done, _COLOURS_AT_ONCE), 3)))
                done = model.n_steps_
            frames[stop] = model.weights_
    model.set_params(init="random")
    (map_picture.film_colours if moving else map_picture.draw_colours)(picture, grid, frames)

    results = _results(model, chance.random((1000, 3)), model.weights_, picture)
    if as_json:
        print(json.dumps(results))
    else:
        print(f"A map {grid.cols} wide and {grid.rows} high has seen {steps:,} random colours.")
        _print_summary(results, "")


def _map_table(
    model: SOM,
    grid: Grid,
    table: csv_table.Table,
    standardise: bool,
    picture: Path,
    rows_file: Path | None,
    as_json: bool,
) -> None:
    X = table.standardised() if standardise else table.values
    with Console(stderr=True).status("Learning"):
        weights = model.fit(X).weights_
        if standardise:
            weights = weights * table.values.std(axis=0) + table.values.mean(axis=0)
        map_picture.draw_table(picture, grid, model, table, weights)
    results = _results(model, X, weights, picture)
    rows, cols = (part.tolist() for part in np.divmod(model.labels_, grid.cols))
    by_row = {"row": rows, "col": cols, "distance": model.distances(X).round(4).tolist()}
    if rows_file:
        options.write_rows(rows_file, table, by_row)
    if as_json:
        about = {"columns": table.names, "notes": table.notes, "standardised": standardise}
        cells = {"cells": list(zip(rows, cols, strict=True)), "labels": table.labels}
        print(json.dumps(about | results | cells))
        return
    options.describe(table)
    _print_summary(results, " (in standard deviations)" if standardise else "")
    if max(grid.rows, grid.cols) <= _WIDEST_PRINTED:
        hits = np.bincount(model.labels_, minlength=grid.cells).reshape(grid.rows, grid.cols)
        _print_map("Rows in each cell", grid, [[f"{n or '·'}" for n in row] for row in hits])
        _print_map("U-matrix", grid, [[f"{u:#.3g}" for u in row] for row in results["u_matrix"]])
    if not rows_file:
        options.print_rows(table, by_row)


def _results(model: SOM, X: Floats, weights: Floats, picture: Path) -> dict[str, Any]:
    return {
        "picture": str(picture),
        "quantisation_error": model.quantisation_error(X),
        "topographic_error": model.topographic_error(X),
        "weights": weights.tolist(),
        "u_matrix": model.u_matrix().tolist(),
    }


def _print_summary(results: dict[str, Any], unit: str) -> None:
    print(f"Quantisation error  {results['quantisation_error']:.4g}{unit}")
    print(f"Topographic error   {results['topographic_error']:.1%}")
    print(f"Picture             {results['picture']}")


def _print_map(title: str, grid: Grid, cells: list[list[str]]) -> None:
    width = 2 + max(len(cell) for row in cells for cell in row)
    print(f"\n{title}")
    for place, row in enumerate(cells):
        print(" " * int(grid.shift * width * (place % 2)) + "".join(c.rjust(width) for c in row))


def _unused_name() -> Path:
    names = itertools.chain(["som.png"], (f"som-{n}.png" for n in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())
