"""Being the world of a run's folder."""

from collections.abc import Callable
from typing import Any

from atron.base.errors import AtronError
from atron.base.storage import is_occupied
from atron.core_world.server.checkpoints import Checkpoint, Checkpoints
from atron.core_world.server.connections import require_files
from atron.core_world.server.loop import ServerOptions, serve
from atron.core_world.world import World
from atron.monitor import log
from atron.runner.defaults import DEADLINE, LOCAL_DEADLINE
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario


def run_world(
    folder: RunFolder,
    scenario: RunScenario,
    ready: Callable[[], None],
    deadline: float | None,
    until: int | None,
    **options: Any,
) -> None:
    """The folder must be occupied. `options` are further fields of `ServerOptions`."""

    def deadline_of(name: str) -> float:
        if deadline is not None:
            return deadline
        lives_here = until is not None and any(map(is_occupied, folder.homes_of(name)))
        return LOCAL_DEADLINE if lives_here else DEADLINE

    def is_rationed(name: str) -> bool:
        is_own = name in scenario.schedule.born or folder.home(name).exists()
        return deadline is None and not is_own and deadline_of(name) == DEADLINE

    require_files(len(scenario.schedule.born))
    if not Checkpoints(folder.world).ticks():
        if folder.logged():
            raise AtronError(
                f"{folder.world} has lost its checkpoints. `atron resume` runs the ticks again."
            )
        write_first_checkpoint(folder, scenario)
    config = folder.config
    header, rules = log.encode(config.header), (scenario.schedule_for, deadline_of, is_rationed)
    serve(ServerOptions(folder.world, config.run, header, *rules, until, **options), ready)


def write_first_checkpoint(folder: RunFolder, scenario: RunScenario) -> None:
    world = World(scenario.first, scenario.seed)
    Checkpoints(folder.world).write(0, Checkpoint(state=world.save(), answered={}))
