"""Steps that bring the settings and the state of a stored mind up to date."""

from typing import Any

import numpy as np

from atron.base.migration import Versions

# The values of version 2's new settings under which a mind keeps the rules of version 1.
AS_IN_VERSION_1: dict[str, Any] = {"speech": "contrast"}

# Version 2's new fields, each with its value in a mind of version 1.
_NEW_IN_VERSION_2: dict[str, Any] = {
    "recalled": -1,
    "last_word": -1,
    "last_meaning": -1,
    "exceptions": np.zeros((64, 5)),
    "hearings": np.zeros(64),
    "words": np.zeros(64, "i1"),
}


def settings_1_to_2(settings: dict[str, Any]) -> dict[str, Any]:
    return AS_IN_VERSION_1 | settings


def _mind_1_to_2(parts: dict[str, Any]) -> dict[str, Any]:
    new = {name: np.asarray(value).tobytes() for name, value in _NEW_IN_VERSION_2.items()}
    settings = settings_1_to_2(parts["settings"])
    return {"settings": settings, "state": parts["state"] | new, "own_fields": {}}


SAVED_MIND = Versions("saved mind", [_mind_1_to_2])
