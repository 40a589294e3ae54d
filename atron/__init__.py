"""A laboratory for first-person robot societies."""
