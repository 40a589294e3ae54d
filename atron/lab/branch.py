"""A new run that shares another's past up to a checkpoint, and has other settings after it."""

import os
from pathlib import Path
from typing import Any

from atron.core_world.journal import CHECKPOINT, read_checkpoint
from atron.core_world.scenario import WorldScenario
from atron.core_world.world import World
from atron.errors import AtronError
from atron.lab import parts
from atron.lab.in_process import SOCIETY
from atron.lab.run_folder import Charter, RunFolder
from atron.milestones import milestone_from
from atron.monitor.log import Log, LogWriter, encode
from atron.robot.home import Home
from atron.robot.snapshot import Snapshot
from atron.storage import numbered, write_whole


def branch(
    source: RunFolder, out: str | os.PathLike[str], at: int | None, settings: dict[str, Any]
) -> RunFolder:
    """Make the folder, ready to be resumed. The source is only read."""
    old = source.charter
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

    parts.scenario_of(source)[0].changed(parts.of_minds(settings))
    minds: dict[str, list[Snapshot]] = {}
    if old.in_process:
        saved = SOCIETY.read(source.world / f"{at}.society")
        saved["world"] = _changed(World.load(saved["world"]), settings)
        name, checkpoint = f"{at}.society", SOCIETY.seal(saved)
    else:
        world = read_checkpoint(source.world, at)
        minds = {name: _minds_until(source.home(name), at) for name in source.residents()}
        name, checkpoint = f"{at}.checkpoint", CHECKPOINT.seal(_changed(world, settings))

    folder = RunFolder(out)
    folder.claim()
    write_whole(folder.world / name, checkpoint)
    for name, snapshots in minds.items():
        _settle(Home(folder.home(name)), snapshots, charter.run)
        if snapshots and name in world.names and name not in world.present:
            folder.down_mark(name).touch()
    with LogWriter(folder.path, charter.header) as writer:
        for record in Log(source.path).records(1, at):
            writer.append(encode(record))
    folder.write(charter)
    return folder


def _changed(world: World, settings: dict[str, Any]) -> dict[str, Any]:
    values = {key: value for key, value in settings.items() if key not in parts.of_minds(settings)}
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
    homes = [Home(source.home(name)) for name in source.residents()]
    newest = {home: Snapshot.read(home.snapshot).tick for home in homes if home.snapshot.exists()}
    # A robot that has lived on since its last snapshot has kept only the minds before it.
    unsettled = [tick for home, tick in newest.items() if any(home.diary(tick))]
    latest = max(newest.values(), default=0)
    return [
        tick
        for tick in numbered(source.world, ".checkpoint")
        if 0 < tick <= logged
        and all(tick < other for other in unsettled)
        and (tick == milestone_from(tick) or tick >= latest)
    ]


def _minds_until(folder: Path, tick: int) -> list[Snapshot]:
    """Oldest first, so the last is the mind of that tick. Empty if it was not yet born."""
    paths = [path for at, path in numbered(folder / "kept", ".atron").items() if at <= tick]
    newest = Home(folder).snapshot
    snapshots = [Snapshot.read(path) for path in [*paths, newest] if path.exists()]
    return [snapshot for snapshot in snapshots if 0 < snapshot.tick <= tick]


def _settle(home: Home, snapshots: list[Snapshot], run: str) -> None:
    if snapshots:
        home.folder.mkdir(mode=0o700, parents=True)
        for snapshot in snapshots:
            home.keep(snapshot)
        home.store(snapshots[-1].model_copy(update={"run": run}))
