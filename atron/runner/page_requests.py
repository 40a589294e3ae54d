"""What the live page may ask of the run that serves it, beyond what the world itself can do."""

import itertools
import shlex
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue

from atron.base.errors import AtronError
from atron.base.settings import Settings
from atron.protocol.codec import Tick
from atron.protocol.names import Name
from atron.runner import admin
from atron.runner.run_folder import RunFolder


class PageRequest(Settings):
    model_config = ConfigDict(strict=True)

    do: Literal["kill", "respawn", "selves", "add", "fork"]
    name: Name | None = None
    """For `add` it may be left out."""
    tick: Tick | None = None
    """For `respawn` that of an earlier self; for `fork` the latest at which to branch."""
    drift: float = 0.0
    settings: dict[str, JsonValue] = Field(default_factory=dict)


def perform(folder: RunFolder, fields: object) -> dict[str, Any]:
    """Carry out one request. It may take seconds, and raises AtronError."""
    request = PageRequest.check(fields)
    if request.do == "fork":
        return _fork(folder, request.tick, request.settings)
    if request.do == "add":
        name = request.name or admin.free_name(folder)
        return {"name": name, "present": admin.add(folder, name)}
    if request.name is None:
        raise AtronError(f"`{request.do}` needs the name of a robot.")
    if request.do == "selves":
        return {"ticks": [*admin.earlier_selves(folder, request.name)]}
    if request.do == "respawn":
        return {"present": admin.respawn(folder, request.name, request.tick, request.drift)}
    admin.kill(folder, request.name)
    return {}


def _fork(trunk: RunFolder, tick: int | None, settings: dict[str, Any]) -> dict[str, Any]:
    """The branch is made beside the trunk. It runs when its owner gives the returned command."""
    from atron.runner.fork import branch, forkable  # They load the world's kernels.

    ticks = [at for at in forkable(trunk) if tick is None or at <= tick]
    if not ticks:
        raise AtronError("there is no checkpoint to fork from up to that tick.")
    places = (Path(f"{trunk.path.resolve()}-fork{number}") for number in itertools.count(1))
    out = str(branch(trunk, next(p for p in places if not p.exists()), ticks[-1], settings).path)
    return {"folder": out, "tick": ticks[-1], "command": shlex.join(["atron", "resume", out])}
