"""How an experience moves a disposition w, which meanwhile relapses toward 1 by the share ρ.

`product`   w ← w^(1 - ρ) · exp(step)
`sum`       w ← w + ρ (1 - w) + step, the control
"""

import math

from atron.base.jit import kernel
from atron.robot.mind.rule_settings import GrowthSettings, SumSettings
from atron.robot.mind.rules.declarations import GrowthRule
from atron.robot.mind.state import Shared


@kernel
def multiply(mind: Shared, settings: GrowthSettings, weight: float, step: float) -> float:
    return math.pow(weight, 1 - settings.relapse) * math.exp(step)


@kernel
def add(mind: Shared, settings: SumSettings, weight: float, step: float) -> float:
    return weight + settings.relapse * (1 - weight) + settings.sum_rate * step


product = GrowthRule(grow=multiply, settings=GrowthSettings)
total = GrowthRule(grow=add, settings=SumSettings)
