"""A run's processes: who starts them, restarts them and keeps them apart."""
