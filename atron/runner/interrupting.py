"""Ctrl-C and SIGTERM for a process that runs users' code, which may never return."""

import contextlib
import os
import select
import signal
import threading
from collections.abc import Iterator

from atron.base.forking import fork
from atron.base.process import Signalled, say

GRACE_SECONDS = 3.0  # in which the tick may still end
DEAF_SECONDS = 5.0  # for which the interpreter may not even notice the signal
_HEARD = b"\0"


class Stuck(BaseException):
    """It is raised inside whatever code has not returned, and `except Exception` lets it pass."""


@contextlib.contextmanager
def interrupting(stop: Signalled) -> Iterator[None]:
    """Raise `Stuck` if this block has not ended soon after `stop`.

    Compiled code lets no Python run. So a child watches too, and kills as a last resort.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    parent, done = os.getpid(), threading.Event()
    child = fork(lambda: _kill_if_deaf(reader, parent))

    def raise_stuck(*_: object) -> None:
        if not done.is_set():
            raise Stuck

    def watch() -> None:
        while not done.wait(0.1):
            if stop.yes:
                os.write(writer, _HEARD)
                while not done.wait(GRACE_SECONDS):
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)

    usual, usual_pipe = signal.signal(signal.SIGUSR2, raise_stuck), signal.set_wakeup_fd(writer)
    (thread := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        signal.set_wakeup_fd(usual_pipe)
        signal.signal(signal.SIGUSR2, usual)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(reader)
        os.close(writer)


def _kill_if_deaf(reader: int, parent: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while (heard := os.read(reader, 1)) != _HEARD and heard[0] not in (
        signal.SIGINT,
        signal.SIGTERM,
    ):
        pass
    while heard != _HEARD:
        if not select.select([reader], [], [], DEAF_SECONDS)[0]:
            say("A mind or rule of yours does not return, so the run is killed. It can be resumed.")
            os.kill(parent, signal.SIGKILL)
            return
        heard = os.read(reader, 1)
