"""A robot as a process: its connection to the world, and its home on disk."""
