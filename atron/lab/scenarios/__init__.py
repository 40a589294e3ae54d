"""The built-in scenarios, and what tiles, bounds and writes out any scenario."""
