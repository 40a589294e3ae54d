"""Day and night, storm and thunder."""

from atron.base.jit import kernel
from atron.base.rng import uniform
from atron.core_world.laws import Laws
from atron.core_world.state import CLEAR, STORM, THUNDER, Sky

THUNDER_TICKS = 10


@kernel
def pass_time(sky: Sky, laws: Laws) -> None:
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
