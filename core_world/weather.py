"""Day and night, storm and thunder."""

import numpy as np

from atron.base.jit import Record, kernel
from atron.base.rng import uniform

CLEAR, STORM, THUNDER = range(3)
THUNDER_TICKS = 10

SKY = np.dtype(
    [
        ("chance", "u8"),
        ("tick", "i8"),
        ("weather", "i8"),
        ("held", "i8"),  # ticks for which a called weather stays
        ("sight", "f8"),
        ("hearing", "f8"),
        ("night", "?"),
        ("felt", "i8"),  # weather and daylight as robots last felt them
        ("changed", "?"),
    ],
    align=True,
)


@kernel
def pass_time(sky: Record, laws: Record) -> None:
    sky.tick += 1
    sky.night = sky.tick % (laws.day + laws.night) >= laws.day
    if sky.held > 0:
        sky.held -= 1
    elif sky.weather == CLEAR:
        if laws.storm > 0 and uniform(sky) * laws.clear < 1:
            sky.weather = STORM
    elif uniform(sky) * laws.storm < 1:
        sky.weather = CLEAR
    elif uniform(sky) * THUNDER_TICKS < 1:
        sky.weather = THUNDER if uniform(sky) < laws.thunder else STORM

    sky.sight = laws.sight * (laws.night_sight if sky.night else 1.0)
    sky.hearing = laws.hearing
    if sky.weather != CLEAR:
        sky.sight *= laws.storm_sight
        sky.hearing *= laws.storm_hearing * (laws.storm_hearing if sky.weather == THUNDER else 1.0)
    now = 2 * sky.weather + sky.night
    sky.changed = now != sky.felt
    sky.felt = now
