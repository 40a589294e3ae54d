"""How a command finds the world that it joins: by a run's folder, or by an invitation.

Either is waited for, so that the processes of a run may start in any order.
"""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from typer import Exit

from atron.base.errors import AtronError
from atron.base.process import Signalled, say
from atron.protocol.codec import ProtocolError
from atron.protocol.keys import Invitation
from atron.runner.run_folder import RunFolder


def await_run(path: Path) -> RunFolder:
    """The folder, once its world has issued keys."""
    folder = RunFolder(path)
    _await(f"a run in {path}", lambda: folder.holds_run() or path.is_file())
    if folder.config.in_process:
        raise AtronError("nobody can join a run that is --in-process.")
    _await(f"the keys of the run in {path}", folder.has_keys)
    return folder


def await_invitation(invitation: str) -> Invitation:
    """`invitation` is the path of its file, or its text."""
    text = invitation.encode(errors="replace")
    if not invitation.lstrip().startswith("{"):
        _await(f"the invitation {invitation}", Path(invitation).exists)
        with plain_errors():
            text = Path(invitation).read_bytes().removeprefix(b"\xef\xbb\xbf")
    try:
        return Invitation.parse(text)
    except ProtocolError as error:
        raise AtronError(f"that is no invitation of `atron invite`: {error}.") from None


def check_robot_key(key: Invitation, name: str | None) -> Invitation:
    if key.role != "robot" or name not in (None, key.name):
        raise AtronError(f"the invitation is for the {key.role} {key.name}.")
    return key


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise Exit from None
    except (ProtocolError, OSError) as error:
        raise AtronError(f"{error}.") from None


def _await(what: str, is_there: Callable[[], bool]) -> None:
    with Signalled(signal.SIGTERM, signal.SIGINT) as stop, plain_errors():
        if not is_there():
            say(f"Waiting for {what}")
        while not is_there():
            time.sleep(0.1)
            if stop.yes:
                raise Exit
