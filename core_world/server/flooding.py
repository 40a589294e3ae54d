"""Bans for robots that send too many messages which the world has not asked for."""

from collections import Counter
from typing import NamedTuple

MOST_UNASKED = 100  # frames a second from one robot, other than the acts that it was asked for
FIRST_BAN, LONGEST_BAN = 5.0, 600.0  # seconds; each of a robot's bans is twice its last


class Ban(NamedTuple):
    since: float
    seconds: float


class FloodControl:
    def __init__(self) -> None:
        self._bans: dict[str, Ban] = {}
        self._unasked: Counter[str] = Counter()  # in this second
        self._second = 0

    def ban_of(self, name: str, now: float) -> Ban | None:
        """The ban that is in force, if any."""
        ban = self._bans.get(name)
        return ban if ban and now < ban.since + ban.seconds else None

    def count(self, name: str, frames: int, now: float) -> Ban | None:
        """Note frames that nobody asked for. Returns the new ban, if they are too many."""
        if int(now) != self._second:
            self._second = int(now)
            self._unasked.clear()
        self._unasked[name] += frames
        if self._unasked[name] <= MOST_UNASKED:
            return None
        last = self._bans.get(name)
        ban = self._bans[name] = Ban(now, min(LONGEST_BAN, 2 * last.seconds) if last else FIRST_BAN)
        return ban
