"""A sweep's tables: a row for each run, and a row for each combination with its intervals."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from atron.base.storage import write_whole
from atron.lab.statistics import interval
from atron.lab.sweeps.runs import Figures, Trial, measure_names, shown
from atron.monitor.tables import harmless


def results(
    trials: Sequence[Trial], finished: Mapping[str, Figures], failed: Mapping[str, str]
) -> pl.DataFrame:
    """In the order of the plan. A failed run has an error, and no figures."""
    keys = [key for key in trials[0].condition.settings if key != "ticks"]
    rows = [finished.get(trial.key, {}) for trial in trials]
    return pl.DataFrame(
        [
            *(_column(key, [trial.condition.settings[key] for trial in trials]) for key in keys),
            pl.Series("ticks", [trial.condition.ticks for trial in trials]),
            pl.Series("seed", [trial.seed for trial in trials]),
            *(_column(name, [row.get(name) for row in rows]) for name in measure_names()),
            pl.Series("error", [failed.get(trial.key) for trial in trials], pl.String),
        ]
    )


def summary(table: pl.DataFrame, keys: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """For each combination of `keys`, the mean of each measure over seeds, and its 95% interval."""
    rows = []
    for part in table.partition_by(keys) if keys else [table]:
        row = {key: part[key][0] for key in keys} | {"runs": part["error"].null_count()}
        for name in measures:
            values = part[name].drop_nulls().cast(pl.Float64).to_numpy()
            row[name] = values.mean() if len(values) else np.nan
            row[f"{name}_low"], row[f"{name}_high"] = interval(np.ndarray.mean, values)
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)


def write(table: pl.DataFrame, path: Path) -> None:
    content = io.BytesIO()
    if path.suffix == ".csv":
        harmless(table).write_csv(content)
    else:
        table.write_parquet(content)
    write_whole(path, content.getvalue())


def _column(name: str, values: list[Any]) -> pl.Series:
    """Numbers and truth values stay so; all else is the text that `--set` would take."""
    types = {type(value) for value in values if value is not None}
    if types == {bool}:
        return pl.Series(name, values, pl.Boolean)
    if types <= {int, float}:
        return pl.Series(name, values, pl.Int64 if types == {int} else pl.Float64)
    return pl.Series(name, [shown(value) for value in values], pl.String)
