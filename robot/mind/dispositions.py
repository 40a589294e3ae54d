"""Dispositions: five weights, all 1 at birth, that experience moves and that shape behaviour.

    w ← w · exp(η · experience),    by the rule that `mind.growth` names, and clamped to 0.1..10

A robot's first episodes of each sort set what it expects. Each later one is an experience of +1 if
it was less troublesome than most of those, and else of -1. The nth has
η = max(floor, η₀ / (1 + n / impressionable)²), so youth weighs most and nothing is ever final.

A night spent safely at home multiplies `home` by 1.1, and a dangerous one by 0.8.
"""

import math

from atron.base.jit import kernel
from atron.base.rng import uniform
from atron.protocol.senses import Felt
from atron.robot.mind.rules import steps
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import EPISODES, FLEEING, HOME, RESTING, State

LEAST, MOST = 0.1, 10.0
PAIN = 1e9  # the trouble of an episode that ends in pain


@kernel
def weight(mind: State, disposition: int) -> float:
    return math.exp(mind.dispositions[disposition])


@kernel
def episode(mind: State, settings: PackedSettings, disposition: int, trouble: float) -> None:
    """Something that this disposition led to is over. Only the order of troubles matters."""
    if not (settings.learning and settings.dispositions):
        return
    if mind.age - mind.reflected[disposition] < settings.reflection:
        return
    mind.reflected[disposition] = mind.age
    count, troubles = mind.episodes[disposition], mind.troubles[disposition]
    mind.episodes[disposition] += 1
    if count < settings.infancy:
        troubles[count % EPISODES] = trouble
        return

    remembered, lighter = min(int(settings.infancy), EPISODES), uniform(mind)
    for slot in range(remembered):
        lighter += (troubles[slot] < trouble) + 0.5 * (troubles[slot] == trouble)
    rank = uniform(mind) if settings.coin else lighter / (remembered + 1)
    maturity = (count - settings.infancy) / settings.impressionable
    rate = max(settings.disposition_floor, settings.disposition_rate / (1 + maturity) ** 2)
    move(mind, settings, disposition, rate if rank < settings.contentment else -rate)


@kernel
def pass_night(mind: State, settings: PackedSettings, felt: Felt) -> None:
    """Note what the night brings, and at dawn let it move `home`."""
    if felt.night:
        mind.slept |= mind.mode == RESTING
        mind.disturbed |= mind.mode == FLEEING or felt.pain > 0
    elif mind.slept or mind.disturbed:
        safe, dangerous = math.log(settings.safe_night), math.log(settings.dangerous_night)
        if settings.coin:  # with the odds that leave `home` where it is
            mind.disturbed = uniform(mind) * (safe - dangerous) < safe
        if settings.nights and settings.learning and settings.dispositions:
            move(mind, settings, HOME, dangerous if mind.disturbed else safe)
        mind.slept = mind.disturbed = False


@kernel
def move(mind: State, settings: PackedSettings, disposition: int, step: float) -> None:
    new = steps.grow(mind, settings, weight(mind, disposition), step)
    mind.dispositions[disposition] = math.log(min(MOST, max(LEAST, new)))
