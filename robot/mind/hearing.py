"""Hearing: what a robot makes of the voices in a percept."""

from atron.base.jit import kernel
from atron.protocol.senses import Felt, Sign
from atron.robot.mind.hearsay import cause_of, first_cry, keep_cry, overhear, wonder
from atron.robot.mind.rules import steps
from atron.robot.mind.rules.declarations import OWN_CORE
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import AVOID, CELLS, NONE, State
from atron.robot.mind.topics import KNOWN, PLACED, UNKNOWN, keep_echo
from atron.robot.mind.world_memory import nearest_core


@kernel
def hear(mind: State, settings: PackedSettings, felt: Felt) -> int:
    """Returns the nearest voice about something feared, else the nearest that means anything, or
    NONE. Its ẑ is put into `mind.heard`."""
    understood, meant = NONE, NONE
    for index in range(0 if settings.deaf else felt.n_voices):
        voice = felt.voices[index]
        first, repeated = first_cry(mind, voice.x, voice.y), voice.what == mind.last_word
        if first != NONE and repeated:
            x, y = cause_of(mind, settings, first, voice.x, voice.y)
            keep_echo(mind, settings, voice.what, x, y, PLACED)
        meaning = interpret(mind, settings, voice)
        mind.last_word, mind.last_meaning = voice.what, meaning
        if meaning == NONE:
            wonder(mind, settings, voice.x, voice.y)
        elif understood == NONE or mind.cores[meaning, AVOID] > mind.cores[meant, AVOID]:
            understood, meant = index, meaning
        sort = UNKNOWN if meaning == NONE else KNOWN
        keep_echo(mind, settings, voice.what, voice.x, voice.y, sort)
    if understood != NONE and felt.n_voices > 1:
        mind.last_word, mind.last_meaning = felt.voices[understood].what, meant
        if understand(mind, settings, mind.last_word) != meant:
            recall_core(mind, meant)
    return understood


@kernel
def interpret(mind: State, settings: PackedSettings, voice: Sign) -> int:
    """`understand`, in context. It matters for a word that is not quite the robot's own."""
    meaning = understand(mind, settings, voice.what)
    if meaning != NONE and steps.say(mind, settings, meaning) == voice.what:
        overhear(mind, settings, meaning, voice.x, voice.y)
        return meaning
    if voice.what == mind.last_word:  # Twice alike is no slip of the ear, but a new word.
        return NONE
    first = first_cry(mind, voice.x, voice.y)
    if first != NONE and mind.cries[first].entry != NONE:
        return recall_core(mind, mind.cries[first].entry)
    if meaning != NONE and mind.cores[meaning, AVOID] < 0:
        keep_cry(mind, NONE, voice.x, voice.y)
    return meaning


@kernel
def understand(mind: State, settings: PackedSettings, word: int) -> int:
    """Put a word's core ẑ into `mind.heard`. Returns the entry that it stands for, or NONE."""
    entry = steps.hear(mind, settings, word)
    if entry == OWN_CORE:
        return nearest_core(mind, mind.heard)
    return recall_core(mind, entry) if 0 <= entry < mind.entries else NONE


@kernel
def recall_core(mind: State, entry: int) -> int:
    for cell in range(CELLS):
        mind.heard[cell] = mind.cores[entry, cell]
    return entry
