"""The owner's view of a mind, as plain values."""

import math
from typing import Any

import numpy as np

from atron.robot.mind.mind import Mind, letters
from atron.robot.mind.records import MIND, stock_settings
from atron.robot.mind.saved import unpack
from atron.robot.mind.settings import STOCK_RULES, MindSettings
from atron.robot.mind.settling import energy
from atron.robot.mind.state import COMFORTS, DISPOSITIONS, ERRANDS, LONG_AGO, MODES, NONE
from atron.robot.mind.world_image import planned_way
from atron.robot.snapshot import Snapshot


def portrait(snapshot: Snapshot) -> dict[str, Any]:
    """Of a user's own mind only the name, kind and age are known. No user's code is loaded."""
    outline = {key: getattr(snapshot, key) for key in ("name", "kind", "tick", "age")}
    if snapshot.kind is not None:
        return outline
    settings, cell, words = unpack(snapshot.saved)
    words = Mind.from_saved(snapshot.saved).words() if words is None else words
    return outline | _described(settings, cell[0], words) | {"state": _plain(cell[0])}


def describe(mind: Mind) -> dict[str, Any]:
    """A living mind, as it is after its last percept. It is left unchanged."""
    return _described(mind.settings, mind.state, mind.words())


def _described(settings: MindSettings, state: Any, words: list[int]) -> dict[str, Any]:
    entries = [_entry(settings, state, number, word) for number, word in enumerate(words)]
    looks: dict[int, str | None] = {NONE: None}
    looks |= {number: entry["appearance"] for number, entry in enumerate(entries)}
    dispositions = zip(DISPOSITIONS, state["dispositions"], strict=True)
    known = state["entries"]
    return {
        "rules": {key: getattr(settings, key) for key in STOCK_RULES},
        "settings": settings.model_dump(),
        "mode": MODES[state["mode"]],
        "position": [float(state["x"]), float(state["y"])],
        "activation": state["activation"].tolist(),
        "energy": energy(state["weights"], state["activation"]),
        "world_memory": entries,
        "recalled": looks[state["recalled"]],
        "words": {e["appearance"]: e["word"] for e in entries if e["word"] is not None},
        "last_word": None if state["last_word"] == NONE else int(state["last_word"]),
        "last_meaning": looks[state["last_meaning"]],
        "dispositions": {name: math.exp(logarithm) for name, logarithm in dispositions},
        "weights": state["weights"].tolist(),
        "voice": state["voice"].tolist(),
        "exceptions": state["exceptions"][:known].tolist(),
        "claims": state["claims"][:known].tolist(),
        "traces": [
            {"appearance": looks[trace["entry"]], "ticks_ago": float(state["age"] - trace["time"])}
            | {key: trace[key].item() for key in ("x", "y", "urge", "seen")}
            for trace in state["traces"]
            if trace["urge"] and state["age"] - trace["time"] < settings.dread_time
        ],
        "spots": {
            comfort: spots[spots["time"] > LONG_AGO][["x", "y"]].tolist()
            for comfort, spots in zip(COMFORTS, state["spots"], strict=True)
        },
        "places": state["places"].T.tolist(),
        "place": None if state["place"] == NONE else int(state["place"]),
        "links": [
            [a, b, int(state["links"][b, a])] for b, a in np.argwhere(state["links"]).tolist()
        ],
        "known_steps": int(np.count_nonzero(state["links"] > 0)),
        "errand": ERRANDS[state["errand"]],
        "goal": [float(state["goal_x"]), float(state["goal_y"])],
        "way": planned_way(state, stock_settings(settings)),
        "own": {
            name: state[name].tolist()
            for name in state.dtype.names
            if name not in (MIND.names or ())
        },
    }


def _entry(settings: MindSettings, state: Any, number: int, word: int) -> dict[str, Any]:
    core = state["cores"][number]
    # These two rules know whether an entry has ever been named. The others have a word for all.
    named = {"contrast": state["claims"][number].any(), "matrix": state["hearings"][number] > 0}
    return {
        "appearance": letters(core),
        "core": "".join("●" if cell > 0 else "○" for cell in core),
        "worth": float(state["worth"][number]),
        "touches": int(state["touches"][number]),
        "word": word if named.get(settings.speech, True) else None,
    }


def _plain(record: Any) -> Any:
    """Every field, under its own name."""
    names = record.dtype.names
    return {name: _plain(record[name]) for name in names} if names else record.tolist()


def contrast(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """What differs between two portraits of built-in minds."""
    cores = [{e["appearance"]: e["core"] for e in p["world_memory"]} for p in (first, second)]
    words = first["words"], second["words"]
    named = sorted(words[0].keys() & words[1])
    return {
        "same_words": [looks for looks in named if words[0][looks] == words[1][looks]],
        "other_words": [looks for looks in named if words[0][looks] != words[1][looks]],
        "other_stance": sorted(a for a in cores[0].keys() & cores[1] if cores[0][a] != cores[1][a]),
        "only_first": sorted(cores[0].keys() - cores[1]),
        "only_second": sorted(cores[1].keys() - cores[0]),
        "disposition_ratios": {
            name: second["dispositions"][name] / first["dispositions"][name]
            for name in DISPOSITIONS
        },
    }
