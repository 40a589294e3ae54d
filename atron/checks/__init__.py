"""Trying things to destruction: a society under faults, and a stranger's robot on the wire."""
