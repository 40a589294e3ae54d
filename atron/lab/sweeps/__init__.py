"""Every combination of some settings, with many seeds."""
