"""A confined mind's only way out: a process that carries its bytes to and from its world.

The mind can then do without the network, and yet its world's name is looked up at each connection.
CURVE runs from end to end, so the relay holds no key. Run as a script, it loads nothing of Atron.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

CONNECT_SECONDS = 5


def start(world: str) -> Path:
    """The socket that leads to the address `world`, until this process ends."""
    path = Path(tempfile.mkdtemp(prefix="atron-", dir="/tmp"), "world")  # Its path must be short.
    lifeline, _ = os.pipe()  # The other end stays open here for good.
    with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
        command = [sys.executable, "-I", "-S", __file__, str(listener.fileno()), world]
        subprocess.run(
            command,
            stdin=lifeline,
            pass_fds=[listener.fileno()],
            start_new_session=True,
            check=True,
        )
    os.close(lifeline)
    return path


def _accept(listener: socket.socket, world: str) -> None:
    while True:
        threading.Thread(target=_join, args=(listener.accept()[0], world), daemon=True).start()


def _join(near: socket.socket, world: str) -> None:
    """If the world is not there, hang up: the robot tries again."""
    scheme, _, place = world.partition("://")
    with near, contextlib.suppress(OSError, UnicodeError), contextlib.ExitStack() as stack:
        if scheme == "ipc":
            far = stack.enter_context(socket.socket(socket.AF_UNIX))
            far.connect(place)
        else:
            host, _, port = place.rpartition(":")
            far = stack.enter_context(socket.create_connection((host, int(port)), CONNECT_SECONDS))
            far.settimeout(None)
            far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        back = threading.Thread(target=_carry, args=(far, near), daemon=True)
        back.start()
        _carry(near, far)
        back.join()


def _carry(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
    for end in source, target:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


if __name__ == "__main__" and not os.fork():  # `start` waits for the parent only.
    own = socket.socket(fileno=int(sys.argv[1]))
    threading.Thread(target=_accept, args=(own, sys.argv[2]), daemon=True).start()
    while os.read(0, 2**16):
        pass
    shutil.rmtree(Path(own.getsockname()).parent, ignore_errors=True)
