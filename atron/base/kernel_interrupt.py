"""Ctrl-C while a kernel is compiled or loaded.

LLVM calls back into Python. A KeyboardInterrupt that is raised there is printed and then lost.
"""

import contextlib
import signal
import threading
from collections.abc import Iterator

from numba.core import event

from atron.base.process import Signalled


class _BeforePass(event.Listener):  # type: ignore[misc]
    def __init__(self, ctrl_c: Signalled) -> None:
        self.ctrl_c = ctrl_c

    def on_start(self, _: object) -> None:
        if self.ctrl_c.yes and threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt

    def on_end(self, _: object) -> None:
        pass


@contextlib.contextmanager
def ctrl_c_between_passes() -> Iterator[None]:
    """Put KeyboardInterrupt off until the compiler's next pass, or the end of the block."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    with (
        Signalled(signal.SIGINT) as ctrl_c,
        event.install_listener("numba:run_pass", _BeforePass(ctrl_c)),
    ):
        yield
    if ctrl_c.yes:
        raise KeyboardInterrupt
