"""From a question to a table: `atron.sweep`.

table = atron.sweep(vary={"body.hearing": [10, 40]}, seeds=10, ticks=5000)
table.group_by("body.hearing").mean()
"""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import write_whole
from atron.lab.jobs import check_workers, run_jobs
from atron.lab.sweeps.folder import Note, occupied
from atron.lab.sweeps.runs import Figures, Trial, measure, measure_names, plan
from atron.scenario import Scenario

if TYPE_CHECKING:
    import polars as pl

SEEDS = 10
TICKS = 10_000
PLOTTED = ("agreement", "lexicon_score", "harm_per_food")
MOST_TOLD = 10  # failures; the table has them all


def sweep(
    scenario: str | Path | Scenario | None = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | Iterable[int] = SEEDS,
    ticks: int = TICKS,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    plot: Sequence[str] = PLOTTED,
) -> "pl.DataFrame":
    """Run every combination of the values in `vary` with every seed, and give a row for each run.

    `seeds` is a number, for 0, 1, ..., or the seeds themselves. `settings` hold in every run.
    With `out`, the tables and a plot of the measures in `plot` are written there, and runs that
    have ended there before are not run again. A failed run has a text in the column `error`.
    """
    varied = {key: _values(key, values) for key, values in (vary or {}).items()}
    fixed = {key: _plain(value) for key, value in (settings or {}).items()}
    plotted = list(dict.fromkeys([plot] if isinstance(plot, str) else plot or PLOTTED))
    for name in plotted:
        if name not in measure_names():
            raise AtronError(
                f"there is no measure {name!r}; there are {', '.join(measure_names())}."
            )
    check_workers(jobs)
    trials = plan(scenario, varied, fixed, seeds, _plain(ticks))
    folder = None if out is None else Path(out)
    nowhere: tuple[dict[str, Figures], Note] = {}, lambda key, figures: None
    keys = {trial.key for trial in trials}
    with occupied(folder, keys) if folder else contextlib.nullcontext(nowhere) as (finished, note):
        if finished:
            say(f"{len(finished)} of {len(keys)} runs have ended before.")
        failed = _run(trials, finished, note, jobs, scheduler)

        from atron.lab.sweeps import tables  # Polars starts threads, so it comes after the forks.

        table = tables.results(trials, finished, failed)
        if folder:
            _write(table, folder, list(varied), plotted)
    return table


def _run(
    trials: list[Trial],
    finished: dict[str, Figures],
    note: Note,
    jobs: int | None,
    scheduler: str | None,
) -> dict[str, str]:
    """Add the missing runs to `finished`, and return the errors of those that failed."""
    missing = {trial.key: trial for trial in trials if trial.key not in finished}
    # The long ones first, so that no core is left with one at the end.
    order = sorted(missing.values(), key=lambda t: -t.condition.ticks * t.condition.scenario.robots)
    failed: dict[str, str] = {}
    ended = run_jobs(measure, order, workers=jobs, scheduler=scheduler, label="runs", apart=True)
    with contextlib.closing(ended):
        for trial, result in ended:
            if isinstance(result, Exception):
                failed[trial.key] = f"{type(result).__name__}: {result}"[:1000]
                if len(failed) == 1 and not isinstance(result, AtronError):
                    say("\n".join(getattr(result, "__notes__", ())))
                if len(failed) <= MOST_TOLD:
                    say(f"The run {trial} failed: {failed[trial.key]}")
            else:
                note(trial.key, result)
                finished[trial.key] = result
    return failed


def _write(table: "pl.DataFrame", folder: Path, keys: list[str], plotted: list[str]) -> None:
    from atron.lab.sweeps import plot, tables

    tables.write(table, folder / "results.csv")
    tables.write(table, folder / "results.parquet")
    summary = tables.summary(table, keys, plotted)
    tables.write(summary, folder / "summary.csv")
    write_whole(folder / "plot.png", plot.plot(table, summary, keys, plotted))


def _values(key: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise AtronError(f"{key} is varied over a list of values, not over {values!r}.")
    return [_plain(value) for value in values]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
