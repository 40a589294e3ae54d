"""Starting, resuming and forking runs: `atron.run`, `atron.resume` and `atron.fork`.

Each starts the supervisor before it imports the rest, so that the two load their code side by side.
"""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from atron.runner.defaults import RESTARTS
from atron.runner.result import Progress, Result, Values
from atron.runner.supervisor.handle import SupervisorHandle

if TYPE_CHECKING:
    from atron.scenario import Scenario

Folder = str | os.PathLike[str]


def _no_progress(*_: object) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _: None)


def run(
    scenario: "str | Path | Scenario | None" = None,
    *,
    robots: int | None = None,
    ticks: int | None = None,
    seed: int = 0,
    out: Folder | None = None,
    settings: Values | None = None,
    rate: float | None = None,
    port: int | None = None,
    in_process: bool = False,
    deadline: float | None = None,
    listen: str | None = None,
    restarts: int = RESTARTS,
    progress: Progress = _no_progress,
) -> Result:
    """Run a society for `ticks`, or until Ctrl-C. The arguments are those of `atron run`."""
    with SupervisorHandle(needed=not in_process) as supervisor:
        from atron.runner import starting
        from atron.runner.plan import Plan
        from atron.runner.run_folder import RunFolder

        plan = Plan.check(ticks, rate, port, listen, restarts)
        config = starting.configure(scenario, robots, seed, settings, ticks, rate, deadline)
        config = config.model_copy(update={"in_process": bool(in_process)})
        starting.check(config, plan)
        return starting.go_on(RunFolder.create(out, config), plan, supervisor, progress)


def resume(
    folder: Folder,
    *,
    ticks: int | None = None,
    rate: float | None = None,
    port: int | None = None,
    listen: str | None = None,
    restarts: int = RESTARTS,
    progress: Progress = _no_progress,
) -> Result:
    """Go on with a stopped or crashed run up to tick `ticks`; by default, as it was last asked."""
    with SupervisorHandle(needed=not _is_in_process(folder)) as supervisor:
        from atron.runner import starting
        from atron.runner.run_folder import RunFolder

        found = RunFolder(folder)
        plan = starting.next_plan(found.config, ticks, rate, port, listen, restarts)
        starting.check(found.config, plan)
        return starting.go_on(found, plan, supervisor, progress)


def fork(
    folder: Folder,
    out: Folder,
    *,
    at: int | None = None,
    settings: Values | None = None,
    ticks: int | None = None,
    rate: float | None = None,
    port: int | None = None,
    progress: Progress = _no_progress,
) -> Result:
    """Branch a run at its checkpoint of tick `at` (the last), and run the branch up to `ticks`."""
    with SupervisorHandle(needed=not _is_in_process(folder)) as supervisor:
        from atron.runner import starting
        from atron.runner.fork import branch
        from atron.runner.run_folder import RunFolder

        trunk, values = RunFolder(folder), starting.values_of(settings)
        plan = starting.next_plan(trunk.config, ticks, rate, port)
        made = branch(trunk, out, at, values, plan.until, lambda new: starting.check(new, plan))
        return starting.go_on(made, plan, supervisor, progress)


def _is_in_process(folder: Folder) -> bool:
    """A guess that needs no import. If it is wrong, the supervisor only starts later."""
    return os.path.exists(Path(folder, "world", "pid"))  # noqa: PTH110
