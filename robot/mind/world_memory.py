"""WorldMemory: an entry for each appearance, and the stance that the robot has learnt toward it.

ART-1 sorts appearances, complement coded. An entry's worth is what touching it has felt like, by
the rule that `mind.valuation` names. Its core is the appearance with three cells of stance: avoid,
approach, touched.
"""

import numpy as np

from atron.base.jit import kernel
from atron.base.rng import jitter
from atron.robot.memory.resonance import UNCLASSIFIED, present
from atron.robot.mind.rules import steps
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import APPROACH, AVOID, CELLS, LOOKS, NONE, TOUCHED, State

INDIFFERENCE = 0.02  # a worth nearer to 0 than this is neither sought nor shunned
ALL_LOOKS = 2**LOOKS - 1


@kernel
def recognise(mind: State, settings: PackedSettings, appearance: int) -> int:
    """The entry for an appearance. A new one gets the stance that W completes its looks with."""
    mind.pattern[0] = appearance | (appearance ^ ALL_LOOKS) << LOOKS
    entry = present(mind.templates, mind.entries, mind.pattern, 2 * LOOKS, settings.vigilance)
    if entry == UNCLASSIFIED:
        return 0
    if entry == mind.entries:
        mind.entries += 1
        leaning = 1e-9 * jitter(mind)
        for cell in range(LOOKS):
            look = mind.cores[entry, cell] = 1.0 if appearance >> cell & 1 else -1.0
            tie = mind.weights[APPROACH, cell] - mind.weights[AVOID, cell]
            leaning += look * tie * settings.attractor
        revalue(mind, entry, settings.hunch if leaning > 0 else -settings.hunch)
    return entry


@kernel
def revalue(mind: State, entry: int, worth: float) -> None:
    mind.worth[entry] = worth = min(1.0, max(-1.0, worth))
    mind.cores[entry, AVOID] = 1.0 if worth < -INDIFFERENCE else -1.0
    mind.cores[entry, APPROACH] = 1.0 if worth > INDIFFERENCE else -1.0
    mind.cores[entry, TOUCHED] = 1.0 if mind.touches[entry] > 0 else -1.0


@kernel
def appraise(mind: State, settings: PackedSettings, entry: int, feeling: float) -> None:
    """Learn from a touch."""
    mind.touches[entry] += 1
    revalue(mind, entry, steps.appraise(mind, settings, entry, feeling))


@kernel
def suppose(mind: State, entry: int, change: float) -> None:
    """Move the worth of a thing that has never been touched. Any touch outweighs this."""
    if mind.touches[entry] == 0:
        revalue(mind, entry, mind.worth[entry] + change)


@kernel
def doubt_harm(mind: State, settings: PackedSettings, entry: int) -> None:
    """Count a sign that a thing which has hurt does so no more. After enough it is worth a try.

    It is then taken for untouched again. The longer such signs have misled, the more it takes.
    """
    if mind.touches[entry] == 0 or mind.age - mind.last_calm[entry] < settings.calm_gap:
        return
    mind.calm_meetings[entry] += 1
    mind.last_calm[entry] = mind.age
    needed = settings.forgiveness + settings.grudge * mind.longest_calm[entry]
    if settings.forgiving and settings.learning and mind.calm_meetings[entry] >= needed:
        mind.touches[entry] = 0
        revalue(mind, entry, settings.hunch)
        for trace in mind.traces:
            if trace.entry == entry:
                trace.urge = 0.0


@kernel
def confirm_harm(mind: State, entry: int) -> None:
    mind.longest_calm[entry] = max(mind.longest_calm[entry], mind.calm_meetings[entry])
    mind.calm_meetings[entry] = 0


@kernel
def nearest_core(mind: State, pattern: np.ndarray) -> int:
    """The entry whose core overlaps `pattern` most, or NONE if none does."""
    nearest, most = NONE, 0.0
    for entry in range(mind.entries):
        overlap = 0.0
        for cell in range(CELLS):
            overlap += mind.cores[entry, cell] * pattern[cell]
        if overlap > most:
            nearest, most = entry, overlap
    return nearest
