"""The comparisons of benchmarks/memories.py: a module for each family of memories."""
