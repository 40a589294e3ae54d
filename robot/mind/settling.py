"""Settling: the activation x descends, with a little noise,

    E(x) = ½|x|² - g(m)/2 · xᵀW x + λ/2 |x - c|² + κ/2 |x - ẑ|²

under the cue c of what is seen and ẑ of what is heard. Where it lands is what the robot makes of
them. W grows by the projection rule: it learns the part of x that it does not yet recall.
"""

from atron.base.jit import Record, kernel
from atron.base.rng import jitter
from atron.robot.memory.correlation import field, project
from atron.robot.mind.perception import leave_trace
from atron.robot.mind.state import ALERT, APPROACH, AVOID, CELLS, FLEEING, NONE
from atron.robot.mind.world_memory import nearest_core

SWEEPS = 6


@kernel
def settle(mind: Record, settings: Record, felt: Record, seen: int, voice: int) -> int:
    """Settle under trace `seen` and the percept's `voice`. Returns the trace that won, or NONE."""
    cue_pull = 0.0 if seen == NONE else settings.cue_pull
    voice_pull = 0.0 if voice == NONE else settings.voice_pull
    if seen != NONE:
        for cell in range(CELLS):
            mind.cue[cell] = mind.cores[mind.traces[seen].entry, cell]
        if voice != NONE and not mind.traces[seen].fresh:
            cue_pull *= settings.habituation
    descend(mind, settings, cue_pull, voice_pull)

    x = mind.activation
    by_sight = by_voice = 0.0
    for cell in range(CELLS):
        by_sight += x[cell] * mind.cue[cell]
        by_voice += x[cell] * mind.heard[cell]
    won = seen
    if voice != NONE and (seen == NONE or by_voice > by_sight):
        speaker = felt.voices[voice]
        won = leave_trace(mind, nearest_core(mind, x), speaker.x, speaker.y, False)
    if won != NONE:
        approach, avoid = x[APPROACH] > settings.threshold, x[AVOID] > settings.threshold
        mind.traces[won].urge = -1.0 if avoid else 1.0 if approach else 0.0
    return won


@kernel
def descend(mind: Record, settings: Record, cue_pull: float, voice_pull: float) -> None:
    x, weights = mind.activation, mind.weights
    gain = settings.fleeing_gain if mind.mode == FLEEING else settings.calm_gain
    gain *= settings.attractor
    for _ in range(SWEEPS):
        for cell in range(CELLS):
            recalled = field(weights, x, cell) + weights[cell, cell] * x[cell]
            pull = gain * recalled + cue_pull * mind.cue[cell] + voice_pull * mind.heard[cell]
            level = pull / (1 + cue_pull + voice_pull) + settings.noise * jitter(mind)
            x[cell] = min(1.0, max(-1.0, level))


@kernel
def grow(mind: Record, settings: Record, seen: bool) -> None:
    """Deepen the valley in which x has landed: faster in fright, slower on hearsay."""
    frightened = mind.mode == ALERT or mind.mode == FLEEING
    rate = settings.frightened_rate if frightened else settings.calm_rate
    for cell in range(CELLS):
        mind.spare[0, cell] = 1.0 if mind.activation[cell] > 0 else -1.0
        for other in range(CELLS):
            mind.weights[cell, other] *= 1 - settings.forgetting
    project(mind.weights, mind.spare[0], rate if seen else settings.social_rate, mind.spare[1])
