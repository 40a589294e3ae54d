"""Steps that bring the settings and the state of a stored mind up to date."""

from typing import Any

import numpy as np

from atron.base.migration import Versions

# The values of version 2's new settings under which a mind keeps the rules of version 1.
_AS_IN_VERSION_1: dict[str, Any] = {
    "speech": "contrast",
    **dict.fromkeys(["nights", "trust", "sheltering", "forgiving", "leaving_loads"], False),
    **dict.fromkeys(["relapse", "disposition_floor", "caution_share", "spread"], 0.0),
}

# Version 2's new fields, each with its value in a mind of version 1.
_NEW_IN_VERSION_2: dict[str, Any] = {
    **dict.fromkeys(["recalled", "last_word", "last_meaning", "crying", "threat"], -1),
    **dict.fromkeys(["sightings", "cries_placed", "n_dangers"], 0),
    **dict.fromkeys(["sight", "reach", "margin", "escapes", "shyness"], 0.0),
    **dict.fromkeys(["slept", "disturbed"], False),
    **dict.fromkeys(["hearings", "calm_meetings", "last_calm", "longest_calm"], np.zeros(64)),
    **dict.fromkeys(["threats", "pursuits"], np.zeros(2)),
    "trust": np.ones(2),
    "exceptions": np.zeros((64, 5)),
    **dict.fromkeys(["words", "spoken"], np.zeros(64, "i1")),
    "cries": np.tile([0, 0, -1e9, 0], 4),
    "dangers": np.zeros((28, 4)),
    "actions": np.zeros((128, 16), "i1"),
    "restful": np.zeros(8, "u1"),
}


def settings_1_to_2(settings: dict[str, Any]) -> dict[str, Any]:
    return _AS_IN_VERSION_1 | settings


def _widened(column: bytes, rows: int, used: int, width: int) -> bytes:
    """Records that have gained fields, all 0, behind their first `used` bytes."""
    old = np.frombuffer(column, "u1").reshape(rows, -1)[:, :used]
    return np.pad(old, [(0, 0), (0, width - used)]).tobytes()


def _mind_1_to_2(parts: dict[str, Any]) -> dict[str, Any]:
    new = {name: np.asarray(value).tobytes() for name, value in _NEW_IN_VERSION_2.items()}
    new["traces"] = _widened(parts["state"]["traces"], rows=24, used=42, width=88)
    new["echoes"] = _widened(parts["state"]["echoes"], rows=8, used=32, width=40)
    new["echoes"] += np.tile([0, 0, -1e9, 0, 0], 4).tobytes()  # four more, from long ago
    settings = settings_1_to_2(parts["settings"])
    return {"settings": settings, "state": parts["state"] | new, "own_fields": {}}


SAVED_MIND = Versions("saved mind", [_mind_1_to_2])
