"""Steps that bring the settings and the state of a stored mind up to date."""

from typing import Any

# The values of the settings that came with version 2 under which a mind behaves as in version 1.
AS_IN_VERSION_1: dict[str, Any] = {"speech": "contrast"}


def settings_1_to_2(settings: dict[str, Any]) -> dict[str, Any]:
    return AS_IN_VERSION_1 | settings
