"""A robot: its mind, its snapshots, and the client that joins it to a world."""
