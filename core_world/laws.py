"""The numbers of a scenario that the world's kernels read, as one record."""

from typing import TYPE_CHECKING, Annotated

import numpy as np

from atron.base.records import Rows, layout
from atron.core_world.grid import Mesh, mesh_for
from atron.core_world.scenario import MOST_KINDS, Body, Habits, Sky, WorldScenario, appearance
from atron.core_world.state import EDGE, MOUNTAIN, RIVER, TREES
from atron.protocol.senses import GROUNDS

OF_THINGS, OF_BODIES, OF_SPEAKERS = GRIDS = range(3)

_NUMBERS = {
    key: field.annotation
    for table in (Habits, Sky, Body)
    for key, field in table.model_fields.items()
    if field.annotation in (float, int, bool)
}
if TYPE_CHECKING:

    class _Numbers(Habits, Sky, Body): ...
else:
    _Numbers = type("Numbers", (), {"__annotations__": _NUMBERS})


class Laws(_Numbers):
    """Every number and flag of the tables `habits`, `sky` and `body`, and these."""

    appearance: int  # of a robot
    scrambled: bool
    carries_alarms: bool
    carries_others: bool
    harmful: Annotated[np.ndarray, "u1", MOST_KINDS]
    paces: Annotated[np.ndarray, "f4", GROUNDS]
    opacities: Annotated[np.ndarray, "f4", GROUNDS]
    most_opacity: float
    meshes: Annotated[Rows[Mesh], len(GRIDS)]


LAWS = layout(Laws)


def laws_of(scenario: WorldScenario, things: int, bodies: int) -> np.ndarray:
    cell = np.zeros(1, LAWS)
    laws, body, field = cell[0], scenario.body, scenario.field
    for key, value in (*scenario.habits, *scenario.sky, *body):
        if key in _NUMBERS:
            laws[key] = value
    laws["appearance"] = appearance(body.attributes)
    laws["scrambled"] = scenario.channel == "scrambled"
    laws["carries_alarms"] = scenario.channel not in ("muted", "no-alarms")
    laws["carries_others"] = scenario.channel not in ("muted", "alarms-only")
    laws["harmful"][: len(scenario.things)] = [kind.harm > 0 for kind in scenario.things.values()]
    laws["paces"][:EDGE] = 1
    for ground, key in (TREES, "trees"), (MOUNTAIN, "mountains"), (RIVER, "river"):
        cover = getattr(scenario, key)
        laws["paces"][ground], laws["opacities"][ground] = cover.pace, cover.opacity
    laws["most_opacity"] = laws["opacities"].max()
    searches = (things, body.sight), (bodies, body.sight), (bodies, body.hearing)
    laws["meshes"] = [mesh_for(field.width, field.height, *search) for search in searches]
    return cell
