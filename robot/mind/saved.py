"""A mind as bytes: its settings, and its state as named columns (docs/formats.md)."""

from typing import Any, NamedTuple

import msgpack
import numpy as np

from atron.base.errors import AtronError
from atron.base.records import column_views, from_columns
from atron.protocol.senses import WORDS
from atron.robot.mind.migrations import SAVED_MIND
from atron.robot.mind.records import MIND, extended
from atron.robot.mind.settings import MindSettings
from atron.robot.mind.state import check


class Saved(NamedTuple):
    settings: MindSettings
    cell: np.ndarray
    words: list[int] | None
    """Of each entry, under a user's speech rule. So it can be shown without that rule's code."""


def parts_of(settings: dict[str, Any], cell: np.ndarray) -> dict[str, Any]:
    """What is saved. The columns are views, and so stay up to date."""
    own = [name for name in cell.dtype.names or () if name not in (MIND.names or ())]
    return {
        "format": SAVED_MIND.current,
        "settings": settings,
        "state": column_views(cell),
        "own_fields": {name: [cell.dtype[name].base.str, cell.dtype[name].shape] for name in own},
    }


def unpack(saved: bytes) -> Saved:
    """Loads no code of a user's, whatever the bytes name."""
    try:
        parts = msgpack.unpackb(saved)
        parts = SAVED_MIND.upgrade(parts, parts["format"], "this mind")
        own = {
            name: np.dtype((k, tuple(shape))) for name, (k, shape) in parts["own_fields"].items()
        }
        if any(kind.base.kind not in "biuf" for kind in own.values()):
            raise ValueError("a field holds no numbers")
        if own.keys() & set(MIND.names or ()):
            raise ValueError("a rule's field has the name of one of the mind's")
        cell = from_columns(parts["state"], extended(MIND, own)).reshape(1)
        check(cell[0])
        words = parts.get("words")
        if words is not None and not (
            len(words) == cell["entries"][0] and set(words) <= set(range(WORDS))
        ):
            raise ValueError("its words do not fit its entries")
        return Saved(MindSettings.check(parts["settings"]), cell, words)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise AtronError(f"this is no saved mind of Atron's ({error})") from None
