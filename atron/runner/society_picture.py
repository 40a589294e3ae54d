"""A world drawn from above, for a notebook and for an environment's `render`."""

import io

import numpy as np
from PIL import Image, ImageDraw

from atron.core_world.world import World
from atron.protocol.senses import SILENCE, WEATHERS

# Open ground, trees, mountain, river, crossing, village, store, edge.
GROUND = "#dfe8c4", "#86b176", "#b3a99c", "#7fb2dd", "#c9dbe0", "#f0d9a2", "#d9ad5b", "#444444"
HARMFUL, EDIBLE, OTHER, ROBOT, ABSENT, INK = "#c8322b", "#1d7a35", "#777", "#2748a8", "#aaa", "#222"
LINE = 11  # pixels
NAMED = 32  # With more robots or things than this, names would cover the field.


def draw(world: World, width: int) -> Image.Image:
    """Robots are blue discs with the word that they are saying; things are red if they harm."""
    sky, things, bodies = world.arrays.sky[0], world.arrays.things, world.arrays.bodies
    ground = Image.fromarray(np.ascontiguousarray(world.arrays.land[1:-1, 1:-1].T))
    ground.putpalette(bytes.fromhex("".join(GROUND).replace("#", "")))
    scale = width / ground.width
    image = ground.resize((width, min(8 * width, max(1, round(ground.height * scale)))))
    pen, size = ImageDraw.Draw(image := image.convert("RGB")), max(1.0, 0.8 * scale)

    def box(x: float, y: float) -> tuple[float, float, float, float]:
        x, y = x * scale, y * image.height / ground.height
        return x - size, y - size, x + size, y + size

    for thing in things[things["placed"]]:
        place = box(thing["x"], thing["y"])
        pen.rectangle(place, HARMFUL if thing["harm"] else EDIBLE if thing["food"] else OTHER)
        if len(things) <= NAMED:
            pen.text((place[2] + 3, place[1]), world.kinds[thing["kind"]], INK)
    labels: list[tuple[float, float]] = []
    for name, body in zip(world.names, bodies, strict=True):
        place = box(body["x"], body["y"])
        pen.ellipse(place, ROBOT if body["present"] else ABSENT)
        if len(bodies) <= NAMED:
            says = body["present"] and body["word"] != SILENCE
            left, top = place[2] + 3, place[1]
            while any(abs(left - x) < 3 * LINE and abs(top - y) < LINE for x, y in labels):
                top += LINE  # Robots often stand on one spot.
            labels.append((left, top))
            pen.text((left, top), f"{name}: {body['word']}" if says else name, ROBOT)
    night = ", night" if sky["night"] else ""
    pen.text((6, 4), f"tick {world.tick:,}, {WEATHERS[sky['weather']]}{night}", INK)
    return image


def as_png(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()
