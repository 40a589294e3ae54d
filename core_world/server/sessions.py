"""The world's end of the robot protocol, as a state machine.

It does no I/O and reads no clock. Each method takes what has happened, and returns the messages
to send. Robots enter and leave the world only between ticks, in `admit`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from atron.core_world.server.flooding import MOST_UNASKED, FloodControl
from atron.core_world.world import World
from atron.protocol.codec import VERSION, ProtocolError, encode
from atron.protocol.messages import (
    SESSION_BYTES,
    BodyState,
    PerceptMessage,
    Welcome,
    from_robot,
    refusal,
)

TRUSTED_AFTER = 8  # acts in time, which wipe out a robot's record of missed deadlines
LONGEST_PENALTY = 60.0  # seconds for which a robot that is often late waits to return


class Probe(NamedTuple):
    """A message that also asks whether its peer is still there. Answer with `Sessions.probed`."""

    session: bytes
    frame: bytes


Outgoing = Sequence[tuple[bytes, bytes]]  # (session, frame)


class JournaledWorld(Protocol):
    @property
    def world(self) -> World: ...

    @property
    def answered(self) -> Mapping[str, int]: ...

    @property
    def woken(self) -> Mapping[str, int]: ...

    def do(self, method: str, /, *arguments: Any) -> None: ...


@dataclass(slots=True)
class Peer:
    """What the world knows of the process that holds a name."""

    session: bytes = b""  # its routing id; empty while no process holds the name
    rival: bytes = b""  # that of another process which is asking for the name
    percept: bytes = b""  # the one that it has not answered yet
    tick: int = 0  # of that percept
    due: int = 0  # the tick whose step needs the answer
    acts: int = 0  # since its last miss
    misses: int = 0
    penalty_ends: float = 0.0
    debt: float = 0.0  # seconds for which it has held the world up, less its allowance
    debt_tick: int = 0  # at which that was counted


class Sessions:
    def __init__(
        self,
        journal: JournaledWorld,
        run: str,
        bars: Callable[[str, int], bool],
        resend: Callable[[str, int], bytes | None],
    ) -> None:
        """`bars(name, tick)` says whether the schedule keeps a robot out at that tick.

        `resend(name, tick)` gives the message with its next old percepts, or None if it must wait.
        """
        self.due: set[str] = set()  # the robots whose acts the next step needs
        self.lost: set[str] = set()  # present in the world, but not for another tick
        self.names: dict[bytes, str] = {}  # by session
        self.floods = FloodControl()
        self._due_at: defaultdict[int, list[str]] = defaultdict(list)
        self._queued: set[str] = set()  # waiting for a welcome
        self._gone: set[str] = set()  # the lost ones that take their bodies with them
        self._peers: defaultdict[str, Peer] = defaultdict(Peer)
        self._do, self._world = journal.do, journal.world
        self._journal, self._run, self._bars, self._resend = journal, run, bars, resend

    def states(self) -> dict[str, str]:
        here = {name for name in self._world.present if self.is_connected(name)} - self.lost
        return {name: "present" if name in here else "absent" for name in self._world.names}

    def is_connected(self, name: str) -> bool:
        return name in self._peers and bool(self._peers[name].session)

    def wake(self, names: Iterable[str]) -> Outgoing:
        """Call after every step, with the robots that it has woken.

        With `body.reaction` an act is due only some steps later, and the robot thinks meanwhile.
        """
        world, peers, outgoing = self._world, self._peers, []
        senses, run, coming = world.senses, self._run, world.tick + 1
        for name in names:
            peer, percept = peers[name], PerceptMessage(*senses[name].fields(), v=VERSION, run=run)
            peer.percept, peer.tick, peer.due = encode(percept), percept.tick, world.due(name)
            self._due_at[peer.due].append(name)
            if peer.session:
                outgoing.append((peer.session, peer.percept))
        for name in self._due_at.pop(coming, ()):
            if peers[name].percept and peers[name].due == coming:
                self.due.add(name)
        return outgoing

    def expect_all(self) -> None:
        """Make the answer to every percept in flight due now."""
        self.due.update(name for name, peer in self._peers.items() if peer.percept)

    def receive(self, session: bytes, name: str, frame: bytes, now: float) -> Outgoing:
        """A message has come from the holder of `name`'s key."""
        peer = self._peers[name]
        asked = peer.percept and peer.session == session
        try:
            message = from_robot(frame)
            if message.name != name:
                raise ProtocolError("name", f"your key is for the name {name!r}")
        except ProtocolError as error:
            if asked:  # That was its answer; nobody waits for a better one.
                self._stop_waiting(name)
            return self._unasked(session, name, now, refusal(error.code, str(error)))
        if message.position is None:
            if message.resend:
                return self._resend_to(session, name, message.tick, now)
            if not message.goodbye:
                return self._unasked(session, name, now, None)
            if peer.session == session:
                if message.for_good:
                    self.lost.add(name)
                    self._gone.add(name)
                return self.dismiss(name, "you have said goodbye")
        elif asked and message.tick == peer.tick and message.run == self._run:
            peer.percept = b""
            peer.acts += 1
            self.due.discard(name)
            self._do("act", name, message.position, message.word)
            return ()
        if peer.session == session:
            answer = refusal(
                "stale", f"no act of yours is awaited for tick {message.tick} of that run"
            )
        else:
            answer = refusal("absent", "you have no place in this world; say hello")
        return self._unasked(session, name, now, answer)

    def receive_parts(self, session: bytes, name: str, frames: int, now: float) -> Outgoing:
        """A message of several frames has come. It is malformed, and each of them counts."""
        banned = self._count(session, name, frames - 1, now)
        return self.receive(session, name, b"", now) if banned is None else banned

    def probed(self, session: bytes, is_there: bool) -> Outgoing:
        """The outcome of a `Probe`, which must be told before anything else."""
        name = self.names[session]
        peer = self._peers[name]
        rival, peer.rival = peer.rival, b""
        if not rival:  # It was a welcome.
            if is_there:
                self._do("join", name)
            return ()
        if is_there:
            return [(rival, refusal("taken", f"another process is {name} in this world"))]
        self.dismiss(name, "hung up")
        return self._greet(rival, name)

    def charge(self, name: str, seconds: float, allowance: float) -> float:
        """The world has waited for a robot. Returns its debt, after each tick's allowance."""
        peer, tick = self._peers[name], self._world.tick
        peer.debt = max(0.0, peer.debt - allowance * (tick - peer.debt_tick)) + seconds
        peer.debt_tick = tick
        return peer.debt

    def time_out(self, name: str, seconds: float, now: float, in_all: bool = False) -> Outgoing:
        """A robot has missed its deadline. One that often does waits ever longer to return."""
        peer = self._peers[name]
        peer.misses = peer.misses + 1 if peer.acts < TRUSTED_AFTER else 1
        penalty = min(LONGEST_PENALTY, seconds * (2 ** min(peer.misses - 1, 20) - 1))
        peer.acts, peer.penalty_ends = 0, now + penalty
        if in_all:
            reason = f"your acts have held the world up for {seconds:g} s in all; see --deadline"
            return self.dismiss(name, reason)
        return self.dismiss(name, f"no act for tick {peer.tick} within {seconds:g} s")

    def dismiss(self, name: str, reason: str) -> Outgoing:
        """A robot is absent from the next tick on, until it says hello again."""
        if name in self._world.present:
            self.lost.add(name)
        self._queued.discard(name)
        self._stop_waiting(name)
        if not (session := self._peers[name].session):
            return ()
        del self.names[session]
        self._peers[name].session = b""
        return [(session, refusal("absent", reason))]

    def remove(self, name: str) -> None:
        """The schedule takes a robot's body away. Its process may wait for a return."""
        self._do("remove", name)
        self.lost.discard(name)
        self._gone.discard(name)
        self._stop_waiting(name)
        self.queue(name)

    def queue(self, name: str) -> None:
        """Welcome a robot as soon as the schedule allows, even if it has never left."""
        if self.is_connected(name):
            self._queued.add(name)

    def admit(self, now: float) -> Outgoing:
        """Just before a step, the lost robots leave and the queued ones enter."""
        if not self.lost and not self._queued:
            return ()
        for name in self.lost:
            self._do("remove" if name in self._gone else "leave", name)
        self._gone.clear()
        welcomes = []
        # One that is back at once is still absent for a tick, so that the log shows the break.
        for name in self._queued - self.lost:
            peer = self._peers[name]
            if now >= peer.penalty_ends and not self._bars(name, self._world.tick + 1):
                self._queued.remove(name)
                body: BodyState = "returned" if name in self._world.names else "new"
                welcomes.append(Probe(peer.session, self._welcome(name, body)))
        self.lost.clear()
        return welcomes

    def _unasked(self, session: bytes, name: str, now: float, answer: bytes | None) -> Outgoing:
        """Answer a message that was no awaited act. Without an `answer` it was a hello."""
        if (banned := self._count(session, name, 1, now)) is not None:
            return banned
        return [(session, answer)] if answer else self._greet(session, name)

    def _count(self, session: bytes, name: str, frames: int, now: float) -> Outgoing | None:
        """None if the robot is within its allowance; else what it is told, if anything."""
        if self.floods.ban_of(name, now):
            return ()
        if not (ban := self.floods.count(name, frames, now)):
            return None
        reason = f"over {MOST_UNASKED} needless frames in a second; shut out for {ban.seconds:g} s"
        return [(session, refusal("flood", reason)), *self.dismiss(name, "flooding")]

    def _greet(self, session: bytes, name: str) -> Outgoing:
        peer = self._peers[name]
        if len(session) < SESSION_BYTES or self.names.get(session, name) != name:
            reason = f"set the socket's routing id to {SESSION_BYTES} or more random bytes"
            return [(session, refusal("session", reason))]
        if peer.session and peer.session != session:
            peer.rival = session
            return [
                Probe(peer.session, refusal("rival", "another process has asked for your name"))
            ]
        peer.session, self.names[session] = session, name
        if name not in self._world.present or name in self.lost:
            self._queued.add(name)
            return [(session, refusal("wait", "you will be welcomed when your tick comes"))]
        frames = self._welcome(name, "present"), peer.percept
        return [(session, frame) for frame in frames if frame]

    def _resend_to(self, session: bytes, name: str, tick: int, now: float) -> Outgoing:
        if not self.floods.ban_of(name, now) and (frame := self._resend(name, tick)):
            return [(session, frame)]
        return self._unasked(session, name, now, refusal("wait", "ask again in a moment"))

    def _stop_waiting(self, name: str) -> None:
        self._peers[name].percept = b""
        self.due.discard(name)

    def _welcome(self, name: str, body: BodyState) -> bytes:
        return Welcome(
            v=VERSION,
            run=self._run,
            tick=self._world.tick,
            body=body,
            answered=self._journal.answered.get(name, 0),
            woken=self._journal.woken.get(name, 0),
        ).pack()
