"""Every message is one msgpack map, and is checked once, on receipt.

Control messages are pydantic models, carried by msgpack. Percepts and acts are msgspec structs,
which are read and checked in one pass; benchmarks/codec.py measures what that gains.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgpack
import msgspec
from pydantic import BaseModel, ConfigDict, Field, ValidationError

VERSION = 1
UNREADABLE = (ValueError, RecursionError)  # what msgspec raises for bytes that it cannot take
LONGEST_REASON = 260  # characters; a reason may quote the message

Tick = Annotated[int, Field(ge=0, lt=2**53)]

encode = msgspec.msgpack.Encoder().encode  # for percepts and acts


class ProtocolError(Exception):
    """The peer sent what it must not, or nothing at all. `code` names the fault on the wire."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Control(BaseModel):
    """Any message other than a percept, a hello or an act."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    v: Annotated[int, Field(ge=VERSION, le=VERSION)]

    @classmethod
    def check(cls, fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise malformed(error) from None

    def pack(self) -> bytes:
        return pack(self.model_dump())


def pack(fields: Mapping[str, Any]) -> bytes:
    frame: bytes = msgpack.packb(fields)
    return frame


def unpack(frame: bytes, limit: int) -> dict[str, Any]:
    """The fields of a frame that has at most `limit` bytes, and names no other version."""
    if len(frame) > limit:
        raise ProtocolError("oversize", f"a message has at most {limit} bytes, not {len(frame)}")
    try:
        fields = msgpack.unpackb(frame)
    except (ValueError, OverflowError):
        fields = None
    if not isinstance(fields, dict):
        raise ProtocolError("malformed", "a message is one msgpack map")
    if type(version := fields.get("v")) is int and version != VERSION:
        raise ProtocolError("version", f"this side speaks version {VERSION}, not {version}")
    return fields


def malformed(error: Exception) -> ProtocolError:
    """Names the first fault. pydantic's own text would quote the input, which may be a secret."""
    reason = str(error)
    if isinstance(error, ValidationError):
        fault = error.errors(include_input=False)[0]
        place = "".join(f"{part}: " for part in fault["loc"])
        reason = place + fault["msg"].removeprefix("Value error, ")
    return ProtocolError("malformed", reason[:LONGEST_REASON])
