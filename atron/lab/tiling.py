"""A larger world at the same density: the field, repeated."""

import copy
from typing import Any

from atron.core_world.scenario import WorldScenario
from atron.errors import AtronError

MOST_TILES = 20


def tiled(table: dict[str, Any], tiles: Any) -> dict[str, Any]:
    """A scenario's table with its field repeated `tiles` times each way."""
    if type(tiles) is not int or not 1 <= tiles <= MOST_TILES:
        raise AtronError(f"tiles must be a whole number from 1 to {MOST_TILES}, not {tiles!r}")
    if tiles == 1:
        return table
    own = {key: table[key] for key in WorldScenario.model_fields}
    tile = WorldScenario.check(own).model_dump(mode="json")
    world = copy.deepcopy(tile)
    width, height = tile["field"]["width"], tile["field"]["height"]
    corners = [(column * width, row * height) for column in range(tiles) for row in range(tiles)]

    def everywhere(patches: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            patch | {"at": (patch["at"][0] + x, patch["at"][1] + y)}
            for x, y in corners
            for patch in patches
        ]

    def numbered(names: list[str]) -> list[str]:
        return [f"{name}-{number + 1}" for number in range(len(corners)) for name in names]

    world["field"] = {"width": tiles * width, "height": tiles * height}
    for kind in world["things"].values():
        kind["count"] *= len(corners)
    for cover, key in ("trees", "patches"), ("mountains", "patches"), ("river", "crossings"):
        world[cover][key] = everywhere(tile[cover][key])
    villages = everywhere(list(tile["villages"].values()))
    world["villages"] = dict(zip(numbered(list(tile["villages"])), villages, strict=True))
    # Newborns come two at a time to each village in turn, so each tile gets its share.
    world["body"]["born_in"] = numbered(tile["body"]["born_in"])
    courses = [tile["river"]["path"], *tile["river"]["branches"]]
    world["river"]["path"], *world["river"]["branches"] = (
        [(px + x, py + y) for px, py in course] for x, y in corners for course in courses
    )
    return table | world
