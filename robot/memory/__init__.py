"""Associative and self-organising memories."""
