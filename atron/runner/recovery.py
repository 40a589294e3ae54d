"""Before a run goes on, its world, its minds and its log are checked against each other.

After a kill they agree up to the last tick. After a power cut, or in a copy of a running run, each
file may end at another. All are then taken back to the last point at which they agree, and the run
makes the later ticks again. The log's tail is kept until it has been met (monitor/log/tails.py).
"""

import contextlib
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from atron.base.process import say
from atron.base.schedule import Entry
from atron.base.storage import DamagedError, is_occupied
from atron.core_world.server.checkpoints import CHECKPOINT_TICKS, Checkpoints
from atron.core_world.server.feed import line_of
from atron.core_world.server.journal import Position, Replay, cut_journals
from atron.monitor.log import Log, tails
from atron.protocol.senses import LONGEST_SLEEP
from atron.robot.runtime.home import Home, Past
from atron.robot.snapshot import Snapshot
from atron.runner.run_folder import RunFolder
from atron.runner.run_log import prepare_log
from atron.runner.run_scenario import RunScenario, as_entries, without
from atron.runner.world_process import write_first_checkpoint


class Point(NamedTuple):
    """A state of the world from which a run can go on, if its minds can."""

    tick: int
    position: Position
    answered: Mapping[
        str, int
    ]  # for each robot that is born, the last percept that its mind must have lived

    @classmethod
    def of(cls, replay: Replay) -> Self:
        world = replay.world
        return cls(world.tick, replay.position, dict.fromkeys(world.names, 0) | replay.answered)


BEGINNING = Point(0, Position(0, 0), {})


def recover(folder: RunFolder) -> int:
    """Leave an occupied folder so that its newest files agree. Returns the tick to go on from."""
    prepare_log(folder)
    for down in map(folder.down_mark, folder.down()):
        if down.stat().st_size:  # A fault may have been put right since.
            down.unlink()
    logged, scenario = folder.logged(), RunScenario.of(folder.config, folder.path)
    minds = Minds(folder, scenario)
    point = next(filter(minds.fit, points(folder)), BEGINNING)
    if (lost := minds.lost(point)) and not _can_repeat(folder, scenario, point.tick):
        for name in lost:
            minds.give_up(name)
        point = next(filter(minds.fit, points(folder)), BEGINNING)
    if point.tick < logged:
        folder.update(replayed=[*folder.config.replayed, *_by_hand(folder, scenario, point.tick)])
        tails.cut(folder.path, point.tick)
        if not folder.config.in_process or logged > point.tick + 10 * CHECKPOINT_TICKS:
            say(
                f"The world, the minds and the log agree up to tick {point.tick:,}. "
                f"The ticks from there to {logged:,} are run again."
            )
    if folder.config.in_process:
        checkpoints_of(folder).drop_after(point.tick if point is not BEGINNING else -1)
        return point.tick
    cut_journals(folder.world, point.position)
    if point is BEGINNING:
        write_first_checkpoint(folder, scenario)
    minds.rewind(point)
    return point.tick


def checkpoints_of(folder: RunFolder) -> Checkpoints:
    return Checkpoints(folder.world, "society" if folder.config.in_process else "checkpoint")


def points(folder: RunFolder) -> Iterator[Point]:
    """Those that the world's files hold and the log confirms, newest first."""
    checkpoints, log = checkpoints_of(folder), Log(folder.path)
    limit, logged = float("inf"), log.last_tick
    for start in reversed([tick for tick in checkpoints.ticks() if tick <= logged]):
        try:
            checkpoint = checkpoints.read(start)
            if start and (line := next(log.lines(start))[1]) and not checkpoint.fits(line):
                continue
            if folder.config.in_process:
                yield Point(start, Position(start, 0), {})
            else:
                yield from reversed(_after(Replay(folder.world, start), log, limit))
                limit = start
        except DamagedError as error:
            checkpoints.set_aside(start, error)


def _after(replay: Replay, log: Log, limit: float) -> deque[Point]:
    """The last points of a replay. It ends where it leaves the log, or a later checkpoint."""
    world, lines = replay.world, log.lines(replay.world.tick + 1)
    found = deque([Point.of(replay)], 4 * CHECKPOINT_TICKS)
    later, sure = set(replay.checkpoints.ticks()), world.tick
    for stepped in replay:
        world = replay.world
        if world.tick > limit:
            break
        if stepped and (logged := next(lines, (0, b""))[1]):
            if not tails.same(logged, line_of(world.record())):
                break
            sure = world.tick
        elif stepped and world.tick in later:
            with contextlib.suppress(DamagedError):
                if not replay.checkpoints.read(world.tick).fits(line_of(world.record())):
                    return deque(point for point in found if point.tick <= sure)
                sure = world.tick
        found.append(Point.of(replay))
    return found


class Minds:
    """The homes of a run's own robots. One in which a process lives looks after itself."""

    def __init__(self, folder: RunFolder, scenario: RunScenario, running: bool = False) -> None:
        """The homes of a run that is `running` are all read, and none may be rewound."""
        self._folder, self._schedule = folder, scenario.schedule
        self.pasts: dict[str, Past] = {}
        guests = {path.name for path in folder.path.glob("guests/*")}
        names = {*scenario.schedule.born} - guests | {*folder.residents()}
        for name in () if folder.config.in_process else sorted(names):
            past = Past(Home(folder.home(name)), folder.config.run)
            given_up = folder.down_mark(name).exists() and past.is_lost
            if running or not (given_up or past.holds_stranger or is_occupied(folder.home(name))):
                self.pasts[name] = past
        self._unkept: dict[str, list[tuple[int, int]]] = {}

    def fit(self, point: Point) -> bool:
        return all(name not in point.answered or self.origin(name, point) for name in self.pasts)

    def origin(self, name: str, point: Point) -> Snapshot | None:
        """The snapshot from which a mind's diary leads to the point."""
        latest = [kept for kept, back in self._lost_selves(name) if back > point.tick]
        return self.pasts[name].origin(min([point.tick, *latest]), point.answered.get(name, 0))

    def lost(self, point: Point) -> list[str]:
        """The robots that have lived after the point, and of which no snapshot is left."""
        if not (names := [name for name, past in self.pasts.items() if past.is_lost]):
            return []
        head = next(points(self._folder), point)
        return [name for name in names if name in head.answered]

    def give_up(self, name: str) -> None:
        del self.pasts[name]
        home, path = self._folder.home(name), self._folder.path
        self._folder.down_mark(name).write_text(f"{home} holds no mind")
        say(
            f"{home} holds no mind, and the run cannot be made again as it was. It goes on without "
            f"{name}, until `atron respawn {path} {name} --from SNAPSHOT` gives it one."
        )

    def rewind(self, point: Point) -> None:
        for name, past in self.pasts.items():
            origin, home = self.origin(name, point), past.home
            is_newest = origin is past.read(home.snapshot)
            if home.folder.exists() and not (
                origin and is_newest and past.reach(origin.tick) <= point.tick
            ):
                run = {"run": self._folder.config.run}
                home.rewind(origin and origin.model_copy(update=run), point.tick)

    def _lost_selves(self, name: str) -> list[tuple[int, int]]:
        """The earlier selves that a `return` wants and the home lacks: their ticks, and its."""
        if name not in self._unkept:
            past, log, self._unkept[name] = self.pasts[name], Log(self._folder.path), []
            for back in self._schedule.restorations_of(name):
                tick = back.from_tick and _last_woken(log, name, back.from_tick)
                if tick and not past.read(past.home.folder / "kept" / f"{tick}.atron"):
                    self._unkept[name].append((tick, back.tick))
        return self._unkept[name]


def _last_woken(log: Log, name: str, tick: int) -> int:
    """Of a robot that was present all round `tick`; else 0."""
    near = [*log.ticks(max(1, tick - 2 * LONGEST_SLEEP), tick + 2 * LONGEST_SLEEP)]
    if any(name in record["absent"] for record in near):
        return 0
    return max((r["tick"] for r in near if r["tick"] <= tick and name in r["woke"]), default=0)


def _can_repeat(folder: RunFolder, scenario: RunScenario, tick: int) -> bool:
    """Whether running the ticks after this one again is bound to give the log's."""
    own = {*scenario.schedule.born, *folder.residents()}
    return (
        folder.config.supervised
        and folder.config.made_here(tick)
        and not any(
            record["kind"] == "gap" or record["absent"] or record["robots"].keys() - own
            for record in Log(folder.path).records(tick + 1)
        )
    )


def _by_hand(folder: RunFolder, scenario: RunScenario, tick: int) -> Iterator[Entry]:
    """What users changed and whom they added after `tick`, as entries of a schedule."""
    schedule, added = scenario.schedule, {*folder.residents()} - {*scenario.schedule.born}
    for record in Log(folder.path).ticks(tick + 1):
        at, events = record["tick"], record["events"]
        yield from without(as_entries(at, events), schedule.at.get(at, ()))
        for event in events:
            if event["event"] == "joined" and event["robot"] in added:
                yield {"tick": at, "change": "birth", "robot": event["robot"]}
