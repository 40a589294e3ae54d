"""A new run that shares another's past up to a checkpoint, and has other settings after it."""

import os
from contextlib import closing
from typing import Any

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.storage import numbered, write_whole
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.journal import CHECKPOINT, read_checkpoint
from atron.core_world.world import World
from atron.monitor.log import Log, LogWriter, encode
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot
from atron.runner import roles
from atron.runner.in_process import SOCIETY
from atron.runner.run_folder import Charter, RunFolder
from atron.runner.sandbox.known_folders import remember


def branch(
    source: RunFolder, out: str | os.PathLike[str], at: int | None, settings: dict[str, Any]
) -> RunFolder:
    """Make the folder, ready to be resumed. The source is only read."""
    old = source.charter
    remember(source.path)
    ticks = _forkable(source)
    if not ticks or (at is not None and at not in ticks):
        known = (
            f"its checkpoints are at {', '.join(map(str, ticks))}" if ticks else "it has none yet"
        )
        raise AtronError(f"{source.path} cannot be forked at that tick: {known}.")
    at = ticks[-1] if at is None else at
    forks = [*old.header.get("forks", ()), {"tick": at, "settings": settings}]
    charter = old.model_copy(update={"header": old.header | {"forks": forks}})
    charter.run = Charter(header={}).run

    scenario = roles.scenario_of(source)[0].changed(roles.of_minds(settings))
    pasts: dict[str, _Past] = {}
    if old.in_process:
        saved = SOCIETY.read(source.world / f"{at}.society")
        world = World.load(saved["world"])
        saved["world"] = _changed(world, settings)
        name, checkpoint = f"{at}.society", SOCIETY.seal(saved)
    else:
        world = read_checkpoint(source.world, at)
        pasts = {name: _Past(Home(source.home(name)), at) for name in source.residents()}
        name, checkpoint = f"{at}.checkpoint", CHECKPOINT.seal(_changed(world, settings))

    folder = RunFolder(out)
    folder.claim()
    write_whole(folder.world / name, checkpoint)
    born = {*roles.cast(scenario), *world.names}
    for name, past in pasts.items():
        if past.snapshots and name in born:
            past.settle(Home(folder.home(name)), charter.run)
        if name in world.names and name not in world.present:
            folder.down_mark(name).touch()
    with LogWriter(folder.path, charter.header) as writer:
        for record in Log(source.path).records(1, at):
            writer.append(encode(record))
    folder.write(charter)
    return folder


def _changed(world: World, settings: dict[str, Any]) -> dict[str, Any]:
    values = {key: value for key, value in settings.items() if key not in roles.of_minds(settings)}
    for key in values:
        if key.partition(".")[0] in ("robots", "minds", "schedule", "tiles"):
            known = ", ".join(["mind", *WorldScenario.model_fields])
            raise AtronError(f"a fork cannot change {key}; it can change {known}.")
    if values:
        world.change({"change": "set", "values": values})
    return world.save()


def _forkable(source: RunFolder) -> list[int]:
    """The ticks of which the world, the log and every mind are on disk."""
    logged = source.logged()
    if source.charter.in_process:
        return [tick for tick in numbered(source.world, ".society") if 0 < tick <= logged]
    paths = [Home(source.home(name)).snapshot for name in source.residents()]
    latest = max((Snapshot.read(path).tick for path in paths if path.exists()), default=0)
    ticks = [tick for tick in numbered(source.world, ".checkpoint") if 0 < tick <= logged]
    return [tick for tick in ticks if tick == milestone_from(tick) or tick >= latest]


class _Past:
    """A robot's life up to a tick: snapshots, oldest first, and the percepts after the last."""

    def __init__(self, home: Home, tick: int) -> None:
        newest = [Snapshot.read(home.snapshot)] if home.snapshot.exists() else []
        kept = [path for at, path in numbered(home.folder / "kept", ".atron").items() if at <= tick]
        self.snapshots = [*map(Snapshot.read, kept)]
        self.frames: list[bytes] = []
        if newest and newest[0].tick <= tick:
            self.snapshots += newest
            diary = home.diary(newest[0].tick)
            self.frames = [frame for percept, frame in diary if percept.tick <= tick]

    def settle(self, home: Home, run: str) -> None:
        home.folder.mkdir(mode=0o700, parents=True)
        for snapshot in self.snapshots:
            home.keep(snapshot)
        home.store(self.snapshots[-1].model_copy(update={"run": run}))
        with closing(home.new_diary(self.snapshots[-1].tick)) as diary:
            for frame in self.frames:
                diary.append(frame)
