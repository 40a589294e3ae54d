"""The ticks at which the world and every mind are kept for good, so that a run can fork there.

They thin out as a run grows: 1,000, 2,000 ... 10,000, 20,000 ... 100,000, and then every 100,000.
"""


def milestone_from(tick: int) -> int:
    """The first milestone at or after `tick`."""
    step = 1_000 if tick <= 10_000 else 10_000 if tick <= 100_000 else 100_000
    return max(1, -(-tick // step)) * step
