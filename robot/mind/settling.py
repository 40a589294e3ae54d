"""Settling: the activation x descends, with a little noise,

    E(x) = ½|x|² - g(m)/2 · xᵀW x + λ/2 |x - c|² + κ/2 |x - ẑ|²

under the cue c of what is seen and ẑ of what is heard. Where it lands is what the robot makes of
them. W grows by the rule that `mind.valleys` names.
"""

import numpy as np

from atron.base.jit import kernel
from atron.base.rng import jitter
from atron.protocol.senses import Felt
from atron.robot.mind.hearsay import place_hearsay
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import APPROACH, AVOID, CELLS, FLEEING, NONE, State
from atron.robot.mind.world_memory import nearest_core

SWEEPS = 6  # at most
STILL = 0.02  # A sweep that moves no cell by this much is the last.
REST_ROUNDS = 2


@kernel
def settle(mind: State, settings: PackedSettings, felt: Felt, seen: int, voice: int) -> int:
    """Settle under trace `seen` and the percept's `voice`. Returns the trace that won, or NONE."""
    cue_pull = 0.0 if seen == NONE else settings.cue_pull
    voice_pull = 0.0 if voice == NONE else settings.voice_pull
    if seen != NONE:
        for cell in range(CELLS):
            mind.cue[cell] = mind.cores[mind.traces[seen].entry, cell]
        if voice != NONE and not mind.traces[seen].fresh and mind.threat == NONE:
            cue_pull *= settings.habituation
    descend(mind, settings, cue_pull, voice_pull)

    x = mind.activation
    by_sight = by_voice = 0.0
    for cell in range(CELLS):
        by_sight += x[cell] * mind.cue[cell]
        by_voice += x[cell] * mind.heard[cell]
    won, mind.recalled = seen, NONE if seen == NONE else mind.traces[seen].entry
    if voice != NONE and (seen == NONE or by_voice > by_sight):
        speaker, mind.recalled = felt.voices[voice], nearest_core(mind, x)
        won = place_hearsay(mind, settings, mind.recalled, speaker.x, speaker.y)
    if won != NONE and won != mind.threat:
        approach, avoid = x[APPROACH] > settings.threshold, x[AVOID] > settings.threshold
        mind.traces[won].urge = -1.0 if avoid else 1.0 if approach else 0.0
    return won


@kernel
def descend(mind: State, settings: PackedSettings, cue_pull: float, voice_pull: float) -> None:
    """Each cell in turn goes to where E is least, until none moves. Then all are jolted."""
    share = 1 / (1 + cue_pull + voice_pull)
    gain = settings.fleeing_gain if mind.mode == FLEEING else settings.calm_gain
    gain *= share * settings.attractor
    x, drive = mind.activation, mind.spare[0]
    for cell in range(CELLS):
        drive[cell] = share * (cue_pull * mind.cue[cell] + voice_pull * mind.heard[cell])
    for _ in range(SWEEPS):
        moved = 0.0
        for cell in range(CELLS):
            recalled = 0.0
            for step in range(CELLS):  # The cell that has just changed comes last: it is faster.
                other = cell + step if cell + step < CELLS else cell + step - CELLS
                recalled += mind.weights[cell, other] * x[other]
            level = min(1.0, max(-1.0, drive[cell] + gain * recalled))
            moved, x[cell] = max(moved, abs(level - x[cell])), level
        if moved < STILL:
            break
    for cell in range(CELLS):
        x[cell] = min(1.0, max(-1.0, x[cell] + settings.noise * jitter(mind)))


@kernel
def come_to_rest(mind: State, settings: PackedSettings) -> int:
    """Settle with no cue. Returns the entry in whose valley x ends, or NONE if it has faded."""
    for _ in range(REST_ROUNDS):
        descend(mind, settings, 0.0, 0.0)
    return nearest_core(mind, mind.activation)


def energy(weights: np.ndarray, x: np.ndarray) -> float:
    """The depth -½ xᵀW x of the valley at x."""
    return float(-x @ weights @ x / 2)
