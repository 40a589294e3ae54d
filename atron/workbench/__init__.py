"""What `atron memory`, `som` and `art` need beside the memories: patterns, tables, pictures."""
