"""Scenarios: the model of one, the built-in ones, and how one is read, tiled and written out."""

from atron.scenario.loading import built_in, load_scenario, parse_settings
from atron.scenario.model import Birth, Entry, Removal, Return, Scenario

__all__ = [
    "Birth",
    "Entry",
    "Removal",
    "Return",
    "Scenario",
    "built_in",
    "load_scenario",
    "parse_settings",
]
