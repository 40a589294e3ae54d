"""A user's rule, for the process tests."""

from atron.robot.mind.rules.declarations import SpeechRule


def say(mind, settings, entry):
    return 21


def hear(mind, settings, word):
    return -1


def learn(mind, settings, entry, word, likely):
    pass


one_word = SpeechRule(say=say, hear=hear, learn=learn)
