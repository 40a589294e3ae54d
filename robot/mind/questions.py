"""What an owner can ask of a mind. Each question changes the mind, so it is put to a copy."""

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.robot.mind.hearing import understand
from atron.robot.mind.rules.steps import say
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.settling import come_to_rest
from atron.robot.mind.state import State
from atron.robot.mind.world_memory import recognise

ENTRY, WORD, MEANING, VALLEY = range(4)


@kernel
def ask(own: Rows[State], given: Rows[PackedSettings], question: int, about: int) -> int:
    """The ENTRY for an appearance, the WORD for an entry, the entry that is a word's MEANING, or
    that in whose VALLEY the activation comes to rest. One kernel, so that one is compiled."""
    mind, settings = own[0], given[0]
    if question == ENTRY:
        return recognise(mind, settings, about)
    if question == WORD:
        return say(mind, settings, about)
    if question == MEANING:
        return understand(mind, settings, about)
    return come_to_rest(mind, settings)
