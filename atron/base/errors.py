"""The error that users are meant to read."""

import traceback
from pathlib import Path


class AtronError(Exception):
    """A mistake that the user can put right. Commands print it as one message and exit with 2."""


def explained(error: BaseException, module: str) -> str:
    """An error in a user's `module`, with the last line there that it has passed through."""
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module
    ]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"
