"""Finding minds, and what helps to read them, in a run's folder."""

from pathlib import Path

from atron.base.storage import DamagedError
from atron.protocol.names import natural
from atron.robot.mind.saved import unpack
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder
from atron.scenario import Scenario


def homes_in(run: Path) -> dict[str, Path]:
    found = [*run.glob("guests/*/snapshot.atron"), *run.glob("robots/*/snapshot.atron")]
    homes = {path.parent.name: path.parent for path in found}
    return {name: homes[name] for name in sorted(homes, key=natural)}


def scenario_around(path: Path) -> tuple[Scenario | None, int]:
    """And the seed, of the run whose folder holds this file or home; None if there is none."""
    from atron.runner.run_scenario import RunScenario

    whole = path.resolve()
    for folder in map(RunFolder, [whole, *whole.parents[:4]]):
        if folder.holds_run():
            scenario = RunScenario.of(folder.config, folder.path)
            return scenario.last, scenario.seed
    return None, 0


def society_snapshots(path: Path) -> dict[str, Snapshot]:
    """The minds in a checkpoint of an in-process run."""
    from atron.core_world.server.checkpoints import Checkpoints

    saved = Checkpoints(path.parent, "society").read_file(path).state
    scenario, _ = scenario_around(path)
    tick = int(path.stem) if path.stem.isdecimal() else 0
    found = {}
    try:
        for name, mind in saved["minds"].items():
            kind = scenario and scenario.mind_of(name)
            age = saved.get("ages", {}).get(name, [tick])[0]
            if not kind:
                age = int(unpack(mind).cell["age"][0])
            found[name] = Snapshot(name=name, kind=kind, tick=tick, age=age, saved=mind)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise DamagedError(f"{path} is damaged: it holds no minds.") from None
    return found
