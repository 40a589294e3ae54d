"""The world as a process: it runs the ticks in lockstep with the robots, and obeys the controls."""

import math
import os
import signal
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zmq

from atron.base.errors import AtronError
from atron.base.process import Signalled, pulse, say
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.connections import Connections
from atron.core_world.server.feed import Feed
from atron.core_world.server.journal import CHECKPOINT_TICKS, Journal
from atron.core_world.server.pace import Pace
from atron.core_world.server.router import LONGEST_WAIT, Door
from atron.core_world.server.schedule import Cue, Cues
from atron.core_world.server.sessions import Seats
from atron.core_world.world import World
from atron.protocol.codec import VERSION, ProtocolError, encode
from atron.protocol.controls import READING, read_request
from atron.protocol.keys import Keyring
from atron.protocol.sockets import Socket, guard, listen

LONGEST_START = 120.0  # seconds; a robot may have to compile its kernels on a busy machine
FEW = 4  # awaited robots; more of them keep the cores awake by themselves


@dataclass(frozen=True)
class Orders:
    """All that the world's process is told."""

    folder: Path
    run: str
    header: bytes  # the log's first line, handed to monitors unread
    cues: Sequence[Cue]
    until: int | None = None
    rate: float | None = None
    deadline: float = 2.0  # seconds without any answer, after which the silent are absent
    patience: float = 10.0  # seconds for which the expected robots are awaited at the start
    starting: Collection[str] = ()  # robots that are known to be on their way, and get longer
    logged: int = 0  # no monitor needs the ticks up to this one again
    linger: float = math.inf  # seconds for which monitors are served after the last tick
    network: tuple[str, int] | None = None  # an address and a port to listen on as well


def warm_up() -> None:
    """Load the kernels now, and not while robots wait."""
    World(WorldScenario(), 0).step()


def serve(orders: Orders, ready: Callable[[], None] = lambda: None) -> None:
    """Run until SIGTERM. SIGUSR1 ends the ticks, and leaves the monitors time to catch up."""
    warm_up()
    stop, halt = Signalled(signal.SIGTERM, signal.SIGINT), Signalled(signal.SIGUSR1)
    keyring = Keyring(orders.folder / "keys")
    places = [keyring.addresses()]
    if orders.network:
        places.append(keyring.addresses(*orders.network))
    context: zmq.Context[Socket] = zmq.Context()
    try:
        with context.socket(zmq.ROUTER) as router, context.socket(zmq.PUB) as publisher:
            publisher.sndhwm = 128
            door = Door(router, keyring)
            guard(context, keyring, door.is_banned)
            server = Server(orders, door, publisher, Connections(router, publisher), stop, halt)
            with closing(server.journal):
                listen(router, [world for world, _ in places], keyring, "robot monitor operator")
                listen(publisher, [feed for _, feed in places], keyring, "monitor operator")
                ready()
                server.run()
    finally:
        context.term()


class Server:
    def __init__(
        self,
        orders: Orders,
        door: Door,
        publisher: Socket,
        connections: Connections,
        stop: Signalled,
        halt: Signalled,
    ) -> None:
        self.orders, self.door, self.stop, self.halt = orders, door, stop, halt
        self.connections = connections
        self.pace = Pace(orders.rate)
        self.cues = Cues(orders.cues)
        self.feed = Feed(publisher, self._bulletin)
        self.journal = Journal(orders.folder, self.feed.remember, orders.logged)
        self.world = self.journal.world
        self.feed.start_at(self.world.tick + 1)
        self.seats = Seats(door, self.journal, orders.run, self.cues)
        self.finished = False
        self._started, self._starting = time.monotonic(), set(orders.starting)
        self._pulsed = 0.0

    def run(self) -> None:
        self.seats.wake(self.journal.unanswered)
        self._expect(self.world.present)
        self._collect()
        while self._await_turn():
            self._tick()
        if not self.seats.awaited and not self.seats.lost:
            self.journal.checkpoint(self.feed.first)
        self.finished = not self.stop.yes
        self.feed.publish()
        leave = time.monotonic() + self.orders.linger
        while not self.stop.yes and time.monotonic() < leave:
            self._idle(LONGEST_WAIT)

    def _tick(self) -> None:
        if self.world.tick % CHECKPOINT_TICKS == 0:
            self.journal.checkpoint(self.feed.first)
        for cue in self.cues.at.get(self.world.tick + 1, ()):
            self._follow(cue)
        self.seats.admit()
        self.seats.wake(self.journal.step())
        self.feed.tell(self.world.record())  # while the robots think
        self._collect()

    def _collect(self) -> None:
        """Wait for the acts of the woken robots."""
        awaited, silence, since = self.seats.awaited, 0.0, time.monotonic()
        while awaited and not self.stop.yes:
            if (count := len(awaited)) <= FEW and not silence:
                self.door.keep_vigil()
            self._attend()
            now = time.monotonic()
            if len(awaited) < count:
                silence = 0.0
            else:
                # Time in which the world itself was stopped is no robot's fault.
                silence += min(now - since, 2 * LONGEST_WAIT)
                self._show_life(now)
                if silence >= self.orders.deadline:
                    self.seats.time_out(self.orders.deadline)
            since = now

    def _await_turn(self) -> bool:
        """Return when the next tick is due, or False if there will be none."""
        tick = self.world.tick + 1
        if self.orders.until is not None and tick > self.orders.until:
            return False
        if cues := self.cues.at.get(tick):
            self._expect([cue.subject for cue in cues if cue.deed == "join"])
        while not self._ending() and (wait := self.pace.take()):
            self._idle(wait)
        if tick % 64 == 0 or not self.world.present:  # Nobody may be waking to make it listen.
            self._idle(0)
        return not self._ending()

    def _expect(self, names: Collection[str]) -> None:
        """Give robots the time to start, so that the run does not depend on how long they take."""
        age, waited = time.monotonic() - self._started, 0.0
        while not self._ending() and (missing := [n for n in names if not self.seats.is_held(n)]):
            patience = (
                LONGEST_START if self._starting.intersection(missing) else self.orders.patience
            )
            if waited >= max(self.orders.deadline, patience - age):
                break
            since = time.monotonic()
            self._idle(LONGEST_WAIT)
            waited += min(time.monotonic() - since, 2 * LONGEST_WAIT)
        for name in names:
            if not self.seats.is_held(name) and not self._ending():
                self.seats.dismiss(name, "not there")

    def _follow(self, cue: Cue) -> None:
        if cue.deed == "join":
            self.seats.queue(cue.subject)
        elif cue.deed == "remove":
            self.seats.remove(cue.subject)
        else:
            try:
                self.journal.do("change", cue.subject)
            except AtronError as error:
                say(f"world: the change scheduled for tick {cue.tick} no longer fits: {error}")

    def _ending(self) -> bool:
        return self.stop.yes or self.halt.yes

    def _idle(self, seconds: float) -> None:
        if self.door.knocks(seconds):
            self._attend()
        self._show_life(time.monotonic())

    def _show_life(self, now: float) -> None:
        self.feed.publish_if_due(now)
        if now >= self._pulsed + 1:
            self._pulsed = now
            pulse()

    def _attend(self) -> None:
        if message := self.door.receive():
            session, (role, name), frame = message
            if role == "robot":
                self.seats.hear(session, name, frame)
                return
            try:
                answer = self._obey(role, frame)
            except (ProtocolError, AtronError) as error:
                answer = self._bulletin(refused=str(error))
            self.door.send(session, answer)

    def _obey(self, role: str, frame: bytes) -> bytes:
        request = read_request(frame)
        if role != "operator" and request.do not in READING:
            raise ProtocolError("forbidden", "a monitor's key can watch, but not steer")
        match request.do:
            case "status":
                return self._bulletin(robots=self.seats.states(), pid=os.getpid())
            case "header":
                return self._bulletin(header=self.orders.header)
            case "fetch":
                return self.feed.fetch(request.tick)
            case "change":
                self.journal.do("change", request.change)
            case "dismiss":
                self._starting.discard(request.name or "")
                self.seats.dismiss(request.name or "", "dismissed by the operator")
            case "recheck":
                self.connections.turn_out_subscribers()
            case _:
                self.pace.control(request.do, request.rate)
        return self._bulletin()

    def _bulletin(self, **fields: Any) -> bytes:
        state = {"tick": self.world.tick, "paused": self.pace.paused, "rate": self.pace.rate}
        return encode(
            {"v": VERSION, "run": self.orders.run, "finished": self.finished} | state | fields
        )
