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
from atron.runner import admin, plan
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
    deadline: options.Deadline = None,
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
    from atron.core_world.server.connections import require_files
    from atron.runner import recovery, run_log, starting
    from atron.runner.run_scenario import RunScenario
    from atron.runner.world_process import run_world

    network, place = plan.network(listen), plan.address(at) if at else ()
    pace = plan.rate_for(plan.check_ticks(ticks), rate)
    config = starting.configure(scenario, robots, seed, settings, ticks, rate, deadline)
    if out and RunFolder(out).holds_run():
        folder = RunFolder(out)
    else:
        require_files(len(RunScenario.of(config).schedule.born))
        folder = RunFolder.create(out, config)
    out = folder.path
    if folder.config.in_process:
        raise AtronError(f"the run in {out} is --in-process; `atron resume` goes on with it.")
    if folder.config.header != config.header:
        say(f"world: the run in {out} goes on with its own scenario and seed.")
    with plain_errors(), folder.occupied(), contextlib.ExitStack() as stack:
        run_log.check_config(folder)
        folder.update(supervised=False)
        folder.note_provenance(max(recovery.checkpoints_of(folder).ticks(), default=0))
        folder.make_keys()
        keyring, own = folder.keyring(), RunScenario.of(folder.config, out)
        stack.callback(shutil.rmtree, keyring.sockets, ignore_errors=True)
        guests: list[tuple[Role, str]] = [("operator", "monitor")]
        guests += [("robot", name) for name in own.schedule.born]
        for role, name in guests if invitations else ():
            assert invitations
            (invitations / name).mkdir(mode=0o700, parents=True, exist_ok=True)
            text = keyring.invite(role, name, *place).model_dump_json()
            write_whole(invitations / name / "invitation.json", text.encode())
        run_world(
            folder,
            own,
            lambda: say(f"world: running in {out}"),
            deadline,
            ticks,
            rate=pace,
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
    from atron.runner.robot_process import RobotOptions, run_robot
    from atron.runner.run_scenario import RunScenario
    from atron.runner.warm_up import load_kernels
    from atron.scenario import load_scenario, parse_settings

    values = parse_settings(settings or ()) | ({} if robots is None else {"robots": robots})
    if run and name:
        name, folder = admin.named(name), await_run(run)
        key, story = folder.keyring().invite("robot", name), RunScenario.of(folder.config, run)
        # `atron resume` starts whoever has a home among the robots, and cannot know of --mind.
        is_own = name in {*story.schedule.born, *folder.residents()} and not mind
        home = home or folder.homes_of(name)[not is_own]
        story.override(values)
    elif invitation:
        story, key = (
            RunScenario(load_scenario(scenario, values), seed),
            await_invitation(invitation),
        )
    else:
        raise AtronError("a robot needs --invitation FILE, or a NAME and --run DIR.")
    check_robot_key(key, name)
    home = home or Path("robots", key.name)
    hidden = [run] if run else []
    own = RobotOptions(key, home, mind, origin, drift, newborn or None, hidden=hidden)
    load_kernels()
    with plain_errors():
        run_robot(story, own, lambda: say(f"{key.name}: living in {home}"))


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
