"""The numbers of a scenario that the world's kernels read, as one record."""

from typing import Annotated

import numpy as np

from atron.base.records import layout
from atron.core_world.scenario import MOST_KINDS, Body, Habits, Sky, WorldScenario, appearance


class Derived:
    appearance: int  # of a robot
    scrambled: bool
    carries_alarms: bool
    carries_others: bool
    harmful: Annotated[np.ndarray, "u1", MOST_KINDS]


_NUMBERS = {
    key: field.annotation
    for table in (Habits, Sky, Body)
    for key, field in table.model_fields.items()
    if field.annotation in (float, int, bool)
}
LAWS = layout(type("Laws", (Derived,), {"__annotations__": _NUMBERS}))


def laws_of(scenario: WorldScenario) -> np.ndarray:
    laws = np.zeros(1, LAWS)
    for key, value in (*scenario.habits, *scenario.sky, *scenario.body):
        if key in _NUMBERS:
            laws[key] = value
    laws["appearance"] = appearance(scenario.body.attributes)
    laws["scrambled"] = scenario.channel == "scrambled"
    laws["carries_alarms"] = scenario.channel not in ("muted", "no-alarms")
    laws["carries_others"] = scenario.channel not in ("muted", "alarms-only")
    laws["harmful"][0, : len(scenario.things)] = [k.harm > 0 for k in scenario.things.values()]
    return laws
