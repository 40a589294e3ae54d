"""Looking at a run from outside, and killing, respawning, adding and inviting its robots."""

import contextlib
import itertools
import os
import time
from pathlib import Path
from typing import Any

from atron.base.errors import AtronError
from atron.base.storage import is_occupied, numbered
from atron.protocol.codec import ProtocolError
from atron.protocol.controls import Bulletin, ask
from atron.protocol.keys import Invitation, Role
from atron.protocol.names import check_name, natural
from atron.robot.mind.settings import MOST_DRIFT
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder
from atron.runner.supervisor import requests

START_SECONDS = 20.0  # for which a run that is starting is waited for


def status(folder: RunFolder) -> dict[str, Any]:
    """A run that is not going has its last logged tick, no pids, and nobody present."""
    running = _is_going(folder)
    pids: dict[str, Any] = {"robots": dict.fromkeys(folder.residents())}
    states: dict[str, Any] = {}
    world = None
    if running and folder.config.in_process:
        with contextlib.suppress(OSError, ValueError):
            pid = pids["world"] = int((folder.world / "pid").read_text())
            pids["robots"] = dict.fromkeys(pids["robots"], pid)
            states = dict.fromkeys(pids["robots"], "present")
    elif running:
        with contextlib.suppress(AtronError):
            world = _tell_world(folder, "status")
            pids["world"], states = world.pid, dict(world.robots)
        with contextlib.suppress(AtronError):
            pids = requests.ask(folder, "pids", patience=5 if world else 1)
            for name, pid in pids["robots"].items():
                if not (pid or is_occupied(folder.home(name))):  # It may be started by hand.
                    states[name] = "absent"
    return {
        "tick": world.tick if world else folder.logged(),
        "running": running,
        "paused": bool(world and world.paused),
        **{part: {"pid": pids.get(part)} for part in ("world", "monitor", "supervisor")},
        "robots": {
            name: {
                "pid": pids["robots"].get(name),
                "state": states.get(name, "absent"),
                "earlier": [*earlier_selves(folder, name)],
            }
            for name in sorted({*states, *pids["robots"]}, key=natural)
        },
    }


def kill(folder: RunFolder, name: str) -> None:
    _require_going(folder)
    requests.ask(folder, "kill", named(name))
    with contextlib.suppress(AtronError):  # Without this word the world finds out by its deadline.
        _tell_world(folder, "dismiss", name=name)


def earlier_selves(folder: RunFolder, name: str) -> dict[int, Path]:
    """The snapshots that a robot has kept for good, by tick."""
    try:
        return numbered(folder.home(name) / "kept", ".atron")
    except PermissionError:  # The run is another user's.
        return {}


def respawn(
    folder: RunFolder, name: str, origin: Path | int | None = None, drift: float = 0.0
) -> bool:
    """`origin` is a snapshot, or the tick of an earlier self. Returns whether it is present by now.

    A living robot is stopped first.
    """
    _require_going(folder)
    if isinstance(origin, int):
        kept = earlier_selves(folder, named(name))
        if origin not in kept:
            known = f"it has those of {', '.join(map(str, kept))}" if kept else "it has none yet"
            raise AtronError(f"{name} has kept no self of tick {origin}: {known}.")
        origin = kept[origin]
    if not 0 <= drift <= MOST_DRIFT:
        raise AtronError(f"drift must be from 0 to {MOST_DRIFT:g}, not {drift}.")
    with contextlib.ExitStack() as stack:
        if origin:  # A copy, since the robot may replace that very file as it stops.
            mind = Snapshot.read(origin).sealed()
            origin = stack.enter_context(requests.handed_over(folder, mind))
        requests.ask(folder, "stop", named(name), origin, drift)
        with contextlib.suppress(AtronError):
            _tell_world(folder, "dismiss", name=name)
        requests.ask(folder, "respawn", name, origin, drift)
    return _arrives(folder, name)


def add(folder: RunFolder, name: str) -> bool:
    """Returns whether the newborn is present by now."""
    _require_going(folder)
    if folder.keyring().has_issued("robot", named(name)) and name not in folder.residents():
        raise AtronError(f"the name {name} is taken: it has been invited.")
    requests.ask(folder, "add", name)
    return _arrives(folder, name)


def free_name(folder: RunFolder) -> str:
    """The first of r1, r2, ... that has no home in the run and no key to it."""
    await_keys(folder)
    taken, keyring = {name.casefold() for name in folder.residents()}, folder.keyring()
    names = map("r{}".format, itertools.count(1))
    return next(n for n in names if n not in taken and not keyring.has_issued("robot", n))


def invite(folder: RunFolder, role: Role, name: str, at: tuple[str, int] | None) -> Invitation:
    """An invitation to the world as others reach it `at` an address, or else on this machine."""
    await_keys(folder)
    if role == "robot" and named(name) in folder.residents():
        raise AtronError(f"the name {name} is taken by a robot of this run.")
    return folder.keyring().invite(role, named(name), *at or ())


def revoke(folder: RunFolder, role: Role, name: str) -> None:
    await_keys(folder)
    if not folder.keyring().revoke(role, named(name)):
        raise AtronError(f"no {role} {name} has been invited.")
    if _is_going(folder):
        _tell_world(folder, "dismiss" if role == "robot" else "recheck", name=name)


def named(name: str) -> str:
    try:
        return check_name(name)
    except ValueError as error:
        raise AtronError(f"{error}.") from None


def await_keys(folder: RunFolder) -> None:
    """A run that is just starting has a run.json, but for a moment no keys and no occupant."""
    if folder.config.in_process:
        raise AtronError("nobody can join a run that is --in-process.")
    limit = (folder.path / "run.json").stat().st_mtime + START_SECONDS
    while not folder.has_keys() and time.time() < limit:
        time.sleep(0.05)


def _is_going(folder: RunFolder) -> bool:
    if not os.access(folder.world, os.X_OK) and folder.world.exists():  # It is another user's.
        if (goal := folder.config.ticks) is None or folder.logged() < goal:
            raise AtronError(f"only the owner of {folder.path} can tell whether it is running.")
        return False
    if not folder.config.in_process:
        await_keys(folder)
    return is_occupied(folder.world)


def _require_going(folder: RunFolder) -> None:
    if folder.config.in_process:
        raise AtronError("the robots of a run that is --in-process have no processes of their own.")
    if not _is_going(folder):
        raise AtronError(f"the run is not going. `atron resume {folder.path}` goes on with it.")


def _arrives(folder: RunFolder, name: str) -> bool:
    limit = time.monotonic() + 5
    with contextlib.suppress(AtronError):
        while time.monotonic() < limit:
            world = _tell_world(folder, "status")
            if world.robots.get(name) == "present" or world.paused:
                return not world.paused
            time.sleep(0.02)
    return False


def _tell_world(folder: RunFolder, do: str, **details: Any) -> Bulletin:
    try:
        return ask(folder.keyring().invite("operator", "launcher"), do, **details)
    except ProtocolError as error:
        raise AtronError(str(error)) from None
