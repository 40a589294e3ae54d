"""What every start of a run goes through: checks, recovery, the ticks, and the result."""

import contextlib
import signal
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.process import Signalled, say
from atron.base.settings import check_seed
from atron.core_world.server.connections import require_files
from atron.monitor import log
from atron.monitor.log import tails
from atron.monitor.measures.summary import Measures
from atron.protocol.names import natural
from atron.runner.defaults import MOST_PROCESSES
from atron.runner.interrupting import Stuck
from atron.runner.plan import Plan, check_ticks
from atron.runner.result import Progress, Result, RobotsLostError, Stopped, Values
from atron.runner.run_folder import RunConfig, RunFolder
from atron.runner.run_log import LogReader, prepare_log
from atron.runner.run_scenario import RunScenario
from atron.runner.supervisor.handle import SupervisorHandle
from atron.scenario import Scenario, load_scenario, parse_settings


def values_of(settings: Values | None) -> dict[str, Any]:
    return dict(settings) if isinstance(settings, Mapping) else parse_settings(settings or ())


def configure(
    source: str | Path | Scenario | None,
    robots: int | None,
    seed: int,
    settings: Values | None,
    ticks: int | None,
    rate: float | None,
    deadline: float | None,
) -> RunConfig:
    if deadline is not None and not 0.01 <= deadline <= 86_400:
        raise AtronError(f"the deadline must be from 0.01 to 86400 seconds, not {deadline}.")
    counted = {} if robots is None else {"robots": robots}
    scenario = load_scenario(source, values_of(settings) | counted)
    header = log.header(check_seed(seed), scenario.model_dump(mode="json"))
    pace = {"ticks": check_ticks(ticks), "rate": rate, "deadline": deadline}
    return RunConfig.new(header=header, in_process=False, supervised=True, **pace)


def next_plan(config: RunConfig, ticks: int | None, rate: float | None, *more: Any) -> Plan:
    ticks, rate = config.ticks if ticks is None else ticks, config.rate if rate is None else rate
    return Plan.check(ticks, rate, *more)


def check(config: RunConfig, plan: Plan) -> None:
    """Whatever can be wrong is found before a file is made or changed."""
    scenario = RunScenario.of(config)
    if config.in_process:
        from atron.robot.interface import check_user_code

        if plan.network:
            raise AtronError("robots cannot join a run that is --in-process; leave out --listen.")
        for stage in scenario.stages:
            check_user_code(stage.mind, *dict.fromkeys(stage.minds.values()))
        return
    if (born := len(scenario.schedule.born)) > MOST_PROCESSES:
        raise AtronError(
            f"at most {MOST_PROCESSES:,} robots can have a process each, not {born:,}. "
            "Use --in-process."
        )
    require_files(born)
    for code in scenario.user_code:
        if code.partition(":")[0] == "__main__":
            raise AtronError(
                f"{code} is defined in the running script, which a robot's process cannot import. "
                "Move it into a module, or pass in_process=True."
            )
    for stage in scenario.stages if scenario.user_code else ():
        from atron.runner.sandbox.import_check import vet

        vet(stage)


def go_on(
    folder: RunFolder, plan: Plan, supervisor: SupervisorHandle, progress: Progress
) -> Result:
    """Run until the plan's end, or until Ctrl-C or SIGTERM has stopped it in good order."""
    with contextlib.ExitStack() as stack:
        lock = stack.enter_context(contextlib.ExitStack())
        lock.enter_context(folder.occupied())
        folder.require_room()
        tick = _prepare(folder)
        folder.update(ticks=plan.until)
        again = max((tail.last for tail in tails.pending(folder.path)), default=0)
        until = None if plan.until is None else max(plan.until, again)
        plan = replace(plan, until=until, hurry_until=again)
        if until is None or tick < until:
            folder.note_provenance(tick)
        stop = stack.enter_context(Signalled(signal.SIGINT, signal.SIGTERM))
        reader = LogReader(folder, tick, stack.enter_context(progress(folder.path, until)))
        if folder.config.in_process:
            supervisor.stop()
            _run_in_process(folder, plan, reader, stop)
        else:
            lock.close()
            supervisor.start(folder.path, plan)
            while supervisor.is_working(stop.yes):
                reader.read_on()
        while reader.read_on():
            pass
        for tail in tails.pending(folder.path):
            tails.settle(folder.path, tail)
    return _result(folder, reader, until)


def _prepare(folder: RunFolder) -> int:
    """Returns the tick to go on from. A new run is spared the import of the world."""
    try:
        if (
            any(folder.world.glob("[0-9]*"))
            or folder.residents()
            or (folder.path / log.NAME).exists()
        ):
            from atron.runner.recovery import recover

            return recover(folder)
        prepare_log(folder)
    except OSError as error:
        raise AtronError(f"cannot go on in {folder.path}: {error}.") from None
    return 0


def _run_in_process(folder: RunFolder, plan: Plan, reader: LogReader, stop: Signalled) -> None:
    from atron.runner.in_process import InProcessRun

    while reader.read_on():
        pass
    try:
        run = InProcessRun(folder, RunScenario.of(folder.config), plan)
        reader.measures = run.run(reader.measures, stop, reader.reached)
    except Stuck:
        say("A mind or rule of yours has not returned, and is cut short.")
        reader.measures = Measures(folder.config.header)


def _result(folder: RunFolder, reader: LogReader, until: int | None) -> Result:
    result = Result(folder.path, reader.measures.summary(), sorted(reader.absent, key=natural))
    result.warn()
    if until is None:
        return result
    if reader.measures.tick < until:
        raise Stopped(result)
    if causes := [
        f"{name} ({cause.rstrip('.')})" for name, cause in _lost(folder, reader) if cause
    ]:
        error = RobotsLostError(
            f"the run in {folder.path} has ended without {', '.join(causes[:8])}"
            f"{' and more' * (len(causes) > 8)}, so its figures are those of a smaller society."
        )
        error.result = result
        raise error
    return result


def _lost(folder: RunFolder, reader: LogReader) -> Iterator[tuple[str, str]]:
    """The run's own robots that its last tick lacks, each with the fault, if it was one."""
    schedule = RunScenario.of(folder.config).schedule
    due = {name for name in schedule.born if not schedule.bars(name, reader.measures.tick)}
    for name in sorted({*due, *folder.residents(), *folder.down()} - reader.present, key=natural):
        if (mark := folder.down_mark(name)).exists():
            yield name, mark.read_text()  # `atron kill` names no cause.
        elif name in reader.last.get("absent", ()):
            yield name, "it had stopped answering"
        elif name in due and name not in reader.measures.homes:
            yield name, "it did not come in time"
