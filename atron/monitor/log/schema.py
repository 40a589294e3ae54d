"""What a tick record must hold for its readers to rely on it. Further keys and events pass."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, Field, StrictBool, StrictInt, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from atron.monitor.log.lines import Record
from atron.protocol.events import EVENT_NAMES

Number = Annotated[float, Field(strict=True, ge=-1e9, le=1e9)]
Point = tuple[Number, Number]


class Said(TypedDict):
    event: Literal["said"]
    robot: str
    word: Annotated[StrictInt, Field(ge=0, le=31)]
    saw: list[str]
    heard: NotRequired[list[str]]


class Touched(TypedDict):
    event: Literal["hurt", "gathered"]
    robot: str
    thing: str
    amount: NotRequired[Number]


class OfRobot(TypedDict):
    event: Literal["gave", "joined", "absent", "returned", "removed"]
    robot: str
    village: NotRequired[str]
    amount: NotRequired[Number]


class Changed(TypedDict):
    event: Literal["changed"]
    thing: NotRequired[str]
    scenario: NotRequired[dict[str, Any]]


def _unknown(event: str) -> str:
    if event in EVENT_NAMES:
        raise ValueError("a known event")
    return event


class Other(TypedDict):
    event: Annotated[str, AfterValidator(_unknown)]
    robot: NotRequired[str]
    thing: NotRequired[str]
    village: NotRequired[str]
    amount: NotRequired[Number]


Known = Annotated[Said | Touched | OfRobot | Changed, Field(discriminator="event")]


class Tick(TypedDict):
    weather: str
    night: StrictBool
    robots: dict[str, Point]
    things: list[tuple[str, Number, Number]]
    events: list[Annotated[Known | Other, Field(union_mode="left_to_right")]]
    loads: NotRequired[list[Number]]
    absent: NotRequired[list[str]]
    woke: NotRequired[dict[str, Any]]


_validate = TypeAdapter(Tick).validator.validate_python


def check(record: Record) -> Record:
    """Return a tick or gap record as it is, or raise a ValueError that names the fault."""
    if record["kind"] == "tick":
        try:
            _validate(record)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
            raise ValueError(f"tick {record['tick']} is damaged at {key}: {fault['msg']}") from None
    return record
