"""The length of a word, which the protocol and the pages share."""

WORD_BITS = 5
