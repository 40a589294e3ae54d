"""What a robot and the world say to each other (docs/protocol.md)."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.msgpack import Decoder

from atron.protocol import codec
from atron.protocol.codec import UNREADABLE, VERSION, Control, malformed, unpack
from atron.protocol.senses import Percept, Position, Tick, Word

LARGEST_FROM_ROBOT = 512  # bytes
LARGEST_TO_ROBOT = 8192
SESSION_BYTES = 16  # the least that a robot's routing id has

Version = Annotated[int, Meta(ge=VERSION, le=VERSION)]
BodyState = Literal["new", "returned", "present"]


class FromRobot(Struct, forbid_unknown_fields=True, gc=False):
    """The envelope, and in an act a position and a word. Else it is a kind of hello."""

    v: Version
    run: str
    tick: Tick
    name: str
    position: Position | None = None
    word: Word | None = None
    goodbye: bool | UnsetType = UNSET
    for_good: bool | UnsetType = UNSET
    resend: bool | UnsetType = UNSET


class PerceptMessage(Percept, frozen=True, tag_field="kind", tag="percept", kw_only=True):
    """A percept in its envelope, which goes by keyword so that a new sense may have a default."""

    v: Version
    run: str


class Welcome(Control):
    """The answer to a hello: percepts follow."""

    kind: Literal["welcome"] = "welcome"
    run: str
    tick: codec.Tick
    body: BodyState
    """Whether the robot gets a body, comes back to one that stood absent, or never left it."""
    answered: codec.Tick = 0
    """The tick of the last percept to which the world has had this robot's act."""
    woken: codec.Tick = 0
    """The tick of the last percept that it has made for this robot."""


class Resent(Control):
    """The answer to a hello with `resend`: the next percepts that the robot once answered."""

    kind: Literal["resent"] = "resent"
    run: str
    after: codec.Tick
    percepts: list[bytes]
    """Each as it was first sent. There are none if the world has no more."""


class Refusal(Control):
    """Why a message was not accepted, or why the robot has lost its place."""

    kind: Literal["refusal"] = "refusal"
    code: str
    reason: str


_decode_act = Decoder(FromRobot).decode
_decode_percept = Decoder(PerceptMessage).decode


def from_robot(frame: bytes) -> FromRobot:
    """Raises ProtocolError."""
    try:
        if len(frame) > LARGEST_FROM_ROBOT:
            raise ValueError
        message = _decode_act(frame)
        if message.position is None and message.word is not None:
            raise ValueError("a word comes only with a position")
        if message.position and (message.goodbye or message.resend):
            raise ValueError(f"a {'goodbye' if message.goodbye else 'resend'} has no position")
        if message.for_good and not message.goodbye:
            raise ValueError("for_good comes only with a goodbye")
    except UNREADABLE as error:
        unpack(frame, LARGEST_FROM_ROBOT)  # A fault of size, form or version is named first.
        raise malformed(error) from None
    return message


def to_robot(frame: bytes) -> PerceptMessage | Welcome | Resent | Refusal:
    """Raises ProtocolError. Nearly every frame is a percept, so that is tried first."""
    try:
        if len(frame) > LARGEST_TO_ROBOT:
            raise ValueError
        return _decode_percept(frame)
    except UNREADABLE as error:
        match fields := unpack(frame, LARGEST_TO_ROBOT):
            case {"kind": "welcome"}:
                return Welcome.check(fields)
            case {"kind": "resent"}:
                return Resent.check(fields)
            case {"kind": "refusal"}:
                return Refusal.check(fields)
        raise malformed(error) from None


def refusal(code: str, reason: str) -> bytes:
    return Refusal(v=VERSION, code=code, reason=reason).pack()
