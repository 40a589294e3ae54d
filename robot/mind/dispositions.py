"""Dispositions: five weights, all 1 at birth, that experience moves and that shape behaviour.

    w ← w · exp(η · experience)        or, as the control,  w ← w + η · experience

kept as logarithms and clamped to 0.1..10. An episode is an experience of -1 if it ranks among the
most troublesome of its sort that the robot remembers, and else of +1. First experiences weigh
most: the nth has η = η₀ / (1 + n / impressionable)².
"""

import math

from atron.base.jit import kernel
from atron.robot.mind.rules import steps
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import EPISODES, State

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
    remembered, lighter = min(count, EPISODES), 0.5
    for slot in range(remembered):
        lighter += (troubles[slot] < trouble) + 0.5 * (troubles[slot] == trouble)
    troubles[count % EPISODES] = trouble
    mind.episodes[disposition] += 1
    if count < settings.infancy:
        return

    experience = 1 if lighter / (remembered + 1) < settings.contentment else -1
    maturity = (count - settings.infancy) / settings.impressionable
    rate = settings.disposition_rate / (1 + maturity) ** 2
    new = steps.grow(mind, settings, weight(mind, disposition), rate * experience)
    mind.dispositions[disposition] = math.log(min(MOST, max(LEAST, new)))
