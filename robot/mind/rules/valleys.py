"""How W grows round the pattern x = sgn(activation), faster in fright.

`projection` learns the part of x that W does not yet recall, and more slowly on hearsay:

    W ← (1 - γ) W + η e eᵀ / (e·x),    e = x - W x

`source` is the plain Hebbian rule of the source model. Forgetting depends on the mode m, and the
core ẑ of a word enters by a cross term. W is scaled so that no valley grows deeper than 1:

    W ← (1 - γ(m)) W + (η(m) x xᵀ + η_s (x ẑᵀ + ẑ xᵀ) / 2) / 9
"""

from atron.base.jit import kernel
from atron.robot.memory.correlation import project
from atron.robot.mind.rule_settings import SourceValleySettings, ValleySettings
from atron.robot.mind.rules.declarations import ValleyRule
from atron.robot.mind.state import ALERT, CELLS, FLEEING, Shared


@kernel
def frightened(mind: Shared) -> bool:
    return mind.mode == ALERT or mind.mode == FLEEING


@kernel
def forget(mind: Shared, share: float) -> None:
    """Let W fade, and put x into the first row of `mind.spare`."""
    for cell in range(CELLS):
        mind.spare[0, cell] = 1.0 if mind.activation[cell] > 0 else -1.0
        for other in range(CELLS):
            mind.weights[cell, other] *= 1 - share


@kernel
def by_projection(mind: Shared, settings: ValleySettings, seen: bool, heard: bool) -> None:
    rate = settings.frightened_rate if frightened(mind) else settings.calm_rate
    forget(mind, settings.forgetting)
    project(mind.weights, mind.spare[0], rate if seen else settings.social_rate, mind.spare[1])


@kernel
def by_correlation(mind: Shared, settings: SourceValleySettings, seen: bool, heard: bool) -> None:
    rate = settings.frightened_rate if frightened(mind) else settings.calm_rate
    forget(mind, settings.frightened_forgetting if frightened(mind) else settings.forgetting)
    x, z, social = mind.spare[0], mind.heard, settings.social_rate * heard / 2
    depth = 0.0
    for i in range(CELLS):
        for j in range(CELLS):
            step = rate * seen * x[i] * x[j] + social * (x[i] * z[j] + z[i] * x[j])
            mind.weights[i, j] += step / CELLS
            depth += x[i] * mind.weights[i, j] * x[j] / CELLS
    if depth > 1:
        forget(mind, 1 - 1 / depth)


projection = ValleyRule(deepen=by_projection, settings=ValleySettings)
source = ValleyRule(deepen=by_correlation, settings=SourceValleySettings)
