"""Interventions: what a user or a schedule may do to a running world."""

from typing import Annotated, Any, Literal

from pydantic import Field

from atron.core_world.scenario import Label, Point, Ticks
from atron.settings import Settings


class Drop(Settings):
    """Put one more thing of a kind at a place."""

    change: Literal["drop"]
    thing: Label
    at: Point


class Call(Settings):
    """Hold the weather for some ticks."""

    change: Literal["weather"]
    weather: Literal["clear", "storm", "thunder"]
    ticks: Ticks = 200


class Set(Settings):
    """Give new values to keys of the scenario, such as `villages.east.at`."""

    change: Literal["set"]
    values: dict[str, Any]


Change = Annotated[Drop | Call | Set, Field(discriminator="change")]
