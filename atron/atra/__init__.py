"""Atra: a memory that ties pictures to words."""
