"""The launcher's hold on a run's processes, which is a pipe to their supervisor."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

from atron.base.errors import AtronError
from atron.base.process import say

if TYPE_CHECKING:
    from atron.runner.plan import Plan

# Looking for garbage among modules as they load would take a tenth of the start.
_SUPERVISE = "import gc; gc.disable(); from atron.runner.supervisor.loop import main; main()"


class SupervisorHandle:
    """The supervisor starts to load its code at once, and waits to be told of a run."""

    def __init__(self, needed: bool = True) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._crashes = 0
        if needed:
            self._spawn()

    def start(self, folder: Path, plan: "Plan") -> None:
        self._orders = folder, plan
        if not self._process:
            self._spawn()
        with contextlib.suppress(OSError):
            self._pipe.send((*self._orders, sys.path))

    def is_working(self, stop: bool) -> bool:
        """Wait a moment. Raises the AtronError that has ended the run, if one has."""
        assert self._process
        if stop:
            self._ask_to_stop()
        try:
            if self._pipe.poll(0.1):
                raise AtronError(self._pipe.recv())
        except (EOFError, ConnectionError):
            return self._process.wait() != 0 and not stop and self._replace()
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._process:
            self._ask_to_stop()
            self._process.wait()
            self._pipe.close()

    def _ask_to_stop(self) -> None:
        assert self._process
        self._process.terminate()
        self._process.send_signal(signal.SIGCONT)

    def _replace(self) -> bool:
        """Its children have died with it, so this is a resume."""
        path, plan = self._orders
        self._crashes = 1 if time.monotonic() > self._spawned + 10 else self._crashes + 1
        if self._crashes > plan.restarts:
            raise AtronError(f"the supervisor has crashed {self._crashes} times in a row.")
        say("The supervisor has died, and the run is resumed.")
        self._pipe.close()
        self._spawn()
        self.start(path, plan)
        return True

    def _spawn(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        # Ctrl-C reaches the whole group. Only the launcher hears it, and stops the rest in order.
        usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SUPERVISE, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=2,  # What a user's mind prints is no result.
                pass_fds=[theirs.fileno()],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, usual)
            theirs.close()
        self._spawned = time.monotonic()
