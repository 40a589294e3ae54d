"""Running societies: the launcher, the in-process runner, sweeps and experiments."""
