"""Running experiments: one job for each case, in which the experiments share their societies."""

import contextlib
import dataclasses
import time
import traceback
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

from atron.base.errors import AtronError
from atron.base.provenance import provenance
from atron.lab.experiments.case import Case, Changes, cases
from atron.lab.experiments.design import Arms, Experiment
from atron.lab.experiments.findings import DEFAULT, DRAWN, columns, judge, verdict
from atron.lab.jobs import run_jobs
from atron.robot.interface import check_user_code

FOLDERS = {
    "speech": "language structure pronunciation mishearing coining newcomer relay villages "
    "listening",
    "behaviour": "voices warning shelter openness generalisation personality adaptation purpose "
    "meaning valleys actions stranger restore journeys sharing parts",
}
NAMES = {name: folder for folder, names in FOLDERS.items() for name in names.split()}
# Experiments that need many of the same runs are run together.
TOGETHER = (
    "language structure pronunciation mishearing coining relay listening voices warning meaning",
    "shelter openness adaptation sharing parts",
    "generalisation valleys",
    "purpose actions",
)
FORMAT = 2
SEEDS, WORLDS, TICKS = 20, 30, 50_000
TICK_RANGE = range(1_000, 10_000_001)

Result = dict[str, Any]
Timed = tuple[Arms, float]  # with the processor's seconds


def find(name: str) -> Experiment:
    if name not in NAMES:
        raise AtronError(f"there is no experiment {name!r}; there are {', '.join(NAMES)}.")
    found: Experiment = import_module(f"{__package__}.{NAMES[name]}.{name}").EXPERIMENT
    return found


def batches(names: Iterable[str]) -> list[dict[str, Experiment]]:
    """These built-in experiments, in groups that are each cheaper to run as one."""
    groups: dict[str, dict[str, Experiment]] = {}
    for name in names:
        group = next((group for group in TOGETHER if name in group.split()), name)
        groups.setdefault(group, {})[name] = find(name)
    return list(groups.values())


def experiment(design: str | Experiment, **options: Any) -> Result:
    """Run a built-in experiment by name, or your own. The options are those of `experiments`."""
    name, design = (design, find(design)) if isinstance(design, str) else ("own", design)
    result = experiments({name: design}, **options)[name]
    if isinstance(result, Exception):
        raise result
    return result


def experiments(
    designs: Mapping[str, Experiment],
    *,
    seeds: int = SEEDS,
    worlds: int = WORLDS,
    first_seed: int = 0,
    ticks: int = TICKS,
    settings: Changes | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Result | Exception]:
    """Each experiment's figures and its values in every case, or the error that stopped it."""
    if ticks not in TICK_RANGE:
        raise AtronError(f"an experiment takes {TICK_RANGE[0]:,} to {TICK_RANGE[-1]:,} ticks.")
    chosen = cases(seeds, worlds, first_seed, ticks, dict(settings or {}))
    _load_user_code(chosen[0])  # A bad setting is refused before any job starts.
    if not any(design.in_drawn_worlds for design in designs.values()):
        chosen = chosen[:seeds]
    if not chosen:
        return dict.fromkeys(designs, AtronError("it runs in no drawn world, so it needs seeds."))
    trials = run_trials(designs, chosen, jobs, scheduler)
    return {
        name: own if isinstance(own := trials[name], Exception) else _result(name, design, own)
        for name, design in designs.items()
    }


def run_trials(
    designs: Mapping[str, Experiment],
    chosen: Sequence[Case],
    jobs: int | None,
    scheduler: str | None,
) -> dict[str, dict[Case, Timed] | Exception]:
    """Each experiment's trials in the order of the cases, or its first error."""
    done: dict[Case, dict[str, Timed | Exception]] = {}
    errors: dict[str, Exception] = {}
    label = next(iter(designs)) if len(designs) == 1 else "cases"
    work = [(designs, case) for case in chosen]
    ended = run_jobs(_run_case, work, workers=jobs, scheduler=scheduler, label=label)
    with contextlib.closing(ended):
        for (_, case), trials in ended:
            if isinstance(trials, Exception):
                raise trials
            done[case] = trials
            errors = {n: t for n, t in trials.items() if isinstance(t, Exception)} | errors
            if len(errors) == len(designs):
                break
    return {
        name: errors.get(name)
        or {case: trial for case in chosen if isinstance(trial := done[case].get(name), tuple)}
        for name in designs
    }


def _load_user_code(case: Case) -> None:
    world = case.world()
    check_user_code(world.mind, *world.minds.values())


def _run_case(job: tuple[Mapping[str, Experiment], Case]) -> dict[str, Timed | Exception]:
    designs, case = job[0], dataclasses.replace(job[1])  # The copy takes its societies with it.
    trials: dict[str, Timed | Exception] = {}
    _load_user_code(case)
    for name, design in designs.items():
        if design.in_drawn_worlds or not case.drawn:
            began = time.process_time()
            try:
                trials[name] = design.trial(case), time.process_time() - began
            except Exception as error:  # The other experiments go on.
                error.add_note("".join(traceback.format_tb(error.__traceback__)).rstrip())
                trials[name] = error
    return trials


def _result(name: str, design: Experiment, trials: Mapping[Case, Timed]) -> Result:
    arms = {
        where: columns([trials[case][0] for case in trials if case.drawn == (where == DRAWN)])
        for where in (DEFAULT, DRAWN)
    }
    findings = [
        judge(figure, arms[where], where)
        for where in arms
        for figure in design.figures
        if arms[where].keys() >= set(figure.arms)
    ]
    return {
        "format": FORMAT,
        "experiment": name,
        "claim": design.claim,
        "seeds": [case.seed for case in trials if not case.drawn],
        "worlds": [case.scenario for case in trials if case.drawn],
        "ticks": next((case.ticks for case in trials), 0),
        "settings": next((case.settings for case in trials), {}),
        "verdict": verdict(findings),
        "figures": findings,
        "arms": arms[DEFAULT],
        "drawn_arms": arms[DRAWN],
        "cpu_seconds": sum(seconds for _, seconds in trials.values()),
        "provenance": provenance()._asdict(),
    }
