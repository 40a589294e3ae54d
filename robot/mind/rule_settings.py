"""The settings of the stock learning rules. They lie apart from the rules, which load numba."""

from typing import Annotated

from pydantic import Field

from atron.base.settings import Level, Settings

Amount = Annotated[float, Field(ge=0, le=1e6)]
Span = Annotated[float, Field(ge=1e-6, le=1e6)]


class MatrixSettings(Settings):
    matrix_rate: Level = 0.04
    exception_share: Level = 0.27
    regularity: Level = 0.02
    matrix_forgetting: Level = 0.0002
    first_hearings: Amount = 1.5
    inhibition: Amount = 1.5
    nearness: Level = 0.6
    second: Level = 0.65
    least_match: Amount = 0.5
    linear: Level = 0.1
    settling: Span = 12.0
    known: Amount = 1.0
    exclusivity: Level = 0.2
    room: Span = 9.0
    least_relief: Amount = 0.11
    leaning: Amount = 0.2
    first_likely: Amount = 0.6
    one_shot: Amount = 0.4
    first_share: Level = 0.15
    strict: Amount = 4.2


class WordRateSettings(Settings):
    word_rate: Level = 0.06
    """η of `contrast` and `hebb` speech: how far one clear hearing moves a word."""


class ContrastSettings(WordRateSettings):
    coinage: Level = 0.005
    """The claim of a word that the robot has made up and never heard."""
    synonymy: Level = 0.4
    """A word is understood if its claim is this share of the entry's best."""


class HebbSettings(WordRateSettings):
    word_forgetting: Level = 0.06
    """γ of `hebb` speech."""


class ValleySettings(Settings):
    calm_rate: Level = 0.05
    """η, how fast W learns."""
    frightened_rate: Level = 0.3
    """η when alert or fleeing."""
    social_rate: Level = 0.02
    """η_s, how fast W learns what is only heard."""
    forgetting: Level = 0.0005
    """γ, the share of W that fades at each lesson."""


class SourceValleySettings(ValleySettings):
    frightened_forgetting: Level = 0.0001
    """γ when alert or fleeing, under the `source` rule."""


class MeanSettings(Settings):
    appraisal: Level = 0.2
    """The least share by which a touch moves a worth."""


class GrowthSettings(Settings):
    relapse: Level = 0.008
    """The share of its way back to 1 that a disposition goes at each experience."""


class SumSettings(GrowthSettings):
    sum_rate: Amount = 1.0
    """What the steps of the `sum` rule are multiplied by."""
