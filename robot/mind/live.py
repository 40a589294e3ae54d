"""One waking moment of the built-in mind."""

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.protocol.senses import FARTHEST, Felt
from atron.robot.mind.choice import choose
from atron.robot.mind.company import watch_others
from atron.robot.mind.hearing import hear
from atron.robot.mind.perception import perceive
from atron.robot.mind.rules.steps import deepen
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.settling import settle
from atron.robot.mind.speech import speak
from atron.robot.mind.spots import learn_spots
from atron.robot.mind.state import NONE, State
from atron.robot.mind.steering import learn_ground
from atron.robot.mind.topics import learn_words
from atron.robot.mind.world_image import learn_way


@kernel
def live(mind: State, settings: PackedSettings, felt: Felt) -> tuple[float, float, int]:
    """Returns the position to go to, and the word to say."""
    seen = perceive(mind, settings, felt)
    watch_others(mind, settings, felt, seen)
    voice = hear(mind, settings, felt)
    minded = settle(mind, settings, felt, seen, voice)

    if settings.learning:
        learn_words(mind, settings, seen != NONE)
        learn_ground(mind, felt)
        learn_spots(mind, felt)
        learn_way(mind, settings, felt)
        if mind.recalled != NONE:
            deepen(mind, settings, minded == seen != NONE, voice != NONE)

    choose(mind, settings, felt)
    word = speak(mind, settings, felt, minded)

    mind.tick, mind.x, mind.y, mind.underfoot = felt.tick, felt.x, felt.y, felt.ground[0]
    mind.load, mind.fatigue = felt.load, felt.fatigue
    return min(FARTHEST, max(-FARTHEST, mind.to_x)), min(FARTHEST, max(-FARTHEST, mind.to_y)), word


@kernel(allocates=False)
def live_alone(
    own: Rows[State], given: Rows[PackedSettings], sensed: Rows[Felt]
) -> tuple[float, float, int]:
    """`live` for a caller in Python, which hands over arrays of one record."""
    return live(own[0], given[0], sensed[0])
