"""What a robot and the world say to each other (docs/protocol.md)."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from atron.protocol.codec import Decoder
from atron.protocol.senses import Percept, Position, Word

LARGEST_FROM_ROBOT = 512  # bytes
LARGEST_TO_ROBOT = 8192

Version = Annotated[int, Field(ge=1, le=1)]
Tick = Annotated[int, Field(ge=0, lt=2**53)]


class FromRobot(BaseModel):
    """The envelope, and in an act a position and a word. Without a position it is a hello."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    v: Version
    run: str
    tick: Tick
    name: str
    position: Position | None = None
    word: Word | None = None

    @model_validator(mode="after")
    def _hello_is_silent(self) -> Self:
        if self.position is None and self.word is not None:
            raise ValueError("a word comes only with a position")
        return self


class Sensation(Percept):
    """A percept in its envelope."""

    v: Version
    kind: Literal["percept"]
    run: str


class Welcome(BaseModel):
    """The answer to a hello: percepts follow."""

    v: Version
    kind: Literal["welcome"]
    run: str
    tick: Tick
    body: Literal["new", "returned", "present"]
    """Whether the robot gets a body, comes back to one that stood absent, or never left it."""


class Refusal(BaseModel):
    """Why a message was not accepted, or why the robot has lost its place."""

    v: Version
    kind: Literal["refusal"]
    code: str
    reason: str


ToRobot = Annotated[Sensation | Welcome | Refusal, Field(discriminator="kind")]

from_robot: Decoder[FromRobot] = Decoder(FromRobot, LARGEST_FROM_ROBOT)
to_robot: Decoder[ToRobot] = Decoder(ToRobot, LARGEST_TO_ROBOT)
