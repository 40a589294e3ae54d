"""The built-in mind: its state, its settings, and a file for each step of a waking moment."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from atron.robot.mind.mind import Mind

__all__ = ["Mind"]


def __getattr__(name: str) -> Any:
    """`Mind` loads numba, which those who only read the mind's settings should not wait for."""
    if name != "Mind":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from atron.robot.mind.mind import Mind

    return Mind
