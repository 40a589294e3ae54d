"""Messages as msgpack maps, checked on receipt.

msgspec reads and checks a frame in one pass. That counts most in a crowd, where each robot wakes
with cold caches: with msgpack and then pydantic, 128 robots run a third slower.
"""

import contextlib
from typing import Any, Generic, TypeVar

import msgspec

VERSION = 1
UNREADABLE = (ValueError, RecursionError)  # what msgspec raises for bytes that it cannot take

Message = TypeVar("Message")

encode = msgspec.msgpack.Encoder().encode


class ProtocolError(Exception):
    """The peer sent what it must not, or nothing at all. `code` names the fault on the wire."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class _Versioned(msgspec.Struct):
    v: int


class Decoder(Generic[Message]):
    """Reads frames of at most `limit` bytes as messages of one type."""

    def __init__(self, shape: Any, limit: int) -> None:
        self._decode = msgspec.msgpack.Decoder(shape).decode
        self._limit = limit

    def read(self, frame: bytes) -> Message:
        """Raises ProtocolError."""
        if len(frame) > self._limit:
            reason = f"a message has at most {self._limit} bytes, not {len(frame)}"
            raise ProtocolError("oversize", reason)
        try:
            message: Message = self._decode(frame)
        except UNREADABLE as error:
            raise _complaint(frame, error) from None
        return message


def _complaint(frame: bytes, error: Exception) -> ProtocolError:
    with contextlib.suppress(*UNREADABLE):
        if (version := msgspec.msgpack.decode(frame, type=_Versioned).v) != VERSION:
            return ProtocolError("version", f"this side speaks version {VERSION}, not {version}")
    if isinstance(error, msgspec.ValidationError):
        return ProtocolError("malformed", f"{error!s:.260}")
    return ProtocolError("malformed", "a message is one msgpack map")
