"""Starting, resuming and forking runs: `atron.run`, `atron.resume` and `atron.fork`."""

import os
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atron.base.errors import AtronError
from atron.base.process import Signalled, say
from atron.monitor import log
from atron.monitor.measures.summary import Measures
from atron.protocol.names import natural
from atron.runner.defaults import DEADLINE, RESTARTS
from atron.runner.run_folder import Charter, RunFolder
from atron.runner.session import Session
from atron.runner.supervisor.handle import Crew

if TYPE_CHECKING:
    from atron.scenario import Scenario

# The modules that load numba are imported late, so that the supervisor is loading its own by then.

Folder = str | os.PathLike[str]
Progress = Callable[[int], None]  # is told the last tick that is in the log


@dataclass(frozen=True)
class Result:
    folder: Path
    summary: dict[str, Any]
    """The measures of the whole run so far, as `atron run --json` prints them."""
    absent: list[str]
    """The robots that were ever absent. With any, the seed alone no longer fixes the run."""

    def warn(self) -> None:
        if self.absent:
            names = ", ".join(self.absent[:8]) + (" and more" if self.absent[8:] else "")
            say(f"Absent for some ticks: {names}. The seed alone will not repeat this run.")

    @property
    def log(self) -> log.Log:
        return log.Log(self.folder)


def run(
    scenario: "str | Path | Scenario | None" = None,
    *,
    robots: int | None = None,
    ticks: int | None = None,
    seed: int = 0,
    out: Folder | None = None,
    settings: Mapping[str, Any] | None = None,
    rate: float | None = None,
    port: int | None = None,
    in_process: bool = False,
    deadline: float = DEADLINE,
    listen: str | None = None,
    restarts: int = RESTARTS,
) -> Result:
    """Run a society for `ticks`, or until Ctrl-C. The arguments are those of `atron run`."""
    session = Session.plan(ticks, rate, port, listen, restarts)
    with Crew(needed=not in_process) as crew:
        charter = draw_up(scenario, robots, seed, settings, ticks, rate, deadline, in_process)
        return _whole(carry_on(create(out, charter, session), session, crew), session)


def resume(
    folder: Folder,
    *,
    ticks: int | None = None,
    rate: float | None = None,
    port: int | None = None,
    listen: str | None = None,
    restarts: int = RESTARTS,
) -> Result:
    """Go on with a stopped or crashed run up to tick `ticks`; by default, as it was last asked."""
    run = RunFolder(folder)
    session = next_session(run, ticks, rate, port, listen, restarts)
    with Crew(needed=not run.charter.in_process) as crew:
        return _whole(carry_on(run, session, crew), session)


def fork(
    folder: Folder,
    out: Folder,
    *,
    at: int | None = None,
    settings: Mapping[str, Any] | None = None,
    ticks: int | None = None,
) -> Result:
    """Branch a run at its checkpoint of tick `at` (the last), and run the branch up to `ticks`."""
    from atron.runner.fork import branch

    return resume(branch(RunFolder(folder), out, at, dict(settings or {})).path, ticks=ticks)


def draw_up(
    source: "str | Path | Scenario | None",
    robots: int | None,
    seed: int,
    settings: Mapping[str, Any] | None,
    ticks: int | None,
    rate: float | None,
    deadline: float,
    in_process: bool = False,
) -> Charter:
    from atron.scenario import load_scenario

    if not -(2**63) <= seed < 2**63:
        raise AtronError(f"a seed must fit into 64 bits, and {seed} does not.")
    if not 0.01 <= deadline <= 86_400:
        raise AtronError(f"the deadline must be from 0.01 to 86400 seconds, not {deadline}.")
    counted = {} if robots is None else {"robots": robots}
    scenario = load_scenario(source, {**(settings or {}), **counted})
    header = log.header(int(seed), scenario.model_dump(mode="json"))
    return Charter(header=header, ticks=ticks, rate=rate, deadline=deadline, in_process=in_process)


def create(out: Folder | None, charter: Charter, session: Session) -> RunFolder:
    """Whatever can be wrong is found before the folder is made."""
    if charter.in_process and session.network:
        raise AtronError("robots cannot join a run that is --in-process; leave out --listen.")
    from atron.runner.sandbox.import_check import vet
    from atron.scenario import Scenario

    scenario = Scenario.check(charter.header["scenario"])
    if charter.in_process:
        from atron.robot.interface import check_user_code

        check_user_code(scenario.mind, *dict.fromkeys(scenario.minds.values()))
    else:
        vet(scenario)
    return RunFolder.create(out, charter)


def next_session(run: RunFolder, ticks: int | None, rate: float | None, *more: Any) -> Session:
    charter = run.charter
    return Session.plan(
        charter.ticks if ticks is None else ticks, charter.rate if rate is None else rate, *more
    )


def carry_on(
    folder: RunFolder, session: Session, crew: Crew, progress: Progress = lambda tick: None
) -> Result:
    """Run until the session's end, or until Ctrl-C or SIGTERM has stopped it in good order."""
    measures, absent = Measures(folder.charter.header), set[str]()

    def read_on() -> bool:
        """Measure some of what the log has gained. Returns whether there was anything."""
        before = measures.tick
        if (folder.path / log.NAME).exists():
            for record in islice(log.Log(folder.path).ticks(before + 1), 20_000):
                measures.add(record)
                absent.update(record.get("absent", ()))
        progress(measures.tick)
        return measures.tick > before

    with Signalled(signal.SIGINT, signal.SIGTERM) as stop:
        if folder.charter.in_process:
            from atron.runner.in_process import InProcess

            crew.dismiss()
            InProcess(folder, session, measures).run(stop, progress)
        else:
            crew.start(folder.path, session)
            while crew.is_working(stop.yes):
                read_on()
    while read_on():
        pass
    return Result(folder.path, measures.summary(), sorted(absent, key=natural))


def _whole(result: Result, session: Session) -> Result:
    """Ctrl-C must also end the caller's loop over many runs."""
    result.warn()
    if result.summary["ticks"] < (session.until or 0):
        raise KeyboardInterrupt
    return result
