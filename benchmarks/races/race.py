"""One job, done by Atron and by a peer, and how it is timed."""

import resource
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Race:
    job: str
    peer: str
    target: float
    ours: Callable[[], object]
    theirs: Callable[[], object]
    compare: Callable[[object, object], str]  # What shows that both did the same job.

    def run(self, repeats):
        """The median CPU times of our side and of theirs, and the comparison of their answers."""
        ours, theirs = [], []
        self.ours(), self.theirs()
        for _ in range(repeats):
            answers = timed(self.ours, ours), timed(self.theirs, theirs)
        return statistics.median(ours), statistics.median(theirs), self.compare(*answers)


def cpu_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(call, times):
    start = cpu_time()
    answer = call()
    times.append(cpu_time() - start)
    return answer
