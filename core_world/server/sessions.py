"""The world's side of the robot protocol: hellos, percepts, acts, and coming and going."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from atron.core_world.server.journal import Journal
from atron.core_world.server.router import Door
from atron.core_world.server.schedule import Cues
from atron.protocol.codec import VERSION, ProtocolError, encode
from atron.protocol.keys import Holder
from atron.protocol.messages import Body, Sensation, Welcome, from_robot
from atron.protocol.sockets import SESSION_BYTES

TRUSTED_AFTER = 8  # acts in time, which wipe out a robot's record of missed deadlines
LONGEST_BAR = 60.0  # seconds


@dataclass(slots=True)
class Seat:
    session: bytes = b""  # empty while no process holds the name
    acts: int = 0  # since its last miss
    misses: int = 0
    barred_until: float = 0.0


class Seats:
    """Robots come and go only between ticks, in `admit`; until then they are noted here."""

    def __init__(self, door: Door, journal: Journal, run: str, cues: Cues) -> None:
        self.awaited: dict[str, bytes] = {}  # the percepts of this tick that have no answer yet
        self.lost: set[str] = set()  # present in the world, but not for another tick
        self._knocking: set[str] = set()
        self._seats = {name: Seat() for name in journal.world.names}
        self._door, self._journal, self._world = door, journal, journal.world
        self._run, self._cues = run, cues

    def states(self) -> dict[str, str]:
        here = {name for name in self._world.present if self.is_held(name)} - self.lost
        return {name: "present" if name in here else "absent" for name in self._world.names}

    def is_held(self, name: str) -> bool:
        return name in self._seats and bool(self._seats[name].session)

    def wake(self, names: Iterable[str]) -> None:
        senses, send = self._world.senses, self._door.send
        envelope: tuple[Any, ...] = VERSION, self._run
        for name in names:
            percept = self.awaited[name] = encode(Sensation(*senses[name].fields() + envelope))
            if session := self._seats[name].session:
                send(session, percept)

    def hear(self, session: bytes, name: str, frame: bytes) -> None:
        """Take a message from the holder of `name`'s key."""
        asked = name in self.awaited and self._seats[name].session == session
        try:
            message = from_robot(frame)
            if message.name != name:
                raise ProtocolError("name", f"your key is for the name {name!r}")
        except ProtocolError as error:
            if not self._pesters(session, name):
                self._door.refuse(session, error.code, str(error))
            if asked:  # That was its answer; nobody waits for a better one.
                self.awaited.pop(name, None)
            return
        current = message.tick == self._world.tick and message.run == self._run
        if asked and current and message.position:
            del self.awaited[name]
            self._seats[name].acts += 1
            self._journal.do("act", name, message.position, message.word)
        elif self._pesters(session, name):
            return
        elif message.position is None:
            self._greet(session, name)
        elif session not in self._door.known:
            self._door.refuse(session, "absent", "you have no place in this world; say hello")
        else:
            reason = f"no act of yours is awaited for tick {message.tick} of that run"
            self._door.refuse(session, "stale", reason)

    def time_out(self, deadline: float) -> None:
        """Whoever has not answered is absent. One that is always late waits ever longer."""
        for name in list(self.awaited):
            seat = self._seats[name]
            seat.misses = seat.misses + 1 if seat.acts < TRUSTED_AFTER else 1
            bar = min(LONGEST_BAR, deadline * (2 ** min(seat.misses - 1, 20) - 1))
            seat.acts, seat.barred_until = 0, time.monotonic() + bar
            self.dismiss(name, f"no act for tick {self._world.tick} within {deadline:g} s")

    def dismiss(self, name: str, reason: str) -> None:
        if self.is_held(name):
            self._door.refuse(self._seats[name].session, "absent", reason)
            self._hold(name, b"")
        self.awaited.pop(name, None)
        self._knocking.discard(name)
        if name in self._world.present:
            self.lost.add(name)

    def remove(self, name: str) -> None:
        """Take a robot's body away, at the schedule's word. Its process may wait for a return."""
        self._journal.do("remove", name)
        self.lost.discard(name)
        self.queue(name)

    def queue(self, name: str) -> None:
        """Welcome a robot as soon as the schedule allows, even if it has never left."""
        if self.is_held(name):
            self._knocking.add(name)

    def admit(self) -> None:
        if not self.lost and not self._knocking:
            return
        for name in self.lost:
            self._journal.do("leave", name)
        # One that is back at once is still absent for a tick, so that the log shows the break.
        for name in [name for name in self._knocking - self.lost if not self._must_wait(name)]:
            self._knocking.remove(name)
            if self._welcome(name, "returned" if name in self._world.names else "new"):
                self._journal.do("join", name)
        self.lost.clear()

    def _greet(self, session: bytes, name: str) -> None:
        if len(session) < SESSION_BYTES:
            reason = f"set the socket's routing id to {SESSION_BYTES} or more random bytes"
            self._door.refuse(session, "session", reason)
            return
        seat = self._seats.setdefault(name, Seat())
        if seat.session and seat.session != session:
            if self._door.refuse(seat.session, "rival", "another process has asked for your name"):
                self._door.refuse(session, "taken", f"another process is {name} in this world")
                return
            self.dismiss(name, "hung up")
        self._hold(name, session)
        if name in self._world.present and name not in self.lost:
            self._welcome(name, "present")
            if name in self.awaited:
                self._door.send(session, self.awaited[name])
        else:
            self._knocking.add(name)
            self._door.refuse(session, "wait", "you will be welcomed when your tick comes")

    def _must_wait(self, name: str) -> bool:
        barred = time.monotonic() < self._seats[name].barred_until
        return barred or self._cues.bars(name, self._world.tick + 1)

    def _pesters(self, session: bytes, name: str) -> bool:
        floods = self._door.floods(Holder("robot", name), session)
        if floods and self.is_held(name):
            self.dismiss(name, "flooding")
        return floods

    def _hold(self, name: str, session: bytes) -> None:
        self._door.known.pop(self._seats[name].session, None)
        self._seats[name].session = session
        if session:
            self._door.known[session] = Holder("robot", name)

    def _welcome(self, name: str, body: Body) -> bool:
        welcome = Welcome(VERSION, self._run, self._world.tick, body)
        return self._door.send(self._seats[name].session, encode(welcome))
