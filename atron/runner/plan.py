"""What is asked of a run from a start or a resume to the next stop."""

import contextlib
import re
import socket
from dataclasses import dataclass

from atron.base.errors import AtronError
from atron.base.ports import free_port
from atron.base.settings import whole_number
from atron.protocol.controls import check_rate
from atron.runner.defaults import LIVE_PORT, LIVE_RATE, RESTARTS


@dataclass(frozen=True)
class Plan:
    until: int | None
    rate: float | None  # None is full speed
    port: int | None  # of the live page
    network: tuple[str, int] | None  # where robots of other machines may join
    restarts: int  # that a process gets in a row
    hurry_until: int = 0  # the ticks up to this one have run before, and ignore the rate

    @classmethod
    def check(
        cls,
        ticks: int | None = None,
        rate: float | None = None,
        port: int | None = None,
        listen: str | None = None,
        restarts: int = RESTARTS,
    ) -> "Plan":
        """With `ticks` it runs at full speed; without, at a pace to be watched, with the page."""
        if port is not None:
            port = free_port("127.0.0.1", port)
        elif ticks is None:
            port = 0
            with contextlib.suppress(AtronError):
                port = free_port("127.0.0.1", LIVE_PORT)
        restarts = whole_number("restarts", restarts, 0, 2**53)
        return cls(check_ticks(ticks), rate_for(ticks, rate), port, network(listen), restarts)


def check_ticks(ticks: int | None) -> int | None:
    return None if ticks is None else whole_number("ticks", ticks, 0, 2**53 - 1)


def rate_for(ticks: int | None, rate: float | None) -> float | None:
    if rate is None:
        return LIVE_RATE if ticks is None else None
    try:
        return check_rate(rate) if rate != 0 else None
    except (ValueError, TypeError) as error:
        raise AtronError(f"{error}; 0 is full speed.") from None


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
        free_port(host, number, "--listen")
    return socket.gethostbyname(host), port
