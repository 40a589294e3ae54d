"""What every long-lived process needs: to hear signals, to speak, and to show that it lives."""

import contextlib
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Self


class Signalled:
    """True once one of the signals has come. The process looks at it between pieces of work."""

    def __init__(self, *signals: signal.Signals) -> None:
        self.yes = False
        heard = signals if threading.current_thread() is threading.main_thread() else ()
        self._usual = {number: signal.signal(number, self._note) for number in heard}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def _note(self, *_: object) -> None:
        self.yes = True


def say(text: str) -> None:
    """Tell the user, in one write since processes share a terminal, which may be gone."""
    with contextlib.suppress(OSError, AttributeError):  # A closed one is None.
        sys.stderr.write(f"{text}\n")
        sys.stderr.flush()


def pulse() -> str | None:
    """Renew the file that ATRON_PULSE names, if any. A container's health check reads its age."""
    if path := os.environ.get("ATRON_PULSE"):
        with contextlib.suppress(OSError), Path(path).open("ab") as file:
            file.truncate()  # This sets its time, which a confined process cannot do by `touch`.
    return path
