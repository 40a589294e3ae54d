"""What monitors and operators ask of the world, and what the feed tells them (docs/protocol.md)."""

import sys
from typing import Annotated, Any, Literal, get_args

import zmq
from msgspec import Meta, Struct

from atron.protocol.codec import VERSION, Decoder, ProtocolError, encode
from atron.protocol.keys import Invitation
from atron.protocol.messages import Version
from atron.protocol.names import check_name
from atron.protocol.senses import Tick
from atron.protocol.sockets import LARGEST_FRAME, connect

LARGEST_ANSWER = 2**26  # bytes

Reading = Literal["status", "header", "fetch"]
Pacing = Literal["pause", "resume", "step", "rate"]
READING = get_args(Reading)  # all that a monitor's key may ask


class Request(Struct, forbid_unknown_fields=True):
    v: Version
    do: Literal[Reading, Pacing, "change", "dismiss", "recheck"]
    tick: Tick = 0
    """For `fetch`: the first tick wanted."""
    rate: Annotated[float, Meta(ge=0.001, le=sys.float_info.max)] | None = None
    change: dict[str, Any] = {}
    name: str | None = None

    def __post_init__(self) -> None:
        if self.name is not None:
            check_name(self.name)


class Bulletin(Struct):
    """The world's state, with the records of `count` ticks from `first` on, if any.

    Every message of the feed is one, and so is every answer to a request.
    """

    v: Version
    run: Annotated[str, Meta(pattern=r"^[0-9a-f]{1,32}\Z")]
    tick: Tick
    paused: bool
    rate: float | None
    finished: bool
    first: Tick = 0
    count: Tick = 0
    records: bytes = b""
    """Lines of JSON, as the log holds them."""
    robots: dict[str, Literal["present", "absent"]] = {}
    pid: int | None = None
    header: bytes = b""
    refused: str | None = None


read_request = Decoder[Request](Request, LARGEST_FRAME).read
read_bulletin = Decoder[Bulletin](Bulletin, LARGEST_ANSWER).read


def ask(invitation: Invitation, do: str, patience: float = 2.0, **details: Any) -> Bulletin:
    """Put one request to the world, on a connection of its own so that no answer can be stale."""
    with connect(zmq.DEALER, invitation.world, invitation, LARGEST_ANSWER) as socket:
        socket.send(encode({"v": VERSION, "do": do, **details}))
        if not socket.poll(int(patience * 1000)):
            raise ProtocolError("silent", "the world does not answer")
        answer = read_bulletin(socket.recv())
    if answer.refused:
        raise ProtocolError("refused", answer.refused)
    return answer
