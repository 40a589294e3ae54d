"""Requests to a run's supervisor.

A request lies in the world's private folder, and the socket only says which file to read. So a
confined mind that reaches the socket can ask for nothing.
"""

import contextlib
import secrets
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgpack
from pydantic import BaseModel, ValidationError

from atron.base.errors import AtronError
from atron.protocol.codec import ProtocolError
from atron.protocol.sockets import make_private
from atron.runner.run_folder import RunFolder

_PREFIX = ".request-"
_ANY_NAME = {"unicode_errors": "surrogateescape"}  # A path need not be UTF-8.


class Request(BaseModel):
    method: Literal["pids", "kill", "stop", "respawn", "add"]
    arguments: tuple[()] | tuple[str] | tuple[str, Path | None, float]


def listen(folder: RunFolder) -> socket.socket:
    path = _address(folder)
    path.unlink(missing_ok=True)
    return socket.create_server(str(path), family=socket.AF_UNIX)


def serve_one(listener: socket.socket, folder: RunFolder, supervisor: object) -> None:
    """Take one caller, and give it the result of the method that it asks for."""
    with contextlib.suppress(ValidationError, OSError), listener.accept()[0] as line:
        line.settimeout(1)
        name = line.recv(255).decode(errors="replace")
        if name.startswith(_PREFIX) and (path := folder.world / name) in folder.world.iterdir():
            request = Request.model_validate(msgpack.unpackb(path.read_bytes(), **_ANY_NAME))
            path.unlink()
            try:
                answer = {"result": getattr(supervisor, request.method)(*request.arguments)}
            except AtronError as error:
                answer = {"refused": str(error)}
            line.sendall(msgpack.packb(answer, **_ANY_NAME))
            line.shutdown(socket.SHUT_RDWR)  # A robot that was forked meanwhile holds it open.


def ask(folder: RunFolder, method: str, *arguments: Any, patience: float = 60) -> Any:
    fields = {"method": method, "arguments": arguments}
    try:
        with (
            handed_over(
                folder, msgpack.packb(fields, default=str, **_ANY_NAME), _PREFIX
            ) as request,
            socket.socket(socket.AF_UNIX) as line,
            line.makefile("rb") as answers,
        ):
            line.settimeout(patience)
            line.connect(str(_address(folder)))
            line.sendall(request.name.encode())
            answer = msgpack.unpackb(answers.read(), **_ANY_NAME)
    except TimeoutError:
        raise AtronError("the run's supervisor does not answer.") from None
    except (OSError, ValueError, ProtocolError):
        raise AtronError(
            "this run has no supervisor: stop and start its robots as they were started, "
            "by `atron robot` or `docker compose`."
        ) from None
    if "refused" in answer:
        raise AtronError(answer["refused"])
    return answer["result"]


@contextlib.contextmanager
def handed_over(folder: RunFolder, content: bytes, prefix: str = ".mind-") -> Iterator[Path]:
    """A file that only the run's owner can have written, or can read."""
    path = folder.world.resolve() / f"{prefix}{secrets.token_hex(8)}"
    try:
        path.write_bytes(content)
        yield path
    finally:
        path.unlink(missing_ok=True)


def _address(folder: RunFolder) -> Path:
    sockets = folder.keyring().sockets
    make_private(sockets)
    return sockets / "supervisor"
