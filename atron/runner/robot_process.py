"""Being one robot of a run. This loads nothing of the world's server or of the monitor."""

import os
import signal
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from atron.base.errors import AtronError
from atron.base.process import Signalled
from atron.protocol.keys import Invitation
from atron.robot.interface import AnyMind, check_user_code, create_mind, find_minds
from atron.robot.runtime.client import Client
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import SNAPSHOT_SECONDS, Identity, PersistentMind
from atron.robot.snapshot import Snapshot
from atron.runner.run_scenario import RunScenario
from atron.runner.sandbox.confinement import ADVICE, confine
from atron.runner.sandbox.known_folders import remember


@dataclass(frozen=True)
class RobotOptions:
    invitation: Invitation
    home: Path
    kind: str | None = None  # a user's mind, in place of the scenario's
    origin: Path | None = None  # a snapshot to come back with, in place of the home's own
    drift: float = 0.0
    newborn: bool | None = None  # whether an empty home is right; None if the world is to judge
    snapshot_seconds: float = SNAPSHOT_SECONDS
    hidden: list[Path] = field(default_factory=list)  # folders that users' code must not read
    sockets: Path | None = None  # the folder of the world's, if it lasts as long as the robot


def run_robot(scenario: RunScenario, options: RobotOptions, ready: Callable[[], None]) -> None:
    """Run until SIGTERM. A user's mind or rule is confined before a line of it runs."""
    name, home = options.invitation.name, options.home
    kind = options.kind or scenario.first.mind_of(name)
    kinds = [kind] if kind else []
    rules = [rule for stage in scenario.stages for rule in stage.mind.user_rules]
    code = [*dict.fromkeys([*kinds, *rules])]
    origin = Snapshot.read(options.origin) if options.origin else None

    def newborn(tick: int) -> AnyMind:
        return create_mind(name, scenario.seed, scenario.at(tick).mind, kind)

    who = Identity(
        name, kind, newborn, scenario.schedule.restorations_of(name), scenario.new_settings
    )
    try:
        if not options.sockets:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            remember(home)
        if code:
            os.environ["ATRON_HOME"] = str(home.resolve())
            confine(code, home, options.hidden, options.invitation.world, options.sockets)
            for stage in scenario.stages:
                check_user_code(stage.mind)
            find_minds(*kinds)
        _live(who, options, origin, ready)
    except PermissionError as error:
        raise AtronError(f"{name}: {error}. {ADVICE if code else ''}") from None


def _live(
    who: Identity, options: RobotOptions, origin: Snapshot | None, ready: Callable[[], None]
) -> None:
    stop, home = Signalled(signal.SIGTERM, signal.SIGINT), Home(options.home)
    home.lock()
    mind = PersistentMind(home, who, options.snapshot_seconds)
    born_now = not origin and not mind.recall()
    if born_now and options.newborn is False:
        raise AtronError(f"{home.folder} holds no mind to bring back; name a snapshot with --from.")
    if born_now and who.kind:  # A mind that cannot load what it saves should fail now.
        who.newborn(0).load(mind.snapshot().saved)
    mind.must_be_new = born_now and not options.newborn
    if origin or options.drift:
        mind.adopt(origin or mind.snapshot(), options.drift)
    else:
        mind.store()
    with closing(Client(options.invitation, mind)) as client:
        ready()
        client.run(stop)
    mind.close()
