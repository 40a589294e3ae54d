"""A larger world at the same density: the field, repeated."""

import copy
from typing import Any

from atron.base.errors import AtronError
from atron.core_world.scenario import LARGEST_FIELD, WorldScenario
from atron.scenario.limits import MOST_SHAPES, shapes

MOST_TILES = 40


def tiled(table: dict[str, Any], tiles: int) -> dict[str, Any]:
    """A scenario's table with its field repeated `tiles` times each way."""
    if tiles == 1:
        return table
    own = WorldScenario.check({key: table[key] for key in WorldScenario.model_fields})
    if tiles * max(own.field.width, own.field.height) > LARGEST_FIELD:
        raise AtronError(f"with {tiles} tiles each way the field is over {LARGEST_FIELD:,} across")
    if tiles**2 * shapes(own) > MOST_SHAPES:
        raise AtronError(f"{tiles**2} tiles have over {MOST_SHAPES:,} patches and river points")
    tile = own.model_dump(mode="json")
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

    world["field"] |= {key: tiles * tile["field"][key] for key in ("width", "height", "repeats")}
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
