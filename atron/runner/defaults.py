"""How a run goes when nothing else is asked for."""

DEADLINE = 2.0  # seconds without an answer, after which a robot is absent
RESTARTS = 5  # that a crashing process gets in a row
LIVE_RATE = 20.0  # ticks a second, in a run with no set end
LIVE_PORT = 8000
