"""`atron experiment`."""

from pathlib import Path
from typing import Annotated

import orjson
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, Exit, Option

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import write_whole
from atron.cli import options
from atron.lab.experiments import running, tables
from atron.lab.experiments.page import read_page, show_results
from atron.lab.experiments.plot import plot_result
from atron.scenario import parse_settings

Worlds = Annotated[int, Option(metavar="N", help="The number of drawn worlds.")]
FirstSeed = Annotated[int, Option(metavar="S", help="Seeds and drawn worlds count up from here.")]
Ticks = Annotated[int, Option(metavar="T", help="The length of a run.")]
STYLES = {"met": "green", "missed": "red", "not shown": "red", "opposite shown": "bold red"}


def experiment(
    names: Annotated[
        list[str], Argument(metavar="NAME...", help=f"all, or some of: {', '.join(running.NAMES)}.")
    ],
    seeds: Annotated[
        int, Option(metavar="N", help="The number of seeds in the default world.")
    ] = running.SEEDS,
    worlds: Worlds = running.WORLDS,
    first_seed: FirstSeed = 0,
    ticks: Ticks = running.TICKS,
    settings: options.Settings = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="The PNG to write; else one named after the run.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write NAME.json and NAME.png in this folder.")
    ] = None,
    page: Annotated[
        Path | None, Option(metavar="FILE", help="Rewrite this Markdown page's figures from --out.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Test a claim: treatment and controls on the same seeds, the effect, a verdict and a plot."""
    batches = running.batches(running.NAMES if names == ["all"] else names)
    if plot and sum(map(len, batches)) > 1:
        raise AtronError("--plot names one experiment's plot; for several, give --out DIR.")
    if page and not out:
        raise AtronError("--page shows the results that lie in a folder; give --out DIR too.")
    if page:
        read_page(page)
    if out:
        _make_folder(out)
    run = f"seeds{first_seed}-{first_seed + (seeds or worlds) - 1}-ticks{ticks}"
    plots = {
        name: writable(plot or (out / f"{name}.png" if out else Path(f"{name}-{run}.png")))
        for batch in batches
        for name in batch
    }
    failed = False
    for batch in batches:
        results = running.experiments(
            batch,
            seeds=seeds,
            worlds=worlds,
            first_seed=first_seed,
            ticks=ticks,
            settings=parse_settings(settings or ()),
            jobs=jobs,
            scheduler=scheduler,
        )
        for name, result in results.items():
            if isinstance(result, Exception):
                say(f"atron: {name} could not run: {_cause(result)}")
                failed = True
                continue
            if out:
                write_whole(out / f"{name}.json", orjson.dumps(result))
            if json:
                print(orjson.dumps(result | {"plot": str(plots[name])}).decode(), flush=True)
            else:
                _print(result)
            write_whole(plots[name], plot_result(result))
            say(f"Wrote {plots[name]}.")
        if page and out:
            show_results(page, out)
    if failed:
        raise Exit(2)


def writable(plot: Path) -> Path:
    """Checked before the runs, so that none is wasted."""
    if plot.is_dir() or not plot.parent.is_dir():
        raise AtronError(f"cannot write the plot {plot}: name a file in a folder that exists.")
    return plot


def _cause(error: Exception) -> str:
    """Any other error comes with its traceback, as when `--set` takes away what a trial needs."""
    if isinstance(error, AtronError):
        return str(error)
    return "\n".join([repr(error), *getattr(error, "__notes__", ())])


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AtronError(f"cannot make the folder {folder}: {error.strerror}") from None


def _print(result: running.Result) -> None:
    console = Console(highlight=False, markup=False)
    console.print(f"{result['experiment']}: {result['claim']} {tables.size(result)}")
    for where, findings in tables.by_place(result).items():
        table = Table(where, *tables.HEADINGS, box=box.SIMPLE_HEAD, pad_edge=False)
        for finding in findings:
            texts = [Text(text) for text in tables.cells(finding, result)]
            for text in texts[1:]:
                text.stylize(
                    next((s for e, s in STYLES.items() if text.plain.endswith(e)), "green")
                )
            table.add_row(finding["figure"], *texts)
        console.print(table)
    console.print(f"{result['verdict']} It took {result['cpu_seconds']:.0f} s of processor time.")
