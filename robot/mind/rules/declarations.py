"""What a learning rule declares: its steps, its settings and its state.

Each step is a function of the mind and the settings, and then of the arguments that are named here.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numba

from atron.base.errors import AtronError
from atron.base.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])

OWN_CORE = -2  # from `hear`, in place of an entry: the rule has filled `mind.heard` itself


def compiled(function: Function) -> Function:
    """Mark a step of your rule, or a function that it calls, for numba. Every index is checked."""
    if "flat" in function.__code__.co_names:
        raise AtronError(f"numba checks no index of `.flat`; use `.ravel()` in {function.__name__}")
    return numba.njit(boundscheck=True, error_model="numpy")(function)  # type: ignore[no-any-return]


class NoState:
    """For a rule that needs no fields of its own."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    settings: type[Settings] = Settings
    """Numbers and switches, which become keys of the scenario's `mind` table."""
    state: type = NoState
    """A class whose annotated fields become fields of the mind. They are all 0 at birth."""


@dataclass(frozen=True, kw_only=True)
class SpeechRule(Rule):
    say: Callable[[Any, Any, int], int]
    """(entry) → the word for it."""
    hear: Callable[[Any, Any, int], int]
    """(word) → the entry that it means, NONE or OWN_CORE."""
    learn: Callable[[Any, Any, int, int, float], None]
    """(entry, word, likely): another robot has said the word, probably about that entry."""
    said: Callable[[Any, Any, int, int], None] | None = None
    """(entry, word): this robot has said it."""


@dataclass(frozen=True, kw_only=True)
class ValleyRule(Rule):
    deepen: Callable[[Any, Any, bool, bool], None]
    """(seen, heard): change W. The activation has settled on a thing seen, or else heard of;
    `heard` says whether a word was understood meanwhile."""


@dataclass(frozen=True, kw_only=True)
class ValuationRule(Rule):
    appraise: Callable[[Any, Any, int, float], float]
    """(entry, feeling) → its new worth, after a touch that gave this much food less pain."""


@dataclass(frozen=True, kw_only=True)
class GrowthRule(Rule):
    grow: Callable[[Any, Any, float, float], float]
    """(weight, step) → a disposition's new weight. The step is η times the experience."""
