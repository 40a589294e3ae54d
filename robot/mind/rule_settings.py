"""The settings of the stock learning rules. They lie apart from the rules, which load numba."""

from typing import Annotated

from pydantic import Field

from atron.base.settings import Level, Settings

Amount = Annotated[float, Field(ge=0, le=1e6)]
Span = Annotated[float, Field(ge=1e-6, le=1e6)]


class MatrixSettings(Settings):
    matrix_rate: Level = 0.04
    """η of `matrix` speech for an entry that has been heard often."""
    first_hearings: Amount = 1.5
    """The nth hearing of an entry adds this, over n + 2, to η."""
    exception_share: Level = 0.14
    """s, the share of each lesson that goes into the entry's exception and not into M."""
    regularity: Level = 0.02
    """The share of that exception that each hearing moves into M."""
    matrix_forgetting: Level = 0.0002
    """The share of M that fades with each hearing."""
    exclusivity: Level = 0.2
    """What a lesson weighs if its word is already that of another entry."""
    inhibition: Amount = 1.5
    """How hard a bit is pushed to make room. Above 1 it is learnt the other way round."""
    nearness: Level = 0.66
    """How much a word that is one bit away crowds a word, against 1 for the same word."""
    settling: Span = 11.0
    """The hearings after which near words crowd an entry's word half as much."""
    room: Span = 8.5
    """The number of named entries from which words are not kept apart, and must be heard well."""
    least_match: Amount = 0.3
    """How well a word must match an entry's, out of 5, to be understood while there is room."""
    tolerance_from: Amount = 150.0
    """The hearings in all from which so poor a match is enough. A beginner needs a close one."""
    nearness_from: Amount = 25.0
    """The hearings in all from which near words crowd in full. A beginner leaves them be."""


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
