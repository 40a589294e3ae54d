"""Dispositions: five weights, all 1 at birth, that experience moves and that shape behaviour.

    w ← w · exp(η · experience)        or, as the control,  w ← w + η · experience

kept as logarithms and clamped to 0.1..10. A good experience is +1 and a bad one -setback. First
experiences weigh most: the nth has η = η₀ / (1 + n / impressionable)².
"""

import math

from atron.compiled import Record, kernel

LEAST, MOST = 0.1, 10.0


@kernel
def weight(mind: Record, disposition: int) -> float:
    return math.exp(mind.dispositions[disposition])


@kernel
def experience(mind: Record, settings: Record, disposition: int, good: bool) -> None:
    if not (settings.learning and settings.dispositions):
        return
    if mind.age - mind.reflected[disposition] < settings.reflection:
        return
    lived = mind.experiences[disposition] / settings.impressionable
    step = settings.disposition_rate / (1 + lived) ** 2 * (1.0 if good else -settings.setback)
    old = weight(mind, disposition)
    new = old + step if settings.additive else old * math.exp(step)
    mind.dispositions[disposition] = math.log(min(MOST, max(LEAST, new)))
    mind.experiences[disposition] += 1
    mind.reflected[disposition] = mind.age
