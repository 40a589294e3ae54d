"""The settings of how a mind places, fears and flees what may hurt it."""

from pydantic import Field

from atron.base.settings import Level, Settings
from atron.robot.mind.rule_settings import Amount, Span


class DangerSettings(Settings):
    """A *sight* is the mean distance at which this robot has seen things come into view."""

    wariness: Amount = 0.0
    """A fixed distance to keep from a feared thing. 0 takes the distance from the robot's life."""
    berth: Amount = 1.38
    """That distance in sights. It is longer where things have come and hurt from farther off."""
    margin: Amount = 0.8
    """The most by which hurts from things whose place it knew widen that distance, as a share."""
    margin_rise: Level = 0.2
    """How far each such hurt takes it toward that most."""
    margin_fall: Level = 0.02
    """The share of the widening that each calm meeting takes back."""
    caution_share: Amount = 0.025
    """The share by which each unit of `caution` widens the distance."""
    caution_distance: Amount = 0.0
    """A fixed distance that each unit of `caution` adds."""
    dread_time: Span = 1000.0
    """The ticks over which belief in a feared thing's whereabouts fades."""
    plain_sight: Amount = 0.75
    """A feared thing that should be within so many sights, and is not seen, has gone."""
    return_time: Amount = 60.0
    """That holds only so many ticks after the last news of it, since it may be out on a chase."""

    recoil: Amount = 0.5
    """How far a robot starts back between its two cries. 0 cries once, as for any thing."""
    lead: Amount = 1.05
    """How many sights behind two cries their cause is put."""
    spread: Amount = 0.1
    """The further sights kept from a thing that was only heard of."""
    hearsay: Amount = 0.0
    """A fixed distance that is added to that."""
    cry_time: Span = 40.0
    """The ticks for which the place of a single cry is shunned."""
    known_cries: Amount = 15.0
    """After so many double cries in known words, one in an unknown word is an alarm too."""
    youth: Amount = 20_000.0
    """Until this age it goes to see all the same, and so learns the word."""
    trust_rate: Level = 0.03
    """How fast trust follows from what came of a cry, a call or a meeting."""
    carefree: Level = 0.72
    """A robot keeps no cry in mind if feared things have not come in this share of meetings."""

    danger: Amount = 1.0
    """How far inside the wary distance a feared thing in sight sets off a flight."""
    panic: Amount = 0.15
    """The dread of its own place at which a frightened robot flees with nothing in sight."""
    boldness: Amount = 0.02
    """The most dread that a goal may have."""
    whims: int = Field(6, ge=1, le=100)
    """How many random goals it tries, to find one with no more dread than that."""
    flight_weight: Amount = 6.0
    """What the way from a feared thing in sight weighs in a heading's merit."""
    shelter_weight: Amount = 18.0
    """What the way to a shelter weighs there, if it is close by and has always served."""
    shelter_range: Span = 7.0
    """The sights from which a shelter draws a fleeing robot."""

    forgiveness: Amount = 2.0
    """The signs in a row, that a thing which has hurt does so no more, after which it is tried."""
    grudge: Amount = 2.0
    """The further signs needed, for each in the longest row of them that has proved wrong."""
    calm_gap: Amount = 100.0
    """The least ticks between two signs that count."""
