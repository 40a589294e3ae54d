"""Percepts, acts and events as the arrays that both environments take and give."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from atron.base.errors import AtronError
from atron.base.jit import kernel
from atron.base.records import Rows, layout
from atron.core_world.bodies import answer
from atron.core_world.scenario import LARGEST_FIELD
from atron.core_world.state import AWAITED, Body
from atron.protocol.events import GATHERED, GAVE, HEARD, HURT, SAID, Event
from atron.protocol.senses import (
    ATTRIBUTES,
    MOST_HEARD,
    MOST_SEEN,
    SILENCE,
    WORD_BITS,
    WORDS,
    Act,
    Felt,
    Percept,
    Senses,
    Sign,
)

STRIDE = 10.0  # the distance, along each axis, that a `move` of 1 asks for
SILENT = WORDS  # the `word` of an action that says nothing
FLAT_ACTION = 3 + WORD_BITS  # the move, whether to speak, and the word's bits
LOOKS = len(ATTRIBUTES)
NO_AGENT = -1
_BIT_VALUES = 2.0 ** np.arange(WORD_BITS)


class Observation:
    awake: int
    position: Annotated[np.ndarray, "f4", 2]
    body: Annotated[np.ndarray, "f4", 6]
    weather: int
    ground: Annotated[np.ndarray, "i8", 9]
    things: Annotated[np.ndarray, "f4", (MOST_SEEN, 3 + LOOKS)]
    robots: Annotated[np.ndarray, "f4", (MOST_SEEN, 3 + LOOKS)]
    voices: Annotated[np.ndarray, "f4", (MOST_HEARD, 3 + WORD_BITS)]


class Outcome:
    """What a tick has brought an agent, asleep or awake."""

    food: float
    pain: float
    given: float  # the load that it left at a store
    word: int  # that it said, or SILENT
    hearers: int
    x: float
    y: float
    load: float
    fatigue: float


# What a flat observation's numbers are multiplied by, to lie from -1 to 1.
X, Y, WEATHER, GROUND, SEEN, HEARD_FROM = range(6)
UNSCALED = np.ones(6)

OBSERVATION, OUTCOME = layout(Observation), layout(Outcome)
KEYS = OBSERVATION.names or ()
FLAT = np.dtype([(key, "f4", OBSERVATION[key].shape) for key in KEYS], align=True)


def flattened(records: np.ndarray) -> np.ndarray:
    """Records of FLAT as rows of numbers, without a copy."""
    return records.view(np.float32).reshape(len(records), -1)


def as_dicts(records: np.ndarray) -> list[dict[str, Any]]:
    """Records of OBSERVATION, each as a dict of its own part of `records`."""
    dicts: list[dict[str, Any]] = [{} for _ in range(len(records))]
    for key in KEYS:
        column = records[key]
        values = column if column.ndim > 1 else column.tolist()
        for index, own in enumerate(dicts):
            own[key] = values[index]
    return dicts


def action_rows(actions: Any, count: int, flat: bool) -> np.ndarray:
    """That many agents' actions, checked, as rows of east, south and word."""
    rows = np.empty((count, 3))
    try:
        if flat:
            given = _shaped(actions, (count, FLAT_ACTION))
            words = np.where(given[:, 2] > 0, (given[:, 3:] > 0) @ _BIT_VALUES, SILENT)
            rows[:, :2], rows[:, 2] = given[:, :2], np.nan if np.isnan(given).any() else words
        else:
            rows[:, :2] = _shaped(actions["move"], (count, 2))
            rows[:, 2] = _shaped(actions["word"], (count,))
    except (ValueError, TypeError, LookupError) as error:
        form = f"{FLAT_ACTION} numbers" if flat else "a `move` of two numbers and a `word`"
        raise AtronError(f"an action is {form}: {error}") from None
    if (bad := _first_unlawful(rows)) != NO_AGENT:
        raise AtronError(
            f"an action has a finite move and a word from 0 to {SILENT}, not {rows[bad].tolist()}"
        )
    return rows


def _shaped(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "biuf":
        raise ValueError(f"expected numbers of shape {shape}, got {array.dtype} of {array.shape}")
    return array


def observe(percept: Percept, scales: np.ndarray | None = None) -> Any:
    """A percept as an observation; with an environment's `scales`, as its flat one.

    With `to_act`, it lets a trained policy live on as a mind.
    """
    if (flat := scales is not None) and np.shape(scales) != UNSCALED.shape:
        raise AtronError("`scales` must be those of an environment with flat=True")
    senses, records = Senses(), np.zeros(1, FLAT if flat else OBSERVATION)
    senses.write(percept)
    _describe_one(senses.cell, records, np.array(scales, float) if flat else UNSCALED)
    return flattened(records)[0] if flat else as_dicts(records)[0]


def to_act(action: Any, percept: Percept) -> Act:
    """An action, flat or not, as the act that answers this percept."""
    flat = not isinstance(action, Mapping)
    one = [action] if flat else {key: [value] for key, value in action.items()}
    x, y, word = aim(*percept.position, action_rows(one, 1, flat)[0])
    return Act((x, y), None if word == SILENCE else word)


@kernel(allocates=False)
def _first_unlawful(rows: np.ndarray) -> int:
    for index in range(len(rows)):
        east, south, word = rows[index, 0], rows[index, 1], rows[index, 2]
        if not (abs(east) <= LARGEST_FIELD >= abs(south) and 0 <= word <= SILENT):
            return index
        if word != int(word):
            return index
    return NO_AGENT


@kernel
def aim(x: float, y: float, action: np.ndarray) -> tuple[float, float, int]:
    word = SILENCE if action[2] == SILENT else int(action[2])
    return x + STRIDE * action[0], y + STRIDE * action[1], word


@kernel(allocates=False)
def steer(bodies: Rows[Body], senses: Rows[Felt], agents: np.ndarray, actions: np.ndarray) -> None:
    """`agents` has for each body the row of its agent, or NO_AGENT."""
    for index in range(len(bodies)):
        if agents[index] != NO_AGENT and bodies[index].answer == AWAITED:
            x, y, word = aim(senses[index].x, senses[index].y, actions[agents[index]])
            answer(bodies[index], x, y, word)


@kernel(allocates=False)
def report(
    bodies: Rows[Body],
    senses: Rows[Felt],
    events: Rows[Event],
    agents: np.ndarray,
    scales: np.ndarray,
    observations: Rows[Observation],
    outcomes: Rows[Outcome],
) -> None:
    """Write the observation and the last tick's outcome of each agent that has a body."""
    for index in range(len(bodies)):
        if agents[index] != NO_AGENT:
            body, outcome = bodies[index], outcomes[agents[index]]
            describe(senses[index], observations[agents[index]], body.answer == AWAITED, scales)
            outcome.food = outcome.pain = outcome.given = 0.0
            outcome.word, outcome.hearers, outcome.x, outcome.y = SILENT, 0, body.x, body.y
            outcome.load, outcome.fatigue = body.load, body.fatigue
    for row in range(events[0].detail, events[0].robot):
        event = events[row]
        agent = agents[event.detail if event.what == HEARD else event.robot]
        if agent == NO_AGENT:
            continue
        outcome = outcomes[agent]
        if event.what == HEARD:
            outcome.hearers += 1
        elif event.what == SAID:
            outcome.word = event.detail
        elif event.what == GATHERED:
            outcome.food = event.amount
        elif event.what == HURT:
            outcome.pain = event.amount
        elif event.what == GAVE:
            outcome.given = event.amount


@kernel
def _describe_one(senses: Rows[Felt], observations: Rows[Observation], scales: np.ndarray) -> None:
    describe(senses[0], observations[0], True, scales)


@kernel(inline=True)
def describe(felt: Felt, seen: Observation, awake: bool, scales: np.ndarray) -> None:
    seen.awake, seen.weather = awake, felt.weather * scales[WEATHER]
    seen.position[0], seen.position[1] = felt.x * scales[X], felt.y * scales[Y]
    body = felt.pain, felt.food, felt.load, felt.fatigue, 1.0 * felt.blocked, 1.0 * felt.night
    for index in range(len(body)):
        seen.body[index] = body[index]
    for index in range(len(felt.ground)):
        seen.ground[index] = felt.ground[index] * scales[GROUND]
    _list(seen.things, felt.things, felt.n_things, felt, scales[SEEN])
    _list(seen.robots, felt.robots, felt.n_robots, felt, scales[SEEN])
    _list(seen.voices, felt.voices, felt.n_voices, felt, scales[HEARD_FROM])


@kernel
def _list(rows: np.ndarray, signs: Rows[Sign], count: int, own: Felt, scale: float) -> None:
    """Nearest first: 1 for a row in use, the offset, then the bits of the appearance or word."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            rows[row, column] = 0
    for row in range(count):
        sign = signs[row]
        rows[row, 0] = 1
        rows[row, 1], rows[row, 2] = (sign.x - own.x) * scale, (sign.y - own.y) * scale
        for bit in range(rows.shape[1] - 3):
            rows[row, 3 + bit] = sign.what >> bit & 1
