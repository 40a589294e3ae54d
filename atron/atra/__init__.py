"""Atra: a memory that ties pictures to words, with no recognition, no labels and no file name."""

from atron.atra.fake import FakeAtra
from atron.atra.leak import Candidate, Leak
from atron.atra.memory import Atra
from atron.atra.pictures import picture_pattern
from atron.atra.words import word_pattern

__all__ = ["Atra", "Candidate", "FakeAtra", "Leak", "picture_pattern", "word_pattern"]
