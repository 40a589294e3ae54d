"""The world as a process: it runs the ticks in step with the robots, and obeys the controls."""

import math
import os
import signal
import time
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from atron.base.process import Signalled, pulse, say
from atron.base.schedule import Schedule
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.checkpoints import CHECKPOINT_TICKS
from atron.core_world.server.feed import Feed
from atron.core_world.server.journal import Journal
from atron.core_world.server.pace import Pace
from atron.core_world.server.resending import Resender
from atron.core_world.server.router import LONGEST_WAIT, Router
from atron.core_world.server.sessions import Sessions
from atron.core_world.world import World
from atron.protocol.codec import VERSION, pack
from atron.protocol.controls import Request
from atron.protocol.keys import Keyring

LONGEST_START = 120.0  # seconds; a robot may have to compile a user's code on a busy machine
SYNC_SECONDS = 2.0
ALLOWANCE = 0.05  # seconds a tick for which a rationed robot may hold the world up, at the least


@dataclass(frozen=True)
class ServerOptions:
    folder: Path
    run: str
    header: bytes  # the log's first line, handed to monitors unread
    schedule: Callable[[World], Schedule]  # of the world as it is found
    deadline: Callable[[str], float]  # seconds without any answer, after which that robot is absent
    is_rationed: Callable[[str], bool]  # whether its shorter waits add up to a deadline, too
    until: int | None = None
    rate: float | None = None
    hurry_until: int = 0  # the ticks up to this one have run before, and ignore the rate
    patience: float = 10.0  # seconds for which the expected robots are awaited at the start
    starting: Collection[str] = ()  # robots that are known to be on their way, and get longer
    are_started: Callable[[], bool] = lambda: True  # Until they are, no time counts against them.
    linger: float = math.inf  # seconds for which monitors are served after the last tick
    network: tuple[str, int] | None = None  # an address and a port to listen on as well


def warm_up() -> None:
    """Load the kernels now, and not while robots wait."""
    World(WorldScenario(), 0).step()


def serve(options: ServerOptions, ready: Callable[[], None] = lambda: None) -> None:
    """Run until SIGTERM. SIGUSR1 ends the ticks, and leaves the monitors time to catch up."""
    warm_up()
    stop, halt = Signalled(signal.SIGTERM, signal.SIGINT), Signalled(signal.SIGUSR1)
    with (
        closing(Journal(options.folder)) as journal,
        Router(Keyring(options.folder / "keys")) as router,
    ):
        server = Server(options, journal, router, stop, halt)
        router.listen(server.sessions, server.obey, options.network)
        ready()
        server.run()


class Server:
    def __init__(
        self,
        options: ServerOptions,
        journal: Journal,
        router: Router,
        stop: Signalled,
        halt: Signalled,
    ) -> None:
        self.options, self.journal, self.router = options, journal, router
        self.stop, self.halt = stop, halt
        self.world = journal.world
        self.pace = Pace(options.rate, options.hurry_until - self.world.tick)
        self.schedule = options.schedule(self.world)
        self.feed = Feed(router.publisher, self._bulletin, options.folder, self.world.tick)
        self.resender = Resender(journal, options.run)
        self.sessions = Sessions(journal, options.run, self.schedule.bars, self.resender.answer)
        self.finished = False
        self._logged = 0  # the last tick that the run's own log is known to hold
        self._started, self._starting = time.monotonic(), set(options.starting)
        self._next_pulse = self._next_sync = 0.0

    def run(self) -> None:
        sessions, tick = self.sessions, self.world.tick
        sessions.wake([name for name in self.world.unanswered if name in self.journal.unanswered])
        while not self.options.are_started() and not self._ending():
            self._idle(LONGEST_WAIT)
            self._started = time.monotonic()
        returning = (name for name in self._starting if not self.schedule.bars(name, tick + 1))
        self._await_robots({*self.world.present, *returning})
        self._collect()
        while self._await_turn():
            self._tick()
        self._collect_all()
        if not sessions.due and not sessions.lost:
            self._checkpoint()
        self.finished = not self.stop.yes
        self.feed.publish()
        leave = time.monotonic() + self.options.linger
        while not self.stop.yes and time.monotonic() < leave:
            self._idle(LONGEST_WAIT)

    def obey(self, request: Request | None) -> bytes:
        match request:
            case Request(do="status"):
                return self._bulletin(robots=self.sessions.states(), pid=os.getpid())
            case Request(do="header"):
                return self._bulletin(header=self.options.header)
            case Request(do="fetch"):
                return self.feed.fetch(request.tick)
            case Request(do="keep"):
                self._logged = request.tick
            case Request(do="change"):
                self.journal.do("change", request.change)
            case Request(do="dismiss", name=str(name)):
                self._starting.discard(name)
                self.router.send(self.sessions.dismiss(name, "dismissed by the operator"))
            case Request():
                self.pace.control(request.do, request.rate)
        return self._bulletin()

    def _tick(self) -> None:
        sessions, send, tick = self.sessions, self.router.send, self.world.tick
        if tick % CHECKPOINT_TICKS == 0 or tick + 1 in self.schedule.at:
            self._collect_all()
            if self.stop.yes:
                return
            if tick % CHECKPOINT_TICKS == 0:
                self._checkpoint()
            change = partial(self.journal.do, "change")
            self.schedule.carry_out(tick + 1, sessions.queue, sessions.remove, change)
        now = time.monotonic()
        send(sessions.admit(now))
        send(sessions.wake(self.journal.step()))
        self.feed.add(self.world.record())  # while the robots think
        self._do_chores(now)
        self._collect()

    def _checkpoint(self) -> None:
        self.journal.checkpoint(self.feed.last_line, min(self._logged, self.feed.promised_from))

    def _collect_all(self) -> None:
        self.sessions.expect_all()
        self._collect()

    def _collect(self) -> None:
        """Wait for the acts that the next step needs."""
        sessions, silence = self.sessions, 0.0
        while sessions.due and not self.stop.yes:
            since, resent = time.monotonic(), self.resender.batches
            if self.router.collect():
                silence = 0.0
                continue
            now = time.monotonic()
            waited, catching_up = _counted(now - since), self.resender.batches > resent
            silence = 0.0 if catching_up else silence + waited
            self._do_chores(now)
            for name in list(sessions.due):
                if silence >= (deadline := self.options.deadline(name)):
                    self.router.send(sessions.time_out(name, deadline, now))
                elif self.options.is_rationed(name) and self._charge(name, waited) > deadline:
                    self.router.send(sessions.time_out(name, deadline, now, in_all=True))

    def _charge(self, name: str, seconds: float) -> float:
        """A wait that the rate leaves time for holds nobody up."""
        allowance = max(ALLOWANCE, 1 / (self.pace.rate or math.inf))
        return self.sessions.charge(name, seconds, allowance)

    def _await_turn(self) -> bool:
        """Return when the next tick is due, or False if there will be none."""
        tick, until = self.world.tick + 1, self.options.until
        if until is not None and tick > until:
            return False
        if tick in self.schedule.at:
            self._await_robots(self.schedule.arrivals(tick))
        while not self._ending() and (wait := self.pace.take()):
            self._idle(wait)
        if tick % 64 == 0 or not self.world.present:  # Nobody may be waking to make it listen.
            self._idle(0)
        return not self._ending()

    def _await_robots(self, names: Collection[str]) -> None:
        """Give robots the time to start, so that the run does not depend on how long they take."""
        options, sessions = self.options, self.sessions
        age, waited = time.monotonic() - self._started, 0.0
        for name in names:
            while not sessions.is_connected(name) and not self._ending():
                patience = LONGEST_START if name in self._starting else options.patience
                if waited >= patience - age and waited >= options.deadline(name):
                    if name not in self.world.names:  # Else the log shows it as absent.
                        say(f"world: {name} has not come in time, so the run goes on without it.")
                    self.router.send(sessions.dismiss(name, "not there"))
                    break
                since = time.monotonic()
                self._idle(LONGEST_WAIT)
                waited += _counted(time.monotonic() - since)

    def _ending(self) -> bool:
        return self.stop.yes or self.halt.yes

    def _idle(self, seconds: float) -> None:
        self.router.poll(seconds)
        self._do_chores(time.monotonic())

    def _do_chores(self, now: float) -> None:
        self.feed.publish_if_due(now)
        if now >= self._next_pulse:
            self._next_pulse = now + 1
            pulse()
            if now >= self._next_sync:
                self._next_sync = now + SYNC_SECONDS
                self.journal.sync()

    def _bulletin(self, **fields: Any) -> bytes:
        state = {"tick": self.world.tick, "paused": self.pace.paused, "rate": self.pace.rate}
        return pack(
            {"v": VERSION, "run": self.options.run, "finished": self.finished} | state | fields
        )


def _counted(seconds: float) -> float:
    """Of one wait. Time in which the world itself was stopped is no robot's fault."""
    return min(seconds, 2 * LONGEST_WAIT)
