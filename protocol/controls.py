"""What monitors and operators ask of the world, and what the feed tells them (docs/protocol.md)."""

import math
from typing import Annotated, Any, Literal, get_args

import zmq
from pydantic import AfterValidator, Field, JsonValue

from atron.protocol.codec import VERSION, Control, ProtocolError, Tick, pack, unpack
from atron.protocol.keys import Invitation
from atron.protocol.names import Name
from atron.protocol.sockets import LARGEST_FRAME, connect

LARGEST_ANSWER = 2**26  # bytes
SLOWEST_RATE = 0.001  # ticks a second

Reading = Literal["status", "header", "fetch"]
Steering = Literal["pause", "resume", "step", "rate", "change"]
READING = get_args(Reading)  # all that a monitor's key may ask
STEERING = get_args(Steering)  # what the live page may ask besides


def check_rate(rate: float) -> float:
    if not SLOWEST_RATE <= rate < math.inf:
        raise ValueError(f"a rate is at least {SLOWEST_RATE} ticks a second, not {rate}")
    return rate


class Request(Control, extra="forbid"):
    do: Literal[Reading, Steering, "dismiss", "recheck", "keep"]
    tick: Tick = 0
    """For `fetch`, the first tick wanted; for `keep`, the last that the run's own log holds."""
    rate: Annotated[float, AfterValidator(check_rate)] | None = None
    change: dict[str, JsonValue] = Field(default_factory=dict)
    name: Name | None = None


class Bulletin(Control):
    """The world's state, with the records of `count` ticks from `first` on, if any.

    Every message of the feed is one, and so is every answer to a request.
    """

    run: Annotated[str, Field(pattern=r"^[0-9a-f]{1,32}$")]
    tick: Tick
    paused: bool
    rate: float | None
    finished: bool
    first: Tick = 0
    count: Tick = 0
    records: bytes = b""
    """Lines of JSON, as the log holds them."""
    robots: dict[str, Literal["present", "absent"]] = Field(default_factory=dict)
    pid: int | None = None
    header: bytes = b""
    refused: str | None = None


check_request = Request.check


def read_request(frame: bytes, role: str = "operator") -> Request:
    """Raises ProtocolError, also if a key of that role may not ask it."""
    request = Request.check(unpack(frame, LARGEST_FRAME))
    if role != "operator" and request.do not in READING:
        raise ProtocolError("forbidden", "a monitor's key can watch, but not steer")
    return request


def read_bulletin(frame: bytes) -> Bulletin:
    return Bulletin.check(unpack(frame, LARGEST_ANSWER))


def ask(invitation: Invitation, do: str, patience: float = 2.0, **details: Any) -> Bulletin:
    """Put one request to the world, on a connection of its own so that no answer can be stale."""
    try:
        request = pack({"v": VERSION, "do": do, **details})
    except (TypeError, ValueError, OverflowError) as error:
        raise ProtocolError("refused", f"that cannot be sent to the world: {error}") from None
    with connect(zmq.DEALER, invitation.world, invitation, LARGEST_ANSWER) as socket:
        socket.send(request)
        if not socket.poll(int(patience * 1000)):
            raise ProtocolError("silent", "the world does not answer")
        answer = read_bulletin(socket.recv())
    if answer.refused:
        raise ProtocolError("refused", answer.refused)
    return answer
