"""Interventions: what a user or a schedule may do to a running world."""

from typing import Annotated, Any, Literal

from pydantic import Field

from atron.base.errors import AtronError
from atron.base.settings import Settings
from atron.core_world.scenario import Label, Point, Ticks, WorldScenario
from atron.protocol.names import Name


class Drop(Settings):
    """Put one more thing of a kind at a place."""

    change: Literal["drop"]
    thing: Label
    at: Point

    def applied_to(self, scenario: WorldScenario) -> WorldScenario:
        kinds = scenario.model_dump(mode="json")["things"]
        if self.thing not in kinds:
            raise AtronError(f"there is no kind {self.thing!r}; there are {', '.join(kinds)}")
        if not scenario.field.holds(self.at):
            raise AtronError(f"{list(self.at)} lies outside the field")
        kinds[self.thing]["count"] += 1
        return scenario.changed({"things": kinds})


class Call(Settings):
    """Hold the weather for some ticks."""

    change: Literal["weather"]
    weather: Literal["clear", "storm", "thunder"]
    ticks: Ticks = 200


class Set(Settings):
    """Give new values to keys of the scenario, such as `villages.east.at`."""

    change: Literal["set"]
    values: dict[str, Any]

    def applied_to(self, scenario: WorldScenario) -> WorldScenario:
        return scenario.changed(self.values)


class Note(Settings):
    """Log what an operator did outside the world. It changes nothing."""

    change: Literal["note"]
    did: Literal["kill", "respawn", "add", "fork"]
    robot: Name | None = None
    from_tick: Annotated[int, Field(ge=0)] | None = None
    drift: Annotated[float, Field(ge=0)] = 0.0


Change = Annotated[Drop | Call | Set | Note, Field(discriminator="change")]
