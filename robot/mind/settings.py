"""The settings of the built-in mind: the `mind` table of a scenario."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue, model_validator

from atron.base.settings import Level
from atron.robot.mind.danger_settings import DangerSettings
from atron.robot.mind.rule_settings import (
    Amount,
    ContrastSettings,
    HebbSettings,
    MatrixSettings,
    MeanSettings,
    SourceValleySettings,
    Span,
    SumSettings,
)

MOST_DRIFT = 1000.0

# Each key that names a rule, and the stock rules that it can name.
STOCK_RULES = {
    "speech": ("matrix", "contrast", "hebb"),
    "valleys": ("projection", "source"),
    "valuation": ("mean",),
    "growth": ("product", "sum"),
}
_USERS_RULE = r"[\w.]{1,200}:[\w.]{1,200}"


def _rule(key: str) -> Any:
    """The field of a key that names a rule. The first stock rule is its default."""
    stock = STOCK_RULES[key]
    choices = [{"enum": list(stock)}, {"pattern": f"^{_USERS_RULE}$"}]
    return Field(stock[0], json_schema_extra={"anyOf": choices})  # type: ignore[dict-item]


class MindSettings(
    DangerSettings,
    SumSettings,
    MeanSettings,
    SourceValleySettings,
    HebbSettings,
    ContrastSettings,
    MatrixSettings,
):
    """Further keys are allowed only beside a rule of the user's, which must declare them."""

    model_config = ConfigDict(extra="allow", json_schema_extra={"additionalProperties": False})

    speech: str = _rule("speech")
    """The rule by which words are learnt: matrix, contrast, hebb, or "package.module:name"."""
    valleys: str = _rule("valleys")
    """The rule by which W grows: projection, source, or "package.module:name"."""
    valuation: str = _rule("valuation")
    """The rule by which a touch is appraised: mean, or "package.module:name"."""
    growth: str = _rule("growth")
    """The rule by which experience moves a disposition: product, sum, or "package.module:name"."""
    convert: bool = False
    """True makes a stored mind speak by `speech`. Otherwise it keeps the rule that it had."""
    own: dict[str, JsonValue] = Field({}, max_length=1000)
    """Settings for a mind of your own, which gets them as keyword arguments."""

    learning: bool = True
    """False for a control that stays as it was born."""

    deaf: bool = False
    """True for a control that takes in no voice."""
    attractor: bool = True
    """False leaves W out of settling, and out of the first stance toward new looks."""
    puzzlement: bool = True
    """False is not drawn to a voice whose word it does not know."""
    hindsight: bool = True
    """False ties a word only to what is in sight as it is heard."""
    imitation: bool = True
    """False learns nothing from how others treat a thing."""
    companionship: bool = True
    """False never learns to seek or shun other robots."""
    world_image: bool = True
    """False heads straight for every goal."""
    world_image_learns: bool = True
    """False learns no more places or steps; a step that fails is still given up."""
    dispositions: bool = True
    """False keeps every disposition at 1."""
    experiences: Literal["lived", "coin"] = "lived"
    """`coin` is a control: whether an episode or a night was good is drawn by lot."""
    nights: bool = True
    """False lets no night move `home`."""
    trust: bool = False
    """True believes a call or a cry only as far as such words have come true. It saves no harm."""
    sheltering: bool = True
    """False never learns to run for a village."""
    forgiving: bool = True
    """False fears for life what has once hurt."""
    leaving_loads: bool = False
    """True makes for the store of a village that it has fled into. It adds no gifts."""
    actions: Literal["table", "associatron"] = "table"
    """Where the World Image keeps the action of a step."""
    stranger_fear: Level = 0.0
    """Above 0, a newborn treats robots as it does a danger. At 1, three hurts alone end that."""

    vigilance: float = Field(0.9, ge=0, lt=1)
    """ART-1's ρ. Above 5/6, each appearance has an entry of its own."""
    hunch: Level = 0.3
    """The size of the first worth of an appearance, good or bad."""
    extinction: Level = 0.2
    """The worth that a shunned, untouched thing gains in a calm meeting, and loses if it comes."""
    imitation_rate: Level = 0.1
    """The worth that an untouched thing gains or loses when another nears or leaves it."""
    company_rate: Level = 0.0005
    """How fast, per tick, life in company and life alone are averaged."""
    evidence: Span = 0.002
    """Fortunes smaller than this, per tick, leave the worth of company near 0."""

    cue_pull: Amount = 1.5
    """λ, the pull of what is seen."""
    voice_pull: Amount = 0.6
    """κ, the pull of what is heard."""
    habituation: Level = 0.1
    """The share of λ that a thing long in sight keeps against a voice."""
    calm_gain: Amount = 0.9
    """The depth of W's valleys. Below 1, an activation with no cue fades."""
    fleeing_gain: Amount = 1.1
    """Their depth in flight. Above 1, fright outlasts its cause."""
    noise: Amount = 0.03
    """The noise that is added to the activation after each settling."""
    threshold: Level = 0.4
    """How far a stance cell must be on to move the robot."""
    jolt: Amount = 0.5
    """The noise put into the activation of a restored mind."""

    topic_distance: Amount = 0.0
    """How far from a speaker its topic is looked for. 0 takes it from how far the robot sees."""
    topic_time: Span = 70.0
    """The ticks over which a sight and a voice stop seeming to belong together."""
    puzzle_time: Span = 200.0
    """The same for a word that it does not know."""
    chatter: Level = 0.25
    """The chance of naming again a thing that is still in sight, and not feared."""
    relay: Level = 0.05
    """The chance of passing on a frightening word."""
    breath: Amount = 4.0
    """The least ticks between two words."""
    likely_topic: Level = 0.2
    """A topic less likely than this is not learnt from."""

    desire_time: Span = 55.0
    """The ticks for which the whereabouts of a wanted thing is minded."""
    call_range: Amount = 350.0
    """The farthest that it would go for a call that it trusted in full."""
    unseen: Amount = 3.0
    """How much farther a wanted thing seems that was only heard of, or nearer an unknown one."""

    look_ahead: Amount = 10.0
    """How far along a heading its dread is judged."""
    dread_weight: Amount = 40.0
    """What dread weighs in a heading's merit, against 1 for the goal."""
    barred_weight: Amount = 60.0
    """What barred ground weighs there."""
    momentum: Amount = 0.3
    """What the last heading weighs there. It keeps a robot going round a danger, not to and fro."""
    fluster: Amount = 10.0
    """The noise in the merits after a block, which may have come from between two feelers."""

    patience: Span = 60.0
    """The ticks spent on one random goal."""
    longing: Span = 1000.0
    """The ticks on the way home that add 1 to the keenness with which dread is braved."""
    tiredness: Span = 0.6
    """The fatigue that sends a robot home."""
    wakefulness: Amount = 200.0
    """The ticks since its last rest after which nightfall sends it home too."""

    hunger: Span = 900.0
    """The ticks without food that double a robot's range."""
    starved: Span = 10.0
    """The most by which want multiplies that range."""
    doubt: Amount = 10.0
    """How much farther a spot seems for each failure to reach it."""
    at_home: Amount = 8.0
    """The distance from a spot of rest within which a robot sets out in any direction."""
    rounding: Amount = 1.2
    """Farther out, a random goal lies within this angle round home."""
    revisiting: Level = 0.2
    """The chance that a new goal is a spot where it has eaten."""

    place_rate: Level = 0.03
    """How fast the map of places learns at birth."""
    place_youth: Span = 3000.0
    """The age at which that rate is halved."""
    place_radius: Span = 0.6
    """The neighbourhood on the map of places, in cells."""
    place_spacing: Span = 13.0
    """The distance between neighbouring places at birth."""
    place_floor: Level = 0.1
    """The least share of `place_rate` that is left in old age."""
    failure: int = Field(4, ge=0, le=8)
    """The lived steps that one failed step undoes."""

    disposition_rate: Amount = 0.55
    """η of a disposition's first experience."""
    disposition_floor: Amount = 0.05
    """The least η, at any age."""
    impressionable: Span = 4.3
    """The number of experiences after which that η is a quarter."""
    infancy: int = Field(4, ge=0, le=10**6)
    """The first episodes, which move nothing: later ones are held against them."""
    contentment: Level = 0.5
    """An episode is good if fewer than this share of those were less troublesome."""
    reflection: Amount = 400.0
    """The least ticks between two episodes that count for one disposition."""
    safe_night: Span = 1.1
    """What a night of undisturbed rest multiplies `home` by."""
    dangerous_night: Span = 0.8
    """What a night with a flight or a hurt multiplies it by."""
    home_stay: Amount = 40.0
    """The ticks of a stay at home, for each unit of `home`."""
    flight: Amount = 20.0
    """The least ticks for which it runs when startled, for each unit of `caution`."""
    curiosity_range: Amount = 10.0
    """The distance added to `roaming` by each unit of `curiosity`."""
    roaming: Amount = 16.0
    """How far from home a fed robot cares to go, before curiosity is added."""
    company_chance: Level = 0.09
    """The chance that a new goal is another robot, times 1 + `company`."""
    company_stay: Amount = 25.0
    """The ticks spent with it, for each unit of `company`."""
    clinging: Amount = 20.0
    """What is added to a newborn's `company` in that chance; it fades through childhood."""
    childhood: Span = 8000.0
    """The ticks over which it fades."""
    giving_load: Level = 0.12
    """The load short of full at which a robot carries it home, for each unit of `giving`."""
    giving_halves: Amount = 1.5
    """The times that it halves a full load at a store, for each unit of `giving`."""

    @property
    def user_rules(self) -> list[str]:
        """The rules that are named as `package.module:name`."""
        return [rule for key in STOCK_RULES if ":" in (rule := getattr(self, key))]

    def switches(self) -> dict[str, bool]:
        """The choices that are words, as a kernel can read them."""
        return {"coin": self.experiences == "coin", "recalled_actions": self.actions != "table"}

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        if isinstance(table, dict) and any(":" in str(table.get(key)) for key in STOCK_RULES):
            return table
        return super()._refuse_unknown_keys(table)  # type: ignore[operator]

    @model_validator(mode="after")
    def _rules_are_known(self) -> "MindSettings":
        for key, stock in STOCK_RULES.items():
            if (rule := getattr(self, key)) not in stock and not re.fullmatch(_USERS_RULE, rule):
                raise ValueError(
                    f"{key} must be {', '.join(stock)} or package.module:name, not {rule!r:.60}"
                )
        return self


class PackedSettings(MindSettings):
    """The settings as kernels get them, in one record. Only the type checker uses this class."""

    coin: bool
    recalled_actions: bool
    # Where the steps of a user's rules lie in memory.
    say_at: float
    hear_at: float
    learn_at: float
    said_at: float
    deepen_at: float
    appraise_at: float
    grow_at: float


def for_living_minds(changes: Mapping[str, Any]) -> dict[str, Any]:
    """A fork's changes of a scenario. If they name a speech rule, the living take it too."""
    return ({"mind.convert": True} if "mind.speech" in changes else {}) | dict(changes)
