"""Messages as msgpack maps. They are built as plain values, and checked only on receipt."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgpack
from pydantic import TypeAdapter, ValidationError

VERSION = 1

Message = TypeVar("Message")


class ProtocolError(Exception):
    """The peer sent what it must not, or nothing at all. `code` names the fault on the wire."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


# `packb` would make a new Packer, and its buffer, for each message.
encode: Callable[[Any], bytes] = msgpack.Packer().pack


class Decoder(Generic[Message]):
    """Turns a frame of at most `limit` bytes into a message of one type, or a ProtocolError."""

    def __init__(self, shape: Any, limit: int) -> None:
        self._check = TypeAdapter(shape).validator.validate_python
        self._limit = limit

    def __call__(self, frame: bytes) -> Message:
        if len(frame) > self._limit:
            reason = f"a message has at most {self._limit} bytes, not {len(frame)}"
            raise ProtocolError("oversize", reason)
        try:
            fields = msgpack.unpackb(frame, use_list=False)
        except (ValueError, TypeError, OverflowError):
            raise ProtocolError("malformed", "a message is one msgpack map") from None
        try:
            message: Message = self._check(fields)
        except ValidationError as error:
            raise _complaint(fields, error) from None
        return message


def _complaint(fields: Any, error: ValidationError) -> ProtocolError:
    version = fields.get("v") if isinstance(fields, dict) else None
    if isinstance(version, int) and version != VERSION:
        return ProtocolError("version", f"this side speaks version {VERSION}, not {version}")
    fault = error.errors(include_input=False)[0]
    place = ".".join(map(str, fault["loc"]))[:60] or "the message"
    return ProtocolError("malformed", f"{place}: {fault['msg']:.200}")
