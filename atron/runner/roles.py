"""A scenario dealt out to the processes: the world gets its part, and each robot its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.core_world.server.journal import write_checkpoint
from atron.core_world.server.loop import Orders, serve
from atron.core_world.server.schedule import Cue
from atron.core_world.world import World
from atron.monitor import log
from atron.protocol.keys import Invitation
from atron.robot.interface import check_user_code, create_mind, find_minds
from atron.robot.runtime.client import Birth, live
from atron.robot.runtime.persistence import Return
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder
from atron.runner.sandbox.confinement import ADVICE, confine
from atron.runner.sandbox.known_folders import remember
from atron.scenario import Scenario
from atron.scenario import model as entries


def scenario_of(folder: RunFolder) -> tuple[Scenario, int]:
    """And its seed. The minds have the settings that forks gave them; the world keeps its own."""
    header = folder.charter.header
    scenario = Scenario.stored(header.get("scenario"), folder.path)
    for fork in header.get("forks", ()):
        scenario = scenario.changed(of_minds(fork["settings"]))
    return scenario, header["seed"]


def of_minds(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key.partition(".")[0] == "mind"}


def cast(scenario: Scenario) -> list[str]:
    """All who are ever born."""
    births = [entry.robot for entry in scenario.timetable if isinstance(entry, entries.Birth)]
    return [*scenario.founders, *births]


def run_world(folder: RunFolder, ready: Callable[[], None], **orders: Any) -> None:
    """Be the world of an occupied folder. `orders` are further fields of `Orders`."""
    scenario, seed = scenario_of(folder)
    if not folder.has_checkpoint():
        if folder.logged():
            raise AtronError(f"{folder.world} has lost its checkpoints, so the run cannot go on.")
        write_checkpoint(folder.world, 0, World(scenario, seed).save())
    charter = folder.charter
    header = log.encode(charter.header)
    serve(Orders(folder.world, charter.run, header, _cues(scenario), **orders), ready)


def run_robot(
    birth: Birth, ready: Callable[[], None], hidden: list[Path], sockets: Path | None = None
) -> None:
    """Be a robot. A user's mind or rule is confined before a line of it runs.

    It cannot read the `hidden` folders. `sockets` is that of the world's, if it lasts as long.
    """
    kinds = [birth.kind] if birth.kind else []
    code = [*kinds, *birth.settings.user_rules]
    try:
        if not sockets:
            birth.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            remember(birth.home)
        if code:
            confine(code, birth.home, hidden, birth.invitation.world, sockets)
            check_user_code(birth.settings)
            find_minds(*kinds)
        live(birth, ready)
    except PermissionError as error:
        advice = ADVICE if code else ""
        raise AtronError(f"{birth.invitation.name}: {error}. {advice}") from None


def birth(
    scenario: Scenario,
    seed: int,
    invitation: Invitation,
    home: Path,
    origin: Path | None = None,
    kind: str | None = None,
    **details: Any,
) -> Birth:
    """`kind` overrides the scenario's, and `details` are further fields of `Birth`."""
    name = invitation.name
    kind = kind or scenario.mind_of(name)
    returns = [
        Return(entry.tick, entry.from_tick, entry.drift)
        for entry in scenario.timetable
        if isinstance(entry, entries.Return) and entry.robot == name
    ]
    newborn = partial(create_mind, name, seed, scenario.mind, kind)
    former = Snapshot.read(origin) if origin else None
    return Birth(
        invitation, home, newborn, kind, returns, former, settings=scenario.mind, **details
    )


def _cues(scenario: Scenario) -> list[Cue]:
    cues = [Cue(1, "join", name) for name in scenario.founders]
    for entry in scenario.timetable:
        if isinstance(entry, entries.Birth | entries.Return):
            cues.append(Cue(entry.tick, "join", entry.robot))
        elif isinstance(entry, entries.Removal):
            cues.append(Cue(entry.tick, "remove", entry.robot))
        else:
            cues.append(Cue(entry.tick, "change", entry.model_dump(mode="json", exclude={"tick"})))
    return cues
