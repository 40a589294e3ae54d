"""Dispositions: five weights, all 1 at birth, that experience moves and that shape behaviour.

    w ← w · exp(η · experience)        or, as the control,  w ← w + η · experience

kept as logarithms and clamped to 0.1..10. An episode that took less trouble than the robot has
come to expect is an experience of +1; one that took more, or ended in pain, of -1. First
experiences weigh most: the nth has η = η₀ / (1 + n / impressionable)².
"""

import math

from atron.compiled import Record, kernel

LEAST, MOST = 0.1, 10.0
INFANCY = 3  # episodes that only set what is expected: the worst of them
EXPECTING = 0.2  # how fast that then moves, toward what a share `contentment` of episodes meet


@kernel
def weight(mind: Record, disposition: int) -> float:
    return math.exp(mind.dispositions[disposition])


@kernel
def episode(mind: Record, settings: Record, disposition: int, trouble: float) -> None:
    """Something that this disposition led to is over. `trouble` is in ticks, infinite for pain."""
    if not (settings.learning and settings.dispositions):
        return
    expected = mind.expected[disposition]
    good = trouble <= expected
    mind.episodes[disposition] += 1
    if mind.episodes[disposition] <= INFANCY:
        mind.expected[disposition] = max(expected, trouble if trouble < math.inf else 1.0)
        return
    mind.expected[disposition] *= math.exp(EXPECTING * (settings.contentment - good))

    lived = (mind.episodes[disposition] - INFANCY) / settings.impressionable
    step = settings.disposition_rate / (1 + lived) ** 2 * (1 if good else -1)
    old = weight(mind, disposition)
    new = old + step if settings.additive else old * math.exp(step)
    mind.dispositions[disposition] = math.log(min(MOST, max(LEAST, new)))
