"""What a robot and the world say to each other (docs/protocol.md)."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from atron.protocol.codec import Decoder
from atron.protocol.senses import Percept, Position, Tick, Word

LARGEST_FROM_ROBOT = 512  # bytes
LARGEST_TO_ROBOT = 8192

Version = Annotated[int, Meta(ge=1, le=1)]
Body = Literal["new", "returned", "present"]


class FromRobot(Struct, forbid_unknown_fields=True):
    """The envelope, and in an act a position and a word. Without a position it is a hello."""

    v: Version
    run: str
    tick: Tick
    name: str
    position: Position | None = None
    word: Word | None = None

    def __post_init__(self) -> None:
        if self.position is None and self.word is not None:
            raise ValueError("a word comes only with a position")


class Sensation(Percept, frozen=True, tag_field="kind", tag="percept"):
    """A percept in its envelope."""

    v: Version
    run: str


class Welcome(Struct, tag_field="kind", tag="welcome"):
    """The answer to a hello: percepts follow."""

    v: Version
    run: str
    tick: Tick
    body: Body
    """Whether the robot gets a body, comes back to one that stood absent, or never left it."""


class Refusal(Struct, tag_field="kind", tag="refusal"):
    """Why a message was not accepted, or why the robot has lost its place."""

    v: Version
    code: str
    reason: str


from_robot = Decoder[FromRobot](FromRobot, LARGEST_FROM_ROBOT).read
to_robot = Decoder[Sensation | Welcome | Refusal](
    Sensation | Welcome | Refusal, LARGEST_TO_ROBOT
).read
