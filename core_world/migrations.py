"""The versions of a saved world, and the step from each to the next."""

from typing import Any

import numpy as np

from atron.base.migration import Versions
from atron.core_world.scenario import from_first_release


def _1_to_2(saved: dict[str, Any]) -> dict[str, Any]:
    """An act is held until it is due, and so is what a body feels until its next percept."""
    bodies = saved["bodies"]
    present = np.frombuffer(bodies["present"], bool)
    zeros = bytes(8 * len(present))
    held = {"next_x": bodies["to_x"], "next_y": bodies["to_y"], "next_word": bodies["word"]}
    held |= {"answer": (2 * present).astype("i8").tobytes(), "due": zeros}
    felt = {"pain": zeros, "food": zeros, "n_voices": zeros, "voices": zeros * 3 * 8}
    scenario = from_first_release(saved["scenario"])
    return saved | {"scenario": scenario, "bodies": bodies | held | felt}


VERSIONS = Versions("world", [_1_to_2])
