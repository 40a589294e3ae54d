"""Names of robots."""

import re
from typing import Annotated

from pydantic import AfterValidator


def check_name(name: str) -> str:
    """A name is also a folder's name, so it is kept to what is safe in any path."""
    if not re.fullmatch(r"\w[\w-]{0,31}", name):
        raise ValueError(
            f"{name[:40]!r} is no name for a robot: use 1 to 32 letters, digits, '_' or '-'"
        )
    return name


Name = Annotated[str, AfterValidator(check_name)]


def natural(name: str) -> tuple[int, str]:
    """A sort key that puts r2 before r10."""
    return len(name), name


def founders(count: int) -> list[str]:
    return [f"r{number}" for number in range(1, count + 1)]
