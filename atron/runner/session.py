"""One stretch of a run, from a start or a resume to the next stop."""

import contextlib
import math
import os
import re
import socket
from dataclasses import dataclass

from filelock import FileLock

from atron.base.errors import AtronError
from atron.monitor.log import LogWriter
from atron.monitor.log.ownership import mark
from atron.runner.defaults import LIVE_PORT, LIVE_RATE, RESTARTS
from atron.runner.run_folder import RunFolder


@dataclass(frozen=True)
class Session:
    until: int | None
    rate: float | None  # None is full speed
    port: int | None  # of the live page
    network: tuple[str, int] | None  # where robots of other machines may join
    restarts: int  # that a process gets in a row

    @classmethod
    def plan(
        cls,
        ticks: int | None = None,
        rate: float | None = None,
        port: int | None = None,
        listen: str | None = None,
        restarts: int = RESTARTS,
    ) -> "Session":
        """With `ticks` it runs at full speed; without, at a pace to be watched, with the page."""
        if port is not None:
            port = _free_port("127.0.0.1", port)
        elif ticks is None:
            port = 0
            with contextlib.suppress(AtronError):
                port = _free_port("127.0.0.1", LIVE_PORT)
        return cls(check_ticks(ticks), rate_for(ticks, rate), port, network(listen), restarts)

    def open(self, folder: RunFolder) -> FileLock:
        """Occupy the folder, and leave it with a log and a note of the tick to be reached."""
        lock = folder.occupy()
        try:
            if folder.charter.ticks != self.until:
                folder.write(folder.charter.model_copy(update={"ticks": self.until}))
            mark(folder.path, folder.charter.run)
            LogWriter(folder.path, folder.charter.header).close()
        except BaseException:
            lock.release()
            raise
        return lock


def check_ticks(ticks: int | None) -> int | None:
    if ticks is not None and not 0 <= ticks < 2**53:
        raise AtronError(f"the number of ticks must be 0 or more, not {ticks}.")
    return ticks


def rate_for(ticks: int | None, rate: float | None) -> float | None:
    if rate is None:
        return LIVE_RATE if ticks is None else None
    if not 0 <= rate < math.inf:
        raise AtronError(f"the rate is in ticks a second, or 0 for full speed; not {rate}.")
    return rate or None


def address(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:tcp://)?([\w.-]+):([0-9]{1,5})", text)
    if not found or not 0 < int(found[2]) < 65535:
        raise AtronError(f"an address is written HOST:PORT, such as 10.0.0.5:7700; not {text!r}.")
    return found[1], int(found[2])


def network(listen: str | None) -> tuple[str, int] | None:
    """The world takes the port that is named, and its feed the next."""
    if listen is None:
        return None
    host, port = address(listen)
    for number in port, port + 1:
        _free_port(host, number)
    return socket.gethostbyname(host), port


def _free_port(host: str, port: int) -> int:
    """Find out now, before any file is made."""
    try:
        with socket.create_server((host, port)) as probe:
            return int(probe.getsockname()[1])
    except OverflowError:
        raise AtronError(f"a port is a number from 0 to 65535, not {port}.") from None
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise AtronError(f"cannot use port {port} of {host}: {cause}. Choose another.") from None
