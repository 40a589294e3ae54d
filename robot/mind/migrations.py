"""Steps that bring the settings and the state of a stored mind up to date."""

from typing import Any

import numpy as np

from atron.base.migration import Versions

# The values of version 2's new settings under which a mind keeps the rules of version 1.
_AS_IN_VERSION_1: dict[str, Any] = {
    "speech": "contrast",
    **dict.fromkeys(["nights", "trust", "sheltering", "forgiving", "leaving_loads"], False),
    **dict.fromkeys(["relapse", "disposition_floor"], 0.0),
}

# Version 2's new fields, each with its value in a mind of version 1.
_NEW_IN_VERSION_2: dict[str, Any] = {
    **dict.fromkeys(["recalled", "last_word", "last_meaning", "crying", "threat"], -1),
    **dict.fromkeys(["sightings", "n_dangers"], 0),
    **dict.fromkeys(["sight", "reach", "margin"], 0.0),
    **dict.fromkeys(["slept", "disturbed"], False),
    **dict.fromkeys(["hearings", "calm_meetings", "last_calm", "pardons"], np.zeros(64)),
    **dict.fromkeys(["threats", "pursuits"], np.zeros(2)),
    "trust": np.ones(2),
    "exceptions": np.zeros((64, 5)),
    "words": np.zeros(64, "i1"),
    "cries": np.full((4, 3), -1e9),
    "dangers": np.zeros((24, 4)),
    "actions": np.zeros((128, 16), "i1"),
    "restful": np.zeros(8, "u1"),
}


def settings_1_to_2(settings: dict[str, Any]) -> dict[str, Any]:
    return _AS_IN_VERSION_1 | settings


def _mind_1_to_2(parts: dict[str, Any]) -> dict[str, Any]:
    new = {name: np.asarray(value).tobytes() for name, value in _NEW_IN_VERSION_2.items()}
    old_traces = np.frombuffer(parts["state"]["traces"], "u1").reshape(24, 48)
    new["traces"] = np.pad(old_traces[:, :42], [(0, 0), (0, 46)]).tobytes()  # Its new fields are 0.
    settings = settings_1_to_2(parts["settings"])
    return {"settings": settings, "state": parts["state"] | new, "own_fields": {}}


SAVED_MIND = Versions("saved mind", [_mind_1_to_2])
