"""From a question to a table: `atron.sweep`.

table = atron.sweep(vary={"body.hearing": [10, 40]}, seeds=10, ticks=5000)
table.group_by("body.hearing").mean()
"""

import contextlib
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atron.base.errors import AtronError
from atron.base.plain_text import printable
from atron.base.process import say
from atron.base.storage import write_whole
from atron.lab.jobs import DEADLINE, Process, check_workers, run_jobs
from atron.lab.sweeps.folder import Finished, occupied
from atron.lab.sweeps.plan import PlannedRun, Source, plan
from atron.lab.sweeps.runs import execute
from atron.lab.sweeps.user_code import UsersMeasure
from atron.monitor.measures.catalog import MEASURES

if TYPE_CHECKING:
    import polars as pl

SEEDS = 10
TICKS = 10_000
PLOTTED = ("agreement", "lexicon_score", "harm_per_food")
MOST_TOLD = 10  # failures; the table has them all


def sweep(
    scenario: Source = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    worlds: int | Iterable[int | str | Path] | None = None,
    seeds: int | Iterable[int] = SEEDS,
    ticks: int = TICKS,
    settings: Mapping[str, Any] | None = None,
    measures: Mapping[str, UsersMeasure | str] | None = None,
    every: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    deadline: float = DEADLINE,
    out: str | os.PathLike[str] | None = None,
    plot: Sequence[str] = (),
) -> "pl.DataFrame":
    """Run every combination of the values in `vary` with every seed, and give a row for each run.

    `seeds` is a number, for 0, 1, ..., or the seeds themselves; `worlds` names drawn worlds in the
    same way. `settings` hold in every run, and `arms` are named dicts of further settings.
    `measures` are functions of a run's records, each of which gives a column. With `every`, a run
    has a row for each such `tick`, with the figures of a run that had ended there.

    With `out`, the tables and a plot of the measures in `plot` are written there, and runs that
    have ended there before are not run again. A failed run has a text in the column `error`; so
    has one whose mind, rule or measure has not returned for `deadline` seconds.
    """
    check_workers(jobs)
    if not isinstance(deadline, int | float) or not deadline > 0:
        raise AtronError(f"the deadline is a number of seconds above 0, not {deadline!r}.")
    runs = plan(
        scenario,
        vary=vary or {},
        arms=arms or {},
        settings=settings or {},
        worlds=worlds,
        seeds=seeds,
        ticks=ticks,
        every=every,
        measures=measures or {},
    )
    plotted = _plotted([plot] if isinstance(plot, str) else plot, own=[*(measures or ())])
    planned = {run.key: run for run in runs}
    folder = None if out is None else Path(out)
    with occupied(folder, planned, remote=bool(scheduler)) as finished:
        if finished.outcomes:
            say(f"{len(finished.outcomes)} of {len(planned)} runs have ended before.")
        missing = [run for key, run in planned.items() if key not in finished.outcomes]
        failed = _run(missing, finished, jobs, scheduler, deadline)

        from atron.lab.sweeps import tables  # Polars starts threads, so it comes after the forks.

        table = tables.results(runs, finished.outcomes, failed)
        keys = ["arm"] * bool(arms) + [*(vary or ())]
        for key in tables.without_effect(table, keys):
            say(f"{key} made no difference: each of its values gave the very same figures.")
        if folder:
            _write(table, folder, keys, plotted)
    return table


def _plotted(names: Sequence[str], own: list[str]) -> list[str]:
    for name in names:
        if name not in (known := [*MEASURES, *own]):
            raise AtronError(f"there is no measure {name!r}; there are {', '.join(known)}.")
    return list(dict.fromkeys(names or [*PLOTTED, *own]))


def _run(
    runs: list[PlannedRun],
    finished: Finished,
    jobs: int | None,
    scheduler: str | None,
    deadline: float,
) -> dict[str, str]:
    """Add the runs to `finished`, and return the errors of those that failed."""
    for run in runs:
        run.condition.code.digests  # noqa: B018  Taken once here, and not in every fork.
    ended = run_jobs(
        execute,
        # The long ones first, so that no core is left with one at the end.
        sorted(runs, key=lambda run: -run.condition.ticks * run.condition.scenario.robots),
        workers=jobs,
        scheduler=scheduler,
        label="runs",
        apart=True,
        deadline=deadline,
        process=_process_for(runs),
    )
    failed: dict[str, str] = {}
    with contextlib.closing(ended):
        for run, result in ended:
            error = result if isinstance(result, Exception) else finished.add(run.key, result)
            if error:
                failed[run.key] = f"{type(error).__name__}: {error}"[:1000]
                if len(failed) == 1 and not isinstance(error, AtronError):
                    for note in getattr(error, "__notes__", ()):
                        say(note)
                if len(failed) <= MOST_TOLD:
                    say(printable(f"The run {run} failed: {failed[run.key]}"))
    return failed


def _process_for(runs: list[PlannedRun]) -> Process:
    # Once Polars has been used, it waits for ever in a fork.
    if "polars" in sys.modules and any(run.condition.code.uses("polars") for run in runs):
        return "fresh"
    return "fork" if any(run.condition.code for run in runs) else "shared"


def _write(table: "pl.DataFrame", folder: Path, keys: list[str], plotted: list[str]) -> None:
    from atron.lab.sweeps import plot, tables

    tables.write(table, folder / "results.csv")
    tables.write(table, folder / "results.parquet")
    summary = tables.summary(table, keys, plotted)
    tables.write(summary, folder / "summary.csv")
    tables.write(tables.effects(table, keys, plotted), folder / "effects.csv")
    write_whole(folder / "plot.png", plot.plot(table, summary, keys, plotted))
