"""All that can be said about a world before it starts. The defaults are the default world."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from atron.base.settings import Level, Settings, assign
from atron.protocol.senses import ATTRIBUTES, LONGEST_SLEEP

MOST_THINGS = 20_000
MOST_KINDS = 2 ** len(ATTRIBUTES)
LARGEST_FIELD = 5_000
LONGEST_LIST = 5_000  # of villages, patches of trees, rivers, ...


def _letters(attributes: str) -> str:
    if not set(attributes.upper()) <= set(ATTRIBUTES):
        raise ValueError(f"{attributes[:20]!r} must be letters of {ATTRIBUTES}")
    return "".join(sorted(set(attributes.upper())))


Attributes = Annotated[str, AfterValidator(_letters)]
Label = Annotated[str, Field(min_length=1, max_length=64)]
Length = Annotated[float, Field(ge=0, le=LARGEST_FIELD)]
Point = tuple[Length, Length]
Ticks = Annotated[int, Field(ge=1, le=10**9)]
# No step is as long as the narrowest river is wide, so nothing jumps one.
Speed = Annotated[float, Field(ge=0, le=2)]


def appearance(attributes: str) -> int:
    return sum(1 << ATTRIBUTES.index(letter) for letter in attributes)


class Kind(Settings):
    """A kind of thing. It chases robots if its harm exceeds its food, and else shies from them."""

    attributes: Attributes
    """What robots see of it: letters of ABCDEF."""
    count: int = Field(3, ge=0, le=MOST_THINGS)
    """How many there are at any time."""
    harm: Level = 0.0
    """The pain of its touch."""
    food: Level = 0.0
    """The food in one bite of it."""
    speed: Speed = 1.8
    """Its speed in a chase; 0 for a thing that stays put."""
    haunt: Literal["anywhere", "mountains", "trees"] = "anywhere"
    """The ground on which it appears, where the field has any."""
    area: tuple[Point, Point] | None = None
    """Two corners of the part of the field in which it appears."""


class Habits(Settings):
    """How all things behave."""

    notice: Length = 10.0
    """The distance at which a thing notices a robot."""
    stamina: Ticks = 20
    """The ticks for which it can chase."""
    rest: Ticks = 40
    """The ticks after a chase in which it is harmless, and goes back to where it appeared."""
    prowl: Level = 0.01
    """Its pace when it has noticed nobody, as a share of its speed."""
    shy: Level = 0.25
    """Its pace when it shies away or goes back, as a share of its speed."""
    clearing: Length = 13.0
    """About how far from a village's edge things appear, at the least."""
    stays: Ticks = 1000
    """The mean ticks until a thing leaves, and another appears elsewhere."""
    lasts: Ticks = 60
    """The ticks from the first bite until food is gone, and grows again elsewhere."""


class Body(Settings):
    """Every robot's body."""

    attributes: Attributes = "DEF"
    """How one robot looks to another."""
    speed: Speed = 1.0
    """The distance walked in a tick, on open ground and when fresh."""
    sight: Length = 10.0
    """How far it sees on a clear day."""
    hearing: Length = 65.0
    """How far a voice carries in clear weather."""
    mishearing: Level = 0.0
    """The chance that each bit of a word is flipped, for each hearer."""
    reaction: int = Field(0, ge=0, lt=LONGEST_SLEEP)
    """The ticks by which an act takes effect later. Meanwhile voices and touches wait for it."""
    reach: Length = 1.5
    """The distance at which it touches a thing."""
    bite: Ticks = 10
    """The ticks between two bites of food."""
    burden: Level = 0.25
    """The load that one whole unit of food adds; a full load is 1."""
    appetite: Level = 0.0005
    """The load eaten in a tick."""
    tiring: Level = 0.001
    """The fatigue of one unit walked, doubled under a full load; the most is 1."""
    recovery: Level = 0.02
    """The fatigue lost in a tick spent in a village."""
    weariness: Level = 0.2
    """The share of its speed that a fully tired body loses."""
    shelter: bool = True
    """Whether villages protect it. If not, things and lightning reach it there too."""
    born_in: list[Label] = Field([], max_length=LONGEST_LIST)
    """The villages that take newborns, two at a time in turn; empty for all of them."""


class Sky(Settings):
    """Daylight and weather."""

    day: Ticks = 400
    """The ticks of daylight."""
    night: int = Field(100, ge=0, le=10**9)
    """The ticks of night."""
    clear: Ticks = 1200
    """The mean ticks between storms."""
    storm: int = Field(100, ge=0, le=10**9)
    """The mean ticks of a storm; 0 for no storms."""
    thunder: Level = 0.2
    """The share of a storm in which it thunders."""
    lightning: Level = 0.001
    """The chance, in each tick of thunder, that a robot outside the villages is struck."""
    lightning_harm: Level = 0.5
    """The pain of being struck."""
    night_sight: Level = 0.8
    """The share of sight that is left at night."""
    storm_sight: Level = 0.8
    """The share of sight that is left in a storm."""
    storm_hearing: Level = 0.6
    """The share of hearing that is left in a storm; thunder takes that share again."""


class Patch(Settings):
    """A round piece of ground."""

    at: Point
    radius: Length


class Village(Settings):
    """A shelter, with a store at its middle."""

    at: Point
    radius: Length = 6.0
    store: Length = 3.0
    """The radius of the store."""


class Cover(Settings):
    """Patches of one kind of ground."""

    patches: list[Patch] = Field(max_length=LONGEST_LIST)
    pace: Level = 0.7
    """The share of its speed that a walker keeps here; 0 bars the way."""
    opacity: float = Field(0.5, ge=0, le=100)
    """How much longer a line of sight counts where it passes here; 1 is twice as long."""


class River(Settings):
    path: list[Point] = Field([(62, 0), (57, 22), (63, 52), (58, 80)], max_length=LONGEST_LIST)
    """The points that it runs through; empty for no river."""
    branches: list[Annotated[list[Point], Field(max_length=LONGEST_LIST)]] = Field(
        [], max_length=LONGEST_LIST
    )
    """The paths of any further rivers."""
    width: float = Field(3.0, ge=3, le=LARGEST_FIELD)
    crossings: list[Patch] = Field(
        [Patch(at=at, radius=6) for at in ((59, 13), (61, 40), (60, 67))], max_length=LONGEST_LIST
    )
    """Where it can be forded at full speed."""
    pace: Level = 0.0
    """The share of its speed that a walker keeps in the water; 0 bars the way."""
    opacity: float = Field(0.5, ge=0, le=100)
    """How much longer a line of sight counts where it passes over water."""


class Extent(Settings):
    width: int = Field(120, ge=10, le=LARGEST_FIELD)
    height: int = Field(80, ge=10, le=LARGEST_FIELD)
    repeats: int = Field(1, ge=1, le=LARGEST_FIELD // 10)
    """How many times a kind's `area` is repeated each way, evenly spaced; `tiles` sets it."""
    overhang: bool = False
    """Whether an `area` may reach outside the field, as in runs stored by the first release."""

    def holds(self, point: Point) -> bool:
        return point[0] < self.width and point[1] < self.height

    def encloses(self, area: tuple[Point, Point]) -> bool:
        times = self.repeats
        return all(x * times <= self.width and y * times <= self.height for x, y in area)


class WorldScenario(Settings):
    channel: Literal["open", "scrambled", "muted", "no-alarms", "alarms-only"] = "open"
    """`scrambled` gives hearers random words; the last three hold back all or some words."""
    field: Extent = Extent()
    """The size of the field; x runs east and y south, from 0."""
    things: dict[Label, Kind] = Field(
        {
            "avalanche": Kind(attributes="AD", count=2, harm=1.0, haunt="mountains"),
            "lion": Kind(attributes="ACF", count=2, harm=0.8),
            "bear": Kind(attributes="ACE", count=2, harm=0.7, haunt="trees"),
            "rabbit": Kind(attributes="BCD", count=2, food=0.6),
            "nuts": Kind(attributes="BF", count=3, food=0.4, speed=0),
            "boar": Kind(attributes="BCE", count=2, food=0.9, speed=1.2),
        },
        max_length=MOST_KINDS,
    )
    """The kinds of thing, by name."""
    habits: Habits = Habits()
    body: Body = Body()
    sky: Sky = Sky()
    villages: dict[Label, Village] = Field(
        {"west": Village(at=(32, 40)), "east": Village(at=(88, 40))}, max_length=LONGEST_LIST
    )
    """The villages, by name."""
    mountains: Cover = Cover(
        patches=[Patch(at=(18, 14), radius=11), Patch(at=(102, 66), radius=11)]
    )
    trees: Cover = Cover(patches=[Patch(at=(28, 68), radius=11), Patch(at=(92, 12), radius=11)])
    river: River = River()

    def world(self) -> "WorldScenario":
        """The world's own part, without whatever a subclass adds."""
        return WorldScenario(**{key: getattr(self, key) for key in WorldScenario.model_fields})

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if sum(kind.count for kind in self.things.values()) > MOST_THINGS:
            raise ValueError(f"a world holds at most {MOST_THINGS} things")
        for name, village in self.villages.items():
            if not self.field.holds(village.at):
                raise ValueError(f"villages.{name}.at lies outside the field")
        for name, kind in self.things.items():
            if kind.area and not self.field.overhang and not self.field.encloses(kind.area):
                times = self.field.repeats
                size = f"{self.field.width / times:g} by {self.field.height / times:g}"
                raise ValueError(f"things.{name}.area reaches outside the field of {size}")
        for name in self.body.born_in:
            if name not in self.villages:
                raise ValueError(f"body.born_in names {name!r}, which is no village")
        return self


def from_first_release(table: dict[str, Any]) -> dict[str, Any]:
    """The migration step for a stored scenario. Its areas were never checked, and stay valid."""
    has_areas = any(kind.get("area") for kind in table.get("things", {}).values())
    has_areas = has_areas or "area" in str(table.get("schedule"))
    return assign(table, {"field.overhang": True}) if has_areas else table
