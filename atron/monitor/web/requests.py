"""What a browser may ask of the live page."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, TypeAdapter, ValidationError

from atron.base.errors import AtronError
from atron.base.settings import Settings, explain
from atron.protocol.names import Name

Tick = Annotated[StrictInt, Field(ge=0, lt=2**53)]
Setting = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]  # KEY=VALUE, for --set


class Pacing(Settings):
    do: Literal["pause", "resume", "step"]


class Rate(Settings):
    do: Literal["rate"]
    rate: Annotated[float, Field(gt=0)] | None


class Intervention(Settings):
    do: Literal["change"]
    change: dict[str, Any]


class KillOrAdd(Settings):
    do: Literal["kill", "add"]
    robot: Name


class Respawn(Settings):
    do: Literal["respawn"]
    robot: Name
    from_tick: Tick | None = None
    drift: Annotated[float, Field(ge=0)] = 0.0


class Inspect(Settings):
    do: Literal["mind", "earlier"]
    robot: Name


class Fork(Settings):
    do: Literal["fork"]
    tick: Tick
    until: Tick
    settings: Annotated[tuple[Setting, ...], Field(max_length=50)] = ()


ForWorld = Pacing | Rate | Intervention
ForCommand = KillOrAdd | Respawn | Inspect | Fork
_REQUEST: TypeAdapter[ForWorld | ForCommand] = TypeAdapter(
    Annotated[ForWorld | ForCommand, Field(discriminator="do")]
)


def read_request(body: bytes) -> ForWorld | ForCommand:
    try:
        return _REQUEST.validate_json(body)
    except ValidationError as error:
        raise AtronError(explain(error)) from None
