"""When the next tick is due: the controls for pausing, stepping and speed."""

import math
import time


class Pace:
    def __init__(self, rate: float | None, hurried: int = 0) -> None:
        """The first `hurried` ticks run at full speed."""
        self.rate, self._hurried = rate, hurried  # ticks a second; None is full speed
        self.paused = False
        self._steps = 0  # that were asked for in a pause
        self._last = -math.inf

    def control(self, do: str, rate: float | None = None) -> None:
        if do == "rate":
            self.rate = rate
        elif do == "step":
            self.paused, self._steps = True, self._steps + 1
        elif do in ("pause", "resume"):
            self.paused, self._steps = do == "pause", 0

    def take(self) -> float:
        """Returns 0 if a tick may run now, and counts it as run; else the seconds to wait."""
        if self.paused:
            if not self._steps:
                return math.inf
            self._steps -= 1
        elif self._hurried > 0:
            self._hurried -= 1
        elif self.rate:
            now, due = time.monotonic(), self._last + 1 / self.rate
            if now < due:
                return due - now
            # A tick that is a little late is made up for; a long hold-up is not.
            self._last = max(due, now - 0.05) if now < due + 1 else now
        return 0.0
