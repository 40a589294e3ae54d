"""The owner's view of a mind, from its snapshot."""

import math
from typing import Any

import numpy as np

from atron.protocol.senses import ATTRIBUTES
from atron.robot.mind import Mind
from atron.robot.mind.speech import word_for
from atron.robot.mind.state import COMFORTS, DISPOSITIONS, LONG_AGO, MODES
from atron.robot.snapshot import Snapshot


def portrait(snapshot: Snapshot) -> dict[str, Any]:
    """Plain values. Of a user's own mind only the name, kind and age are known."""
    outline = {key: getattr(snapshot, key) for key in ("name", "kind", "tick", "age")}
    if snapshot.kind is not None:
        return outline
    mind = Mind.from_saved(snapshot.saved)
    state = mind.state
    entries = [_entry(mind, number) for number in range(state["entries"])]
    dispositions = zip(DISPOSITIONS, state["dispositions"], strict=True)
    return outline | {
        "mode": MODES[state["mode"]],
        "activation": state["activation"].tolist(),
        "world_memory": entries,
        "words": {e["appearance"]: e["word"] for e in entries if e["word"] is not None},
        "dispositions": {name: math.exp(logarithm) for name, logarithm in dispositions},
        "weights": state["weights"].tolist(),
        "spots": {
            comfort: spots[spots["time"] > LONG_AGO][["x", "y"]].tolist()
            for comfort, spots in zip(COMFORTS, state["spots"], strict=True)
        },
        "known_steps": int(np.count_nonzero(state["links"] > 0)),
    }


def _entry(mind: Mind, number: int) -> dict[str, Any]:
    state = mind.state
    core = state["cores"][number] > 0
    has_word = state["claims"][number].any() or mind.settings.speech == "hebb"
    return {
        "appearance": "".join(letter for letter, on in zip(ATTRIBUTES, core, strict=False) if on),
        "core": "".join("●" if on else "○" for on in core),
        "worth": float(state["worth"][number]),
        "touches": int(state["touches"][number]),
        "word": word_for(state, mind.settings.packed()[0], number) if has_word else None,
    }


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
