"""Percepts made by hand, for the tests of the built-in mind."""

from hypothesis import strategies as st

from atron.protocol.senses import LONGEST_SLEEP, WEATHERS, Percept, Senses
from atron.robot.mind import Mind
from atron.robot.mind.settings import MindSettings

HERE = (50.0, 50.0)
ONE, OTHER, ROBOT = 0b100101, 0b100010, 0b011000  # ACF, BF and DE


def born(seed=0, **settings):
    return Mind(seed, MindSettings.check(settings))


def percept(tick=1, **fields):
    nothing = {"things": [], "robots": [], "voices": [], "ground": [0] * 9, "blocked": False}
    body = {"pain": 0, "food": 0, "load": 0, "fatigue": 0, "weather": "clear", "night": False}
    return Percept(**{"tick": tick, "position": HERE} | nothing | body | fields)


def felt(**fields):
    """As a kernel takes it."""
    senses = Senses()
    senses.write(percept(**fields))
    return senses.cell[0]


def sense(mind, after=1, **fields):
    return mind.step(percept(int(mind.state["tick"]) + after, **fields))


def wait(mind, ticks):
    for _ in range(int(ticks) // LONGEST_SLEEP + 1):
        sense(mind, after=LONGEST_SLEEP)


def forget_the_moment(mind):
    """Let all that it has seen and heard fade."""
    s = mind.settings
    wait(mind, max(s.dread_time, s.desire_time, 2 * s.puzzle_time, 2 * s.topic_time))


def teach(mind, looks, word, **feeling):
    """It sees the thing from 10 away, and touches it while another robot names it."""
    for x in range(60, 51, -1):
        sense(mind, things=[(looks, x, 50)])
    for _ in range(30):
        sense(mind, things=[(looks, 51, 50)], voices=[(word, 52, 50)], **feeling)
    forget_the_moment(mind)
    return mind


_coordinates = st.floats(40, 60) | st.sampled_from([49.0, 50.0, 51.0]) | st.floats(-1e6, 1e6)
_levels = st.just(0.0) | st.floats(0, 1)
percepts = st.builds(
    Percept,
    tick=st.integers(0, 2**53 - 1),
    position=st.tuples(_coordinates, _coordinates),
    things=st.lists(st.tuples(st.integers(0, 63), _coordinates, _coordinates), max_size=16),
    robots=st.lists(st.tuples(st.integers(0, 63), _coordinates, _coordinates), max_size=3),
    voices=st.lists(st.tuples(st.integers(0, 31), _coordinates, _coordinates), max_size=8),
    ground=st.lists(st.integers(0, 7), min_size=9, max_size=9),
    pain=_levels,
    food=_levels,
    load=_levels,
    fatigue=_levels,
    blocked=st.booleans(),
    weather=st.sampled_from(WEATHERS),
    night=st.booleans(),
)
