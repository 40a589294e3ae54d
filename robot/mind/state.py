"""All that a mind holds, as one record. Times are in ticks of the robot's own age."""

from typing import Annotated

import numpy as np

from atron.base.records import Rows
from atron.protocol.senses import ATTRIBUTES, GROUNDS, WORD_BITS, WORDS

NONE = -1
LONG_AGO = -1e9

# A core: six cells of appearance, then three of the robot's own stance.
LOOKS = len(ATTRIBUTES)
AVOID, APPROACH, TOUCHED = range(LOOKS, LOOKS + 3)
CELLS = LOOKS + 3
ENTRIES = 2**LOOKS

MODES = ("calm", "alert", "fleeing", "resting")
CALM, ALERT, FLEEING, RESTING = range(len(MODES))

DISPOSITIONS = ("home", "caution", "curiosity", "company", "giving")
HOME, CAUTION, CURIOSITY, COMPANY, GIVING = range(len(DISPOSITIONS))
EPISODES = 16  # remembered for each

# What a spot is remembered for: fatigue fell there, a load was lightened, or there was food.
COMFORTS = ("rest", "relief", "food")
REST, RELIEF, FOOD = range(len(COMFORTS))
SPOTS = 4  # of each comfort

# The last two lead to a known spot, by a lived way if there is one.
ERRANDS = ("wandering", "straying", "following", "revisiting", "homing")
WANDERING, STRAYING, FOLLOWING, REVISITING, HOMING = range(len(ERRANDS))

SOUGHT, SHUNNED = range(2)

HEADINGS = 16
SIDE = 8  # of the map of places
PLACES = SIDE * SIDE
TRACES = 24
ECHOES = 12
CRIES = 4


class Memory:
    """Where and when something was."""

    x: float
    y: float
    time: float


class Trace(Memory):
    """The whereabouts of something lately seen or heard of."""

    urge: float  # from -1, away from it, to +1, toward it
    entry: int
    seen: bool
    fresh: bool  # not yet attended to
    open: bool  # seen: the meeting is not over. Heard: it has not yet proved true or false.
    expected: bool  # its place was known when this meeting began
    chasing: bool  # it set out after the robot in the open, and has not left off
    spread: float  # how far from (x, y) a thing that was only heard of may be
    last_x: float  # where it was last seen; (x, y) stays where a fright began
    last_y: float
    nearest: float  # that it has been in this meeting
    came_from: float  # the distance at which it began to come for the robot, or 0


class Danger:
    """A feared trace, as steering needs it."""

    x: float
    y: float
    berth: float
    belief: float


class Echo(Memory):
    """A word whose topic is still open."""

    word: int
    sort: int  # topics.py


class Cry(Memory):
    """A word for something feared that has not yet been repeated."""

    entry: int


class Spot(Memory):
    """A place where the body has felt better."""

    doubt: float


class Shared:
    """The part of a mind that a learning rule works on (docs/rules.md)."""

    chance: np.uint64  # the state of its random numbers
    age: float
    mode: int
    # WorldMemory.
    entries: int
    cores: Annotated[np.ndarray, "f8", (ENTRIES, CELLS)]
    worth: Annotated[np.ndarray, "f8", ENTRIES]
    touches: Annotated[np.ndarray, "f8", ENTRIES]
    # Settling.
    weights: Annotated[np.ndarray, "f8", (CELLS, CELLS)]  # W
    activation: Annotated[np.ndarray, "f8", CELLS]
    heard: Annotated[np.ndarray, "f8", CELLS]  # ẑ, the core that the last word was taken for
    # Speech.
    voice: Annotated[np.ndarray, "f8", (WORD_BITS, CELLS)]  # M
    spare: Annotated[np.ndarray, "f8", (2, CELLS)]  # room to work in; kernels allocate nothing


class State(Shared):
    elapsed: float  # since the last percept
    # The last percept.
    tick: int
    x: float
    y: float
    load: float
    fatigue: float
    underfoot: int
    # WorldMemory.
    templates: Annotated[np.ndarray, "u8", (ENTRIES, 1)]
    recalled: int  # the entry that last came to mind
    # Speech.
    echoes: Annotated[Rows[Echo], ECHOES]
    last_word: int  # that it heard
    last_meaning: int  # the entry that it took that word for
    spoke: float
    crying: int  # the entry that it has cried out once, and will again
    # What is about.
    traces: Annotated[Rows[Trace], TRACES]
    threat: int  # the trace of the nearest feared thing in sight
    cries: Annotated[Rows[Cry], CRIES]
    cries_placed: int  # double cries whose word it knew
    trust: Annotated[np.ndarray, "f8", 2]  # in news of what is SOUGHT, and of what is SHUNNED
    other_x: float  # where another robot was last seen or heard
    other_y: float
    other_seen: float
    other_sensed: float
    fellow: int  # the entry of the robot last seen
    shyness: float  # the hurts alone that it takes to end its fear of other robots
    fortune: Annotated[np.ndarray, "f8", 2]  # food less pain per tick: alone, and in company
    # What meetings have taught it (meetings.py).
    sight: float
    sightings: int
    reach: float
    margin: float
    escapes: float
    calm_meetings: Annotated[np.ndarray, "f8", ENTRIES]  # signs in a row of its being harmless
    last_calm: Annotated[np.ndarray, "f8", ENTRIES]
    longest_calm: Annotated[np.ndarray, "f8", ENTRIES]
    threats: Annotated[np.ndarray, "f8", 2]  # moments of a chase: in the open, and at rest
    pursuits: Annotated[np.ndarray, "f8", 2]  # those in which it kept coming
    # Places and the World Image.
    places: Annotated[np.ndarray, "f8", (2, PLACES)]
    place: int
    step_from: int  # the step of a way that is being taken, toward place `step_goal`
    step_to: int
    step_goal: int
    step_x: float
    step_y: float
    links: Annotated[np.ndarray, "i1", (PLACES, PLACES)]  # [to, from]
    ways: Annotated[np.ndarray, "f4", (PLACES, PLACES, 2)]
    actions: Annotated[np.ndarray, "i1", (2 * PLACES, HEADINGS)]  # rows: from, then to
    spots: Annotated[Rows[Rows[Spot]], (len(COMFORTS), SPOTS)]
    barred: Annotated[np.ndarray, "f8", GROUNDS]
    restful: Annotated[np.ndarray, "u1", GROUNDS]
    # Dispositions.
    dispositions: Annotated[np.ndarray, "f8", len(DISPOSITIONS)]  # logarithms
    episodes: Annotated[np.ndarray, "i8", len(DISPOSITIONS)]
    troubles: Annotated[np.ndarray, "f8", (len(DISPOSITIONS), EPISODES)]
    reflected: Annotated[np.ndarray, "f8", len(DISPOSITIONS)]
    startled: float
    slept: bool  # in this night
    disturbed: bool
    # What it is doing.
    errand: int
    goal_x: float
    goal_y: float
    since: float
    until: float
    carrying: bool
    fed: float
    rested: float
    to_x: float
    to_y: float
    # More room to work in.
    pattern: Annotated[np.ndarray, "u8", 1]
    cue: Annotated[np.ndarray, "f8", CELLS]
    n_dangers: int
    dangers: Annotated[Rows[Danger], TRACES + CRIES]
    per_place: Annotated[np.ndarray, "f8", PLACES]
    waves: Annotated[np.ndarray, "i1", (3, PLACES)]


# What experience has shaped, and drift may blur.
WEIGHTS = ("weights", "worth", "voice", "exceptions", "claims", "places", "dispositions")


def check(mind: np.void) -> None:
    """Raise ValueError for a state that would lead the kernels, which check no index, astray."""
    indices = {
        "entries": (mind["entries"], 0, ENTRIES + 1),
        "mode": (mind["mode"], 0, len(MODES)),
        "errand": (mind["errand"], 0, len(ERRANDS)),
        "words": (mind["words"], 0, WORDS),
        "step_goal": (mind["step_goal"], 0, PLACES),
        "episodes": (mind["episodes"], 0, 2**62),
        "recalled": (mind["recalled"], NONE, ENTRIES),
        "last_meaning": (mind["last_meaning"], NONE, ENTRIES),
        "crying": (mind["crying"], NONE, ENTRIES),
        "threat": (mind["threat"], NONE, TRACES),
        "n_dangers": (mind["n_dangers"], 0, TRACES + CRIES + 1),
        "underfoot": (mind["underfoot"], NONE, GROUNDS),
        "fellow": (mind["fellow"], NONE, ENTRIES),
        "place": (mind["place"], NONE, PLACES),
        "step_from": (mind["step_from"], 0, PLACES),
        "step_to": (mind["step_to"], NONE, PLACES),
        "traces": (mind["traces"]["entry"], NONE, ENTRIES),
        "cries": (mind["cries"]["entry"], NONE, ENTRIES),
        "echoes": (mind["echoes"]["word"], 0, WORDS),
    }
    for name, (values, least, beyond) in indices.items():
        if not np.all((least <= values) & (values < beyond)):
            raise ValueError(f"{name} is out of range")
    floats = (name for name in mind.dtype.names or () if mind.dtype[name].base.kind == "f")
    for name in floats:
        if not np.isfinite(mind[name]).all():
            raise ValueError(f"{name} is not finite")
