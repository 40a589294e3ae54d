"""Each claim about the society, run against its control (docs/experiments.md)."""

from importlib import import_module
from typing import Any

from atron.base.errors import AtronError
from atron.lab.experiments.design import Experiment, Trial
from atron.lab.experiments.findings import columns, judge, verdict
from atron.lab.jobs import run_jobs

NAMES = (
    "language",
    "warning",
    "meaning",
    "purpose",
    "personality",
    "newcomer",
    "villages",
    "restore",
    "sharing",
    "parts",
)
SEEDS, TICKS = 20, 50_000
MOST_SEEDS = 10_000
TICK_RANGE = range(1_000, 10_000_001)


def find(name: str) -> Experiment:
    if name not in NAMES:
        raise AtronError(f"there is no experiment {name!r}; there are {', '.join(NAMES)}.")
    found: Experiment = import_module(f"{__name__}.{name}").EXPERIMENT
    return found


def experiment(
    name: str,
    *,
    seeds: int = SEEDS,
    first_seed: int = 0,
    ticks: int = TICKS,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Run treatment and controls on the same seeds. Returns the figures and each seed's values."""
    design = find(name)
    if not 1 <= seeds <= MOST_SEEDS or not 0 <= first_seed < 2**48:
        raise AtronError(f"an experiment takes 1 to {MOST_SEEDS:,} seeds, counted from 0 or more.")
    if ticks not in TICK_RANGE:
        raise AtronError(f"an experiment takes {TICK_RANGE[0]:,} to {TICK_RANGE[-1]:,} ticks.")
    chosen = range(first_seed, first_seed + seeds)
    trials: dict[int, Trial] = {}
    work = [(name, seed, ticks) for seed in chosen]
    for (_, seed, _), trial in run_jobs(_run, work, workers=jobs, scheduler=scheduler, label=name):
        if isinstance(trial, Exception):
            raise trial
        trials[seed] = trial
    arms = columns([trials[seed] for seed in chosen])
    findings = [judge(figure, arms) for figure in design.figures]
    return {
        "experiment": name,
        "claim": design.claim,
        "seeds": list(chosen),
        "ticks": ticks,
        "verdict": verdict(findings),
        "figures": findings,
        "arms": arms,
    }


def _run(job: tuple[str, int, int]) -> Trial:
    name, seed, ticks = job
    return find(name).trial(seed, ticks)
