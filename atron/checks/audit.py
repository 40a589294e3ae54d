"""What faults have done to a run, as its log and its snapshots show."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from atron.base.errors import AtronError
from atron.monitor import log
from atron.monitor.log import segments
from atron.monitor.log.lines import span
from atron.protocol.senses import LONGEST_SLEEP
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario
from atron.runner.society import Society


class Findings(NamedTuple):
    ticks: int
    gaps: int
    damage: list[str]


def audit(folder: RunFolder, exact: bool) -> Findings:
    """For a run that has stopped in good order. If `exact`, it is run again for comparison."""
    damage: list[str] = []
    scenario = RunScenario.of(folder.config)
    twin = Society(scenario.first, scenario.seed) if exact else None
    tick = gaps = 0
    lived: Counter[str] = Counter()
    for line in _lines(folder):
        record = orjson.loads(line)
        if record["kind"] == "header":
            continue
        if span(record)[0] != tick + 1:
            damage.append(f"in the log, tick {span(record)[0]} follows tick {tick}")
        tick = span(record)[1]
        gaps += record["kind"] == "gap"
        if twin and log.encode(twin.step()) != line:
            damage.append(f"tick {tick} differs from that of an undisturbed run")
            twin = None
        lived.update(record.get("robots", {}).keys() - set(record.get("absent", ())))
        for event in record.get("events", ()):
            if event["event"] == "absent":  # It may have slept through its last ticks.
                lived[event["robot"]] -= LONGEST_SLEEP + 1
    ages = {name: ticks - LONGEST_SLEEP - 1 for name, ticks in lived.items()}
    return Findings(tick, gaps, damage + rejuvenated(folder, ages))


def rejuvenated(folder: RunFolder, ages: dict[str, int]) -> list[str]:
    """The minds that are unreadable, or younger than `ages` says. Brings `ages` up to date."""
    damage = []
    for name in folder.residents():
        try:
            age = Snapshot.read(Home(folder.home(name)).snapshot).age
        except AtronError as error:
            damage.append(str(error))
            continue
        if age < ages.get(name, 0):
            damage.append(f"{name} has lived {ages[name]} ticks, but remembers {age}")
        ages[name] = age
    return damage


def _lines(folder: RunFolder) -> Iterator[bytes]:
    """As they lie on disk: the usual reader would hide a torn or doubled line."""
    for segment in segments.found(folder.path):
        yield from segments.lines(segment, 0)
    with (folder.path / log.NAME).open("rb") as file:
        yield from file
