"""Users' text on a terminal or in a spreadsheet."""

import re
from unicodedata import category

FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # A spreadsheet runs such a cell; a leading ' keeps it text.

_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def printable(text: str) -> str:
    """`text` on one line, without the characters that would steer a terminal."""
    return _CONTROLS.sub(" ", text).strip()


def masked(text: str) -> str:
    """`text` with a ? for each character that does not print, marks of direction included."""
    return "".join(c if c.isprintable() or category(c) == "Zs" else "?" for c in text)
