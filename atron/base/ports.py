"""Taking a TCP port, with an error that says what to do."""

import errno
import os
import socket

from atron.base.errors import AtronError


def listen(host: str, port: int, option: str = "--port") -> socket.socket:
    """A listening socket; port 0 takes a free one. `option` is how the user chooses another."""
    if not 0 <= port <= 65535:
        raise AtronError(f"a port is a number from 0 to 65535, not {port}.")
    try:
        return socket.create_server((host, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = "; --port 0 finds a free one" if option == "--port" else ""
            raise AtronError(
                f"port {port} is taken. Choose another with {option}{advice}."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise AtronError(f"cannot serve on {host}:{port}: {cause}.") from None


def free_port(host: str, port: int, option: str = "--port") -> int:
    """Try a port that another process will take, before any file is made."""
    with listen(host, port, option) as probe:
        return int(probe.getsockname()[1])
