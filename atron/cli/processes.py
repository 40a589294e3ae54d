"""`atron world`, `atron robot` and `atron monitor`: one process each, as Compose runs them.

Each imports only its own part, so that a monitor loads no kernel and a robot no page.
"""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import write_whole
from atron.cli import options
from atron.cli.joining import await_invitation, await_run, check_robot_key, plain_errors
from atron.protocol.keys import Role
from atron.runner import admin, session
from atron.runner.defaults import DEADLINE
from atron.runner.run_folder import RunFolder


def world(
    scenario: options.Scenario = None,
    out: Annotated[
        Path | None,
        Option(envvar="ATRON_OUT", metavar="DIR", help="The world's folder; a run there goes on."),
    ] = None,
    robots: options.Robots = None,
    ticks: options.Ticks = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    rate: options.Rate = None,
    deadline: options.Deadline = DEADLINE,
    patience: Annotated[
        float,
        Option(
            envvar="ATRON_PATIENCE", help="The seconds for which it first waits for its robots."
        ),
    ] = 10.0,
    listen: options.Listen = None,
    invitations: Annotated[
        Path | None,
        Option(
            envvar="ATRON_INVITATIONS",
            metavar="DIR",
            help="Write DIR/NAME/invitation.json for each robot of the scenario and `monitor`.",
        ),
    ] = None,
    at: options.Address = None,
) -> None:
    """Run the world alone. Robots and monitors join it with invitations."""
    from atron.runner import launcher, roles
    from atron.scenario import parse_settings

    network, place = session.network(listen), session.address(at) if at else ()
    pace = session.rate_for(session.check_ticks(ticks), rate)
    values = parse_settings(settings or ())
    charter = launcher.draw_up(scenario, robots, seed, values, ticks, rate, deadline)
    folder = (
        RunFolder(out) if out and RunFolder(out).holds_run() else RunFolder.create(out, charter)
    )
    out = folder.path
    if folder.charter.in_process:
        raise AtronError(f"the run in {out} is --in-process; `atron resume` goes on with it.")
    if folder.charter.header != charter.header:
        say(f"world: the run in {out} goes on with its own scenario and seed.")
    with plain_errors(), contextlib.ExitStack() as stack:
        stack.callback(folder.occupy().release)
        folder.make_keys()
        keyring = folder.keyring()
        stack.callback(shutil.rmtree, keyring.sockets, ignore_errors=True)
        guests: list[tuple[Role, str]] = [("operator", "monitor")]
        guests += [("robot", name) for name in roles.cast(roles.scenario_of(folder)[0])]
        for role, name in guests if invitations else ():
            assert invitations
            (invitations / name).mkdir(mode=0o700, parents=True, exist_ok=True)
            text = keyring.invite(role, name, *place).model_dump_json()
            write_whole(invitations / name / "invitation.json", text.encode())
        roles.run_world(
            folder,
            lambda: say(f"world: running in {out}"),
            until=ticks,
            rate=pace,
            deadline=deadline,
            patience=patience,
            linger=3.0,
            network=network,
        )


def robot(
    name: Annotated[
        str | None, Argument(envvar="ATRON_NAME", help="With --run: the robot's name.")
    ] = None,
    run: options.RunToJoin = None,
    invitation: options.Invitation = None,
    home: Annotated[
        Path | None,
        Option(envvar="ATRON_HOME", metavar="DIR", help="For its snapshots; else ./robots/NAME."),
    ] = None,
    mind: Annotated[
        str | None,
        Option(envvar="ATRON_MIND", metavar="package.module:Class", help="A mind of your own."),
    ] = None,
    scenario: Annotated[
        str | None, Option(envvar="ATRON_SCENARIO", help="For its mind's settings and schedule.")
    ] = None,
    robots: options.Robots = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    origin: options.Origin = None,
    drift: options.Drift = 0.0,
    newborn: Annotated[
        bool, Option("--newborn", help="Allow an empty home for a name that has lived before.")
    ] = False,
) -> None:
    """Run one robot. It goes on from the snapshot in its home, or else is born."""
    from atron.runner import roles
    from atron.runner.warm_up import load_kernels
    from atron.scenario import load_scenario, parse_settings

    values = parse_settings(settings or ()) | ({} if robots is None else {"robots": robots})
    if run and name:
        name, folder = admin.named(name), await_run(run)
        key = folder.keyring().invite("robot", name)
        own, seed = roles.scenario_of(folder)
        story = load_scenario(own, values)
        # `atron resume` starts whoever has a home among the robots, and cannot know of --mind.
        is_own = name in {*roles.cast(own), *folder.residents()} and not mind
        home = home or (folder.home(name) if is_own else folder.path / "guests" / name)
    elif invitation:
        story, key = load_scenario(scenario, values), await_invitation(invitation)
    else:
        raise AtronError("a robot needs --invitation FILE, or a NAME and --run DIR.")
    check_robot_key(key, name)
    home = home or Path("robots", key.name)
    birth = roles.birth(story, seed, key, home, origin, mind, drift=drift, newborn=newborn or None)
    load_kernels()
    with plain_errors():
        roles.run_robot(birth, lambda: say(f"{key.name}: living in {home}"), [run] if run else [])


def monitor(
    run: Annotated[
        Path | None, Argument(envvar="ATRON_RUN", metavar="[DIR]", help="A run on this machine.")
    ] = None,
    invitation: options.Invitation = None,
    out: Annotated[
        Path | None, Option(envvar="ATRON_OUT", metavar="DIR", help="Write or continue a log here.")
    ] = None,
    port: options.Port = None,
    host: Annotated[str, Option(envvar="ATRON_HOST", help="The page's address.")] = "127.0.0.1",
    private: Annotated[
        bool, Option("--private", help="With --host: watching needs the token, like steering.")
    ] = False,
    quiet: Annotated[
        bool, Option("--quiet", envvar="ATRON_QUIET", help="Print no events.")
    ] = False,
    set_aside: Annotated[
        bool, Option("--set-aside", help="Move another run's log in --out into a subfolder.")
    ] = False,
) -> None:
    """Attach a monitor to a world: it prints the events, and can log them and serve the page."""
    from atron.monitor.watch import Watch, watch

    if run:
        key = await_run(run).keyring().invite("operator", "launcher")
    elif invitation:
        key = await_invitation(invitation)
    else:
        raise AtronError("a monitor needs the DIR of a run, or --invitation FILE.")
    if key.role == "robot":
        raise AtronError("a robot's key cannot watch. Ask for `atron invite --role monitor`.")
    with plain_errors(), contextlib.ExitStack() as stack:
        if port is not None and out is None:  # The page reads a log.
            out = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="atron-")))
        watch(Watch(key, out, set_aside, narrate=not quiet, port=port, host=host, private=private))
