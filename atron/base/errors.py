"""The error that users are meant to read."""


class AtronError(Exception):
    """A mistake that the user can put right. Commands print it as one message and exit with 2."""
