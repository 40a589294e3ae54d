"""What faults have done to a run, as its log and its snapshots show."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from atron.base.errors import AtronError
from atron.monitor import log
from atron.monitor.log import segments, tails
from atron.monitor.log.lines import span
from atron.protocol.senses import LONGEST_SLEEP
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario
from atron.runner.society import Society

ROUNDING = 0.02  # of two positions in the log


class Findings(NamedTuple):
    ticks: int
    gaps: int
    set_aside: int
    damage: list[str]


def audit(folder: RunFolder, exact: bool) -> Findings:
    """For a run that has stopped in good order. If `exact`, it is run again for comparison."""
    damage: list[str] = []
    scenario = RunScenario.of(folder.config)
    twin = Society(scenario.first, scenario.seed) if exact else None
    stride, tick, gaps = scenario.first.body.speed + ROUNDING, 0, 0
    places: dict[str, list[float]] = {}
    lived: Counter[str] = Counter()
    breaks: Counter[str] = Counter()
    for line in _lines(folder):
        record = orjson.loads(line)
        if record["kind"] == "header":
            continue
        if span(record)[0] != tick + 1:
            damage.append(f"in the log, tick {span(record)[0]} follows tick {tick}")
        tick = span(record)[1]
        if record["kind"] == "gap":
            gaps += 1
            damage.append(f"the log lacks ticks {record['from']} to {tick}")
        if twin and log.encode(twin.step()) != line:
            damage.append(f"tick {tick} differs from that of an undisturbed run")
            twin = None
        before, places = places, record.get("robots", {})
        for name in before.keys() & places:
            if (way := math.dist(before[name], places[name])) > stride:
                damage.append(f"{name} jumps {way:.1f} units in tick {tick}")
        lived.update(places.keys() - set(record.get("absent", ())))
        breaks.update(e["robot"] for e in record.get("events", ()) if e["event"] == "absent")
    # A mind counts its ticks as it wakes, so it may be that far off at each break, and at the end.
    slack = {name: (breaks[name] + 1) * 2 * LONGEST_SLEEP for name in lived}
    ages = {name: lived[name] - slack[name] for name in lived}
    damage += rejuvenated(folder, ages)
    for name in (name for name in lived if ages[name] > lived[name] + slack[name]):
        damage.append(f"{name} has lived {lived[name]} ticks, but remembers {ages[name]}")
    unmet = [*folder.path.glob(f"{tails.FOLDER}/[0-9]*.jsonl")]
    damage += [f"the run has not met {path} again" for path in unmet if exact]
    return Findings(tick, gaps, len(unmet), damage)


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
