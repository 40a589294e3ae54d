"""The parent of a run's processes, which starts and restarts them."""
