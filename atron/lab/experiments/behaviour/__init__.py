"""The experiments on what robots learn to do."""
