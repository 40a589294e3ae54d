"""All that a mind holds, as one record. Times are in ticks of the robot's own age."""

import numpy as np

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

SIDE = 8  # of the map of places
PLACES = SIDE * SIDE
TRACES = 24
ECHOES = 8

_AT = [("x", "f8"), ("y", "f8")]

TRACE = np.dtype(  # the whereabouts of something lately seen or heard of
    [
        *_AT,
        ("time", "f8"),
        ("urge", "f8"),  # from -1, away from it, to +1, toward it
        ("entry", "i8"),
        ("seen", "?"),
        ("fresh", "?"),  # not yet attended to
    ],
    align=True,
)
ECHO = np.dtype([*_AT, ("time", "f8"), ("word", "i8")])  # a word whose topic is still open
SPOT = np.dtype([*_AT, ("time", "f8"), ("doubt", "f8")])

MIND = np.dtype(
    [
        ("chance", "u8"),
        ("age", "f8"),
        ("elapsed", "f8"),  # since the last percept
        # The last percept.
        ("tick", "i8"),
        *_AT,
        ("load", "f8"),
        ("fatigue", "f8"),
        ("underfoot", "i8"),
        # WorldMemory.
        ("entries", "i8"),
        ("templates", "u8", (ENTRIES, 1)),
        ("cores", "f8", (ENTRIES, CELLS)),
        ("worth", "f8", ENTRIES),
        ("touches", "f8", ENTRIES),
        # Settling.
        ("weights", "f8", (CELLS, CELLS)),
        ("activation", "f8", CELLS),
        ("mode", "i8"),
        # Speech.
        ("voice", "f8", (WORD_BITS, CELLS)),  # M
        ("claims", "f4", (ENTRIES, WORDS)),
        ("echoes", ECHO, ECHOES),
        ("spoke", "f8"),
        # What is about.
        ("traces", TRACE, TRACES),
        ("other_x", "f8"),  # where another robot was last seen or heard
        ("other_y", "f8"),
        ("other_seen", "f8"),
        ("other_sensed", "f8"),
        ("fellow", "i8"),  # the entry of the robot last seen
        ("fortune", "f8", 2),  # food less pain per tick: alone, and in company
        # Places and the World Image.
        ("places", "f8", (2, PLACES)),
        ("place", "i8"),
        ("step_from", "i8"),  # the step of a way that is being taken, toward place `step_goal`
        ("step_to", "i8"),
        ("step_goal", "i8"),
        ("step_x", "f8"),
        ("step_y", "f8"),
        ("links", "i1", (PLACES, PLACES)),  # [to, from]
        ("ways", "f4", (PLACES, PLACES, 2)),
        ("spots", SPOT, (len(COMFORTS), SPOTS)),
        ("barred", "f8", GROUNDS),
        # Dispositions.
        ("dispositions", "f8", len(DISPOSITIONS)),  # logarithms
        ("episodes", "i8", len(DISPOSITIONS)),
        ("troubles", "f8", (len(DISPOSITIONS), EPISODES)),
        ("reflected", "f8", len(DISPOSITIONS)),
        ("startled", "f8"),
        # What it is doing.
        ("errand", "i8"),
        ("goal_x", "f8"),
        ("goal_y", "f8"),
        ("since", "f8"),
        ("until", "f8"),
        ("carrying", "?"),
        ("fed", "f8"),
        ("rested", "f8"),
        ("to_x", "f8"),
        ("to_y", "f8"),
        # Room to work in, since kernels allocate nothing.
        ("pattern", "u8", 1),
        ("cue", "f8", CELLS),
        ("heard", "f8", CELLS),
        ("spare", "f8", (2, CELLS)),
        ("per_place", "f8", PLACES),
        ("waves", "i1", (3, PLACES)),
    ],
    align=True,
)

# What experience has shaped, and drift may blur.
WEIGHTS = ("weights", "worth", "voice", "claims", "places", "dispositions")


def check(mind: np.void) -> None:
    """Raise ValueError for a state that would lead the kernels, which check no index, astray."""
    indices = {
        "entries": (mind["entries"], 0, ENTRIES + 1),
        "mode": (mind["mode"], 0, len(MODES)),
        "episodes": (mind["episodes"], 0, 2**62),
        "fellow": (mind["fellow"], NONE, ENTRIES),
        "place": (mind["place"], NONE, PLACES),
        "step_from": (mind["step_from"], 0, PLACES),
        "step_to": (mind["step_to"], NONE, PLACES),
        "traces": (mind["traces"]["entry"], NONE, ENTRIES),
        "echoes": (mind["echoes"]["word"], 0, WORDS),
    }
    for name, (values, least, beyond) in indices.items():
        if not np.all((least <= values) & (values < beyond)):
            raise ValueError(f"{name} is out of range")
    floats = (name for name in MIND.names or () if MIND[name].base.kind == "f")
    for name in floats:
        if not np.isfinite(mind[name]).all():
            raise ValueError(f"{name} is not finite")
