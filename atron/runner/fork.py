"""A new run that shares another's past up to a checkpoint, and has other settings after it.

The branch gets the trunk's files as they were at that tick. Its header lists the fork, and the new
settings are carried out from there like an entry of the schedule, however often it is resumed.
"""

import contextlib
import itertools
import os
import shutil
from collections.abc import Callable, Mapping
from typing import Any

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.settings import plain, whole_number
from atron.base.storage import DamagedError, sync
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.journal import Position, Replay
from atron.monitor.log import Log, LogWriter, encode, gap
from atron.robot.runtime.home import Home
from atron.runner.recovery import Minds, Point, checkpoints_of
from atron.runner.run_folder import RunConfig, RunFolder
from atron.runner.run_log import check_config
from atron.runner.run_scenario import RunScenario, split
from atron.runner.sandbox.known_folders import remember

MOST_LISTED = 30  # checkpoints, in an error


def branch(
    trunk: RunFolder,
    out: str | os.PathLike[str],
    at: int | None,
    settings: Mapping[str, Any],
    until: int | None,
    check: Callable[[RunConfig], None],
) -> RunFolder:
    """Make the folder, once `check` has passed its config. The trunk is only read, and may run."""
    check_config(trunk)
    remember(trunk.path)
    minds = Minds(trunk, RunScenario.of(trunk.config, trunk.path), running=True)
    point = _choose(trunk, minds, None if at is None else whole_number("at", at, 0, 2**53))
    at, old, settings = point.tick, trunk.config, plain(dict(settings))
    if until is not None and until <= at:
        raise AtronError(
            f"the branch would run no tick: it starts at tick {at}, and is to end at {until}. "
            "Give a later --ticks, or an earlier --at."
        )
    forks = [fork for fork in old.header.get("forks", ()) if fork["tick"] <= at]
    config = RunConfig.new(
        **dict(old)
        | {
            "header": old.header | {"forks": [*forks, {"tick": at, "settings": settings}]},
            "ticks": until,
            "replayed": [entry for entry in old.replayed if entry["tick"] <= at],
            "provenance": [made for made in old.provenance if made["tick"] < at],
        }
    )
    _try_on_world(trunk, at, forks, settings)
    check(config)
    with RunFolder.creating(out, config) as folder:
        _copy_past(trunk, folder, minds, point)
        return folder


def _choose(trunk: RunFolder, minds: Minds, at: int | None) -> Point:
    """The checkpoint of that tick, or the last, for which the log and every mind are on disk."""

    def usable(tick: int) -> Point | None:
        with contextlib.suppress(DamagedError):
            checkpoint, line = checkpoints.read(tick), next(Log(trunk.path).lines(tick))[1]
            point = Point(tick, Position(tick, 0), {})
            if not trunk.config.in_process:
                point = Point.of(Replay(trunk.world, tick))
            return point if (not line or checkpoint.fits(line)) and minds.fit(point) else None
        return None

    checkpoints, logged = checkpoints_of(trunk), trunk.logged()
    ticks = [tick for tick in reversed(checkpoints.ticks()) if 0 < tick <= logged]
    if found := next(filter(None, map(usable, (t for t in ticks if at in (None, t)))), None):
        return found
    lasting = (tick for tick in ticks if tick in (ticks[0], milestone_from(tick)) and usable(tick))
    listed = ", ".join(map(str, sorted(itertools.islice(lasting, MOST_LISTED))))
    known = f"its checkpoints are at {listed}" if listed else "it has no checkpoint to fork from"
    raise AtronError(f"{trunk.path} cannot be forked at that tick: {known}.")


def _try_on_world(trunk: RunFolder, at: int, forks: list[Any], settings: dict[str, Any]) -> None:
    world, _ = checkpoints_of(trunk).read_world(at)
    for key in split(settings)[1]:
        if key.partition(".")[0] in ("robots", "minds", "schedule", "generations", "tiles"):
            known = ", ".join(["mind", *WorldScenario.model_fields])
            raise AtronError(f"a fork cannot change {key}; it can change {known}.")
    for values in *(fork["settings"] for fork in forks if fork["tick"] == at), settings:
        if of_world := split(values)[1]:
            world.change({"change": "set", "values": of_world})


def _copy_past(trunk: RunFolder, folder: RunFolder, minds: Minds, point: Point) -> None:
    at, theirs, ours = point.tick, checkpoints_of(trunk), checkpoints_of(folder)
    with LogWriter(folder.path, folder.config.header) as writer:
        for tick, line in itertools.islice(Log(trunk.path).lines(), at):
            writer.append(line or encode(gap(tick, tick)))
    sync(writer.path)
    for tick in theirs.ticks():
        if tick == at or (tick < at and tick == milestone_from(tick)):
            shutil.copy(theirs.path(tick), ours.path(tick))
    last = next(Log(folder.path).records(at))
    for name, past in minds.pasts.items():
        if name in point.answered and (origin := minds.origin(name, point)):
            origin = origin.model_copy(update={"run": folder.config.run})
            past.home.copy_to(Home(folder.home(name)), origin, at)
        if name in last.get("absent", ()) and _stays_down(trunk, name, at):
            shutil.copy(trunk.down_mark(name), folder.down_mark(name))


def _stays_down(trunk: RunFolder, name: str, at: int) -> bool:
    """Whether a robot that is absent at that tick has been down ever since."""
    back = {"event": "returned", "robot": name}
    later = Log(trunk.path).mentioning("returned", at, 2**53)
    return trunk.down_mark(name).exists() and not any(back in tick["events"] for tick in later)
