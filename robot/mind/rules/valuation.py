"""`mean` valuation: an entry's worth is the running mean of what touching it has felt like.

worth ← worth + max(1 / touches, η) · (food - pain - worth)
"""

from atron.base.jit import kernel
from atron.robot.mind.rule_settings import MeanSettings
from atron.robot.mind.rules.declarations import ValuationRule
from atron.robot.mind.state import Shared


@kernel
def running_mean(mind: Shared, settings: MeanSettings, entry: int, feeling: float) -> float:
    rate = max(1 / mind.touches[entry], settings.appraisal)
    return float(mind.worth[entry] + rate * (feeling - mind.worth[entry]))


mean = ValuationRule(appraise=running_mean, settings=MeanSettings)
