"""Users' text on a terminal."""

import re

_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def printable(text: str) -> str:
    """`text` on one line, without the characters that would steer a terminal."""
    return _CONTROLS.sub(" ", text).strip()
