"""How a run goes when nothing else is asked for."""

DEADLINE = 2.0  # seconds without an answer, after which a robot is absent
LOCAL_DEADLINE = 60.0  # the same in a run with a set end, for a robot whose process lives here
MOST_PROCESSES = 2000  # robots ever born, in a run that is not --in-process
RESTARTS = 5  # that a crashing process gets in a row
LIVE_RATE = 20.0  # ticks a second, in a run with no set end
LIVE_PORT = 8000
