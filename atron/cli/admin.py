"""`atron status`, `kill`, `respawn`, `add` and `invite`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from atron.base.errors import AtronError
from atron.base.storage import write_whole
from atron.cli import options
from atron.protocol.keys import Role
from atron.runner import admin
from atron.runner.plan import address
from atron.runner.run_folder import RunFolder


def status(folder: options.Run, as_json: options.Json = False) -> None:
    """Show a run's tick, its processes, and who is present."""
    found = admin.status(RunFolder(folder))
    if as_json:
        print(json.dumps(found))
        return
    state = "paused" if found["paused"] else "running" if found["running"] else "stopped"
    rows = {"world": found["world"] | {"state": state}, **found["robots"]}
    print(f"tick {found['tick']:,}")
    for name, row in rows.items():
        pid = f"pid {row['pid']}" if row["pid"] else ""
        print(f"{name:<{max(map(len, rows))}}  {row['state']:<8} {pid}".rstrip())


def kill(folder: options.Run, name: options.Robot) -> None:
    """SIGKILL a robot. It stays down until `atron respawn`."""
    admin.kill(RunFolder(folder), name)
    print(f"{name} is killed.")


def respawn(
    folder: options.Run,
    name: options.Robot,
    origin: options.Origin = None,
    from_tick: Annotated[
        int | None, Option(metavar="TICK", help="Its own earlier self; `status --json` lists them.")
    ] = None,
    drift: options.Drift = 0.0,
) -> None:
    """Bring a robot back from its own snapshot, or from one out of another time or world."""
    if origin and from_tick is not None:
        raise AtronError("give --from or --from-tick, not both.")
    present = admin.respawn(RunFolder(folder), name, origin or from_tick, drift)
    print(f"{name} has returned." if present else f"{name} lives, and waits for the world.")


def add(
    folder: options.Run,
    name: Annotated[str | None, Argument(help="Else the first free one of r1, r2, ...")] = None,
) -> None:
    """Let a newborn join."""
    name = admin.free_name(RunFolder(folder)) if name is None else name
    present = admin.add(RunFolder(folder), name)
    print(f"{name} has joined." if present else f"{name} is born, and waits for the world.")


def invite(
    folder: options.Run,
    name: options.Robot,
    at: options.Address = None,
    role: Annotated[Role, Option(help="A monitor may watch; an operator may steer too.")] = "robot",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write it to a private file; else it is printed.")
    ] = None,
    revoke: Annotated[bool, Option("--revoke", help="Make the name's key worthless.")] = False,
) -> None:
    """Issue a key. Whoever holds the invitation is NAME, so hand it over in private."""
    if revoke:
        admin.revoke(RunFolder(folder), role, name)
        print(f"The key of {name} is revoked.")
        return
    text = admin.invite(RunFolder(folder), role, name, address(at) if at else None)
    if out:
        write_whole(out, text.model_dump_json().encode())
    else:
        print(text.model_dump_json())
