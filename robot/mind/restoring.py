"""Bringing a stored mind back: into other settings, and into a world that has moved on."""

from typing import Any

import numpy as np

from atron.base.errors import AtronError
from atron.robot.mind.dispositions import LEAST, MOST
from atron.robot.mind.records import users_rules
from atron.robot.mind.rules import users
from atron.robot.mind.rules.steps import STOCK
from atron.robot.mind.settings import MindSettings
from atron.robot.mind.state import CELLS, ENTRIES, LONG_AGO, NONE, WEIGHTS
from atron.robot.mind.world_memory import revalue


def require_loaded(*rules: str) -> None:
    """A stored mind is data, and may not make this process import anything."""
    for rule in rules:
        if rule not in users.loaded:
            raise AtronError(
                f"this mind learns by the rule {rule}, which is loaded only where a scenario "
                "names it. Name it, or set mind.convert = true to change the mind's speech rule."
            )


def keeping_speech(society: MindSettings, stored: MindSettings) -> MindSettings:
    """The society's settings, but with the stored mind's speech rule and that rule's settings."""
    if society.convert or society.speech == stored.speech:
        return society
    table, old = society.model_dump(), stored.model_dump()
    if replaced := users_rules(society).get(society.speech):
        table = {k: value for k, value in table.items() if k not in replaced.settings.model_fields}
    if stored.speech not in STOCK:
        require_loaded(stored.speech)
    kept = (STOCK | users.loaded)[stored.speech].settings.model_fields
    return MindSettings.check(table | {key: old[key] for key in ["speech", *kept] if key in old})


def fitted(stored: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`stored` as a record of `dtype`. The fields of a rule that is new to it start at 0."""
    if stored.dtype == dtype:
        return stored
    cell = np.zeros(1, dtype)
    for name in set(stored.dtype.names or ()).intersection(dtype.names or ()):
        if stored.dtype[name] != dtype[name]:
            raise AtronError(f"the field {name!r} has changed its type since this mind was saved")
        cell[name] = stored[name]
    return cell


def disturb(state: Any, jolt: float, drift: float) -> None:
    random = np.random.default_rng(state["chance"])
    state["activation"] = (state["activation"] + random.normal(0, jolt, CELLS)).clip(-1, 1)
    forget_the_moment(state)
    if drift == 0:
        return
    for name in WEIGHTS:
        weights = state[name][: state["entries"]] if len(state[name]) == ENTRIES else state[name]
        if weights.size:
            weights += random.normal(0, drift * weights.std(), weights.shape)
    _bring_into_range(state)


def forget_the_moment(state: Any) -> None:
    """Drop what was true only of the last moments."""
    state["traces"]["time"] = state["echoes"]["time"] = state["cries"]["time"] = LONG_AGO
    state["traces"]["open"], state["threat"], state["crying"] = False, NONE, NONE
    state["other_seen"] = state["other_sensed"] = state["spoke"] = LONG_AGO
    state["place"] = state["step_to"] = state["underfoot"] = NONE
    state["recalled"] = state["last_word"] = state["last_meaning"] = NONE
    state["load"] = state["until"] = 0


def _bring_into_range(state: Any) -> None:
    """Bring noisy weights back into the ranges that their learning rules keep them in."""
    values, vectors = np.linalg.eigh((state["weights"] + state["weights"].T) / 2)
    state["weights"] = vectors * values.clip(0, 1) @ vectors.T
    state["claims"] = state["claims"].clip(0, 1)
    state["dispositions"] = state["dispositions"].clip(np.log(LEAST), np.log(MOST))
    for entry in range(state["entries"]):
        revalue(state, entry, state["worth"][entry])
