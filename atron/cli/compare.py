"""`atron compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import orjson
from typer import Option

from atron.base.process import say
from atron.cli import options
from atron.cli.experiment import FirstSeed, Ticks, writable
from atron.lab import comparison
from atron.lab.experiments.running import SEEDS, TICKS
from atron.scenario import parse_settings

ARM = "KEY=VALUE"


def compare(
    treatment: Annotated[list[str], Option(metavar=ARM, help="A setting of the treatment.")],
    scenario: options.Scenario = None,
    control: Annotated[
        list[str] | None, Option(metavar=ARM, help="A setting of the control; else it has none.")
    ] = None,
    measure: Annotated[
        str, Option(metavar="NAME", help="A stock measure, or package.module:function.")
    ] = "agreement",
    by: Annotated[
        str, Option(metavar="HOW", help="difference, ratio or geometric.")
    ] = "difference",
    seeds: Annotated[
        int | None, Option(metavar="N", help=f"{SEEDS} by default; with --worlds, 1 for each.")
    ] = None,
    worlds: Annotated[
        int | None, Option(metavar="N", help="Pair by this many drawn worlds, not by seeds.")
    ] = None,
    first_seed: FirstSeed = 0,
    ticks: Ticks = TICKS,
    settings: options.Settings = None,
    plot: Annotated[Path, Option(metavar="FILE", help="The PNG to write.")] = Path("compare.png"),
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep every run here, as a sweep does.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Test a claim of your own: a treatment and a control on the same seeds, and the effect."""
    writable(plot)
    if seeds is None:
        seeds = SEEDS if worlds is None else 1
    effect = comparison.compare(
        parse_settings(treatment),
        parse_settings(control or ()),
        measure,
        seeds=range(first_seed, first_seed + seeds),
        worlds=None if worlds is None else range(first_seed, first_seed + worlds),
        ticks=ticks,
        scenario=scenario,
        settings=parse_settings(settings or ()),
        by=by,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
    )
    more = {"shown": effect.shown, "plot": str(plot)}
    print(orjson.dumps(asdict(effect) | more).decode() if json else effect)
    effect.plot(plot)
    say(f"Wrote {plot}.")
