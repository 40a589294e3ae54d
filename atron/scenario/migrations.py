"""The versions of the scenario format, and the step from each to the next."""

import contextlib
from typing import Any

from atron.base.migration import Versions
from atron.core_world.scenario import from_first_release
from atron.robot.mind.migrations import settings_1_to_2


def _1_to_2(table: dict[str, Any]) -> dict[str, Any]:
    """The mind's defaults changed, so an older scenario names the ones that it ran with."""
    with contextlib.suppress(AttributeError):  # Its things are no tables; the check will say so.
        table = from_first_release(table)
    mind = table.get("mind", {})
    return table | {"format": 2, "mind": settings_1_to_2(mind) if isinstance(mind, dict) else mind}


VERSIONS = Versions("scenario", [_1_to_2])
