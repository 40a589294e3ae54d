"""Many runs at once: sweeps, comparisons, experiments and learning environments."""
