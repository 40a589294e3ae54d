"""What a user's mind shows of itself by a method `portrait`: data only, never markup."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from atron.base.errors import AtronError

MOST_PICTURES = 24
LONGEST_SIDE = 128  # of a heat map, or the number of bars
LONGEST_TEXT = 1000


def pictures(offered: object) -> list[dict[str, Any]]:
    """A text or number is shown as it is, a row of numbers as bars, and a matrix as a heat map."""
    if not isinstance(offered, Mapping) or len(offered) > MOST_PICTURES:
        raise AtronError(f"`portrait` must return a dict of at most {MOST_PICTURES} entries.")
    return [{"title": str(key)[:80], **_picture(key, value)} for key, value in offered.items()]


def _picture(title: object, value: Any) -> dict[str, Any]:
    if value is None or isinstance(value, str | bool | np.bool_):
        return {"text": str(value)[:LONGEST_TEXT]}
    labels = [str(key)[:40] for key in value] if isinstance(value, Mapping) else None
    try:
        numbers = np.array(value if labels is None else [*value.values()], float)
    except (TypeError, ValueError):
        raise AtronError(
            f"{title!r} in `portrait` must be a text, a number, or a list or dict of numbers."
        ) from None
    if numbers.ndim > 2 or max(numbers.shape, default=0) > LONGEST_SIDE:
        raise AtronError(
            f"{title!r} in `portrait` has the shape {numbers.shape}; "
            f"the most is {LONGEST_SIDE} by {LONGEST_SIDE}."
        )
    if not numbers.ndim:
        return {"text": f"{numbers:.12g}" if numbers % 1 == 0 else f"{numbers:.4g}"}
    return {"bars" if numbers.ndim == 1 else "rows": numbers.tolist(), "labels": labels}
