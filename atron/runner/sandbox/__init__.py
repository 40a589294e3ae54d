"""Keeping a user's code from what is not its own."""
