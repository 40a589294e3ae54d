"""A sweep's tables: a row for each run, and a row for each combination with its intervals."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from atron.base.provenance import Provenance
from atron.base.storage import write_whole
from atron.lab.statistics import interval
from atron.lab.sweeps.plan import PlannedRun, shown
from atron.lab.sweeps.runs import Outcome
from atron.monitor.measures.catalog import MEASURES
from atron.monitor.tables import harmless


def results(
    runs: Sequence[PlannedRun], outcomes: Mapping[str, Outcome], failed: Mapping[str, str]
) -> pl.DataFrame:
    """In the order of the plan. A failed run has an error, and no figures."""
    first, ended = runs[0].condition, [outcomes.get(run.key) for run in runs]
    ticks = [run.condition.row_ticks for run in runs]
    each_row = np.repeat(np.arange(len(runs)), [*map(len, ticks)])
    rows: list[Mapping[str, Any]] = []
    for outcome, own in zip(ended, ticks, strict=True):
        rows += outcome.rows if outcome else [{}] * len(own)

    labels = [key for key in first.labels if key != "ticks"]
    before = [_column(key, [run.condition.labels[key] for run in runs]) for key in labels]
    before += [pl.Series("ticks", [run.condition.ticks for run in runs])]
    before += [pl.Series("seed", [run.seed for run in runs])]
    figures = [pl.Series("tick", np.concatenate(ticks))] if first.every else []
    for name, measure in MEASURES.items():
        kind = pl.Int64 if measure.whole else pl.Float64
        figures.append(pl.Series(name, [row.get(name) for row in rows], kind))
    figures += [_column(name, [row.get(name) for row in rows]) for name in first.code.measures]
    after = [
        pl.Series(name, [outcome and outcome.made_by[place] for outcome in ended], pl.String)
        for place, name in enumerate(Provenance._fields)
    ]
    after.append(pl.Series("error", [failed.get(run.key) for run in runs], pl.String))
    return pl.DataFrame([*(c[each_row] for c in before), *figures, *(c[each_row] for c in after)])


def summary(table: pl.DataFrame, keys: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """For each combination of `keys`, and each `tick`: every measure's mean and 95% interval.

    Where there are worlds, the seeds of each are averaged first, and the interval is over worlds.
    """
    keys = [*keys, *_present(table, "tick")]
    rows = []
    for part in table.partition_by(keys) if keys else [table]:
        row = {key: part[key][0] for key in keys} | {"runs": part["error"].null_count()}
        samples = per_sample(part, measures)
        for name in measures:
            values = samples[name].drop_nulls().cast(pl.Float64).to_numpy()
            row[name] = values.mean() if len(values) else np.nan
            row[f"{name}_low"], row[f"{name}_high"] = interval(np.ndarray.mean, values)
            row[f"{name}_runs"] = part[name].count()
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)


def effects(table: pl.DataFrame, keys: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """The summary of each run's difference from the first combination's, in its world and seed."""
    first, *others = table.partition_by(keys) if keys else [table]
    pair = _present(table, "world", "seed", "tick")
    control = first.select(
        *pair, *(pl.col(name).alias(f"-{name}") for name in (*measures, "error"))
    )
    pairs = pl.concat(others or [first]).join(control, on=pair, maintain_order="left")
    differences = pairs.with_columns(
        *(pl.col(name) - pl.col(f"-{name}") for name in measures),
        pl.coalesce("error", "-error"),
    )
    found = summary(differences if len(pairs) else first, keys, measures)
    return found if others and len(pairs) else found.clear()


def per_sample(
    table: pl.DataFrame, measures: Sequence[str], by: Sequence[str] = ()
) -> pl.DataFrame:
    """A row for each independent sample: a world if there are worlds, and else a run."""
    if "world" not in table.columns:
        return table
    return table.group_by(*by, "world", maintain_order=True).agg(pl.col(measures).mean())


def without_effect(table: pl.DataFrame, keys: Sequence[str]) -> Iterator[str]:
    """The keys whose values all gave the same figures, as when a mind ignores a setting."""
    columns = table.columns
    figures = columns[columns.index("seed") + 1 : columns.index(Provenance._fields[0])]
    for key in keys if not table["error"].count() else ():
        same = [*(k for k in keys if k != key), *_present(table, "world", "seed", "tick")]
        varied = key != "ticks" and table[key].n_unique() > 1
        if varied and table.n_unique({*same, *figures}) == table.n_unique(same):
            yield key


def write(table: pl.DataFrame, path: Path) -> None:
    content = io.BytesIO()
    if path.suffix == ".csv":
        harmless(table).write_csv(content)
    else:
        table.write_parquet(content)
    write_whole(path, content.getvalue())


def _present(table: pl.DataFrame, *names: str) -> list[str]:
    return [name for name in names if name in table.columns]


def _column(name: str, values: list[Any]) -> pl.Series:
    """Numbers and truth values stay so; all else is the text that `--set` would take."""
    types = {type(value) for value in values if value is not None}
    if types == {bool}:
        return pl.Series(name, values, pl.Boolean)
    if types <= {int, float}:
        return pl.Series(name, values, pl.Int64 if types == {int} else pl.Float64)
    return pl.Series(name, [shown(value) for value in values], pl.String)
