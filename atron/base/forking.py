"""Forked children: they start at once, share loaded code, and never outlive their parent."""

import contextlib
import ctypes
import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable

_PR_SET_PDEATHSIG = 1


def fork(work: Callable[[], int | None]) -> int:
    """Do `work` in a child, which then exits with its result. Returns the child's pid.

    The child ignores Ctrl-C, which its parent hears for all. It gets none of the parent's threads,
    so it must not use a ZeroMQ context of the parent's.
    """
    parent = os.getpid()
    _flush()
    # Python drops a KeyboardInterrupt that is raised in one of its hooks round a fork.
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    try:
        if pid := os.fork():
            return pid
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)
    code = 1
    try:
        die_with(parent, signal.SIGKILL)
        gc.freeze()  # Else its collector would touch, and so copy, every shared page.
        gc.enable()
        code = work() or 0
    except SystemExit as wish:
        code = wish.code if isinstance(wish.code, int) else 1
    except BaseException:
        traceback.print_exc()
    finally:
        _flush()
        os._exit(code)


def die_with(parent: int, number: signal.Signals) -> None:
    """Have this signal sent to this process when its parent ends, however that happens."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), number)

    if sys.platform == "linux":  # The kernel also reaches a process that is stopped or hung.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(number))
        if os.getppid() != parent:
            watch()
    elif number == signal.SIGKILL:  # A parent of further children may have no thread.
        threading.Thread(target=watch, daemon=True).start()


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(OSError, ValueError, AttributeError):  # It may be full or closed.
            stream.flush()
