"""Following a world's feed: every tick arrives once and in order, or is known to be lost."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any, NamedTuple

import zmq
import zmq.asyncio

from atron.protocol.codec import ProtocolError
from atron.protocol.controls import LARGEST_ANSWER, Bulletin, ask, read_bulletin
from atron.protocol.keys import Invitation
from atron.protocol.sockets import connect

SILENCE = 1.5  # seconds without a bulletin, after which the world counts as gone


class News(NamedTuple):
    """The ticks that could not be got, and the records that follow them. Either may be empty."""

    lost: range
    records: bytes


class Subscriber:
    def __init__(self, invitation: Invitation) -> None:
        self.invitation = invitation
        self.world: Bulletin | None = None  # its latest state; None while it is gone
        self.tick = 0  # the last that was handed on

    async def ask(self, do: str, **details: Any) -> Bulletin:
        return await asyncio.to_thread(ask, self.invitation, do, **details)

    async def line(self, tick: int) -> bytes | None:
        """The record of a tick that has been, or None if the world no longer has it."""
        while not (found := await self.ask("fetch", tick=tick)).count and found.first == tick:
            await asyncio.sleep(0.01)
        lines = found.records.splitlines(keepends=True)
        return lines[tick - found.first] if found.first <= tick else None

    async def follow(self, run: str) -> AsyncGenerator[News, None]:
        """News of the ticks after `self.tick`, until a ProtocolError: the world is silent."""
        with connect(zmq.SUB, self.invitation.feed, self.invitation, LARGEST_ANSWER) as plain:
            plain.subscribe(b"")
            feed = zmq.asyncio.Socket.from_socket(plain)
            try:
                bulletin = await self.ask("fetch", tick=self.tick + 1)
                while True:
                    async for news in self._catch_up(bulletin, run):
                        yield news
                    async with asyncio.timeout(SILENCE):
                        bulletin = read_bulletin(await feed.recv())
            except TimeoutError:
                raise ProtocolError("silent", "the world's feed is silent") from None
            finally:
                feed.close()

    async def _catch_up(self, bulletin: Bulletin, run: str) -> AsyncIterator[News]:
        """Hand on a bulletin of the feed, after fetching whatever came before it."""
        while bulletin.run == run and self.tick + 1 < bulletin.first:
            yield self._take(await self.ask("fetch", tick=self.tick + 1))
        if bulletin.run != run:
            raise ProtocolError("run", "the world at that address is now another run")
        self.world = bulletin
        yield self._take(bulletin)

    def _take(self, bulletin: Bulletin) -> News:
        lost = range(self.tick + 1, bulletin.first)
        known = max(0, self.tick + 1 - bulletin.first)
        self.tick = max(self.tick, bulletin.first + bulletin.count - 1)
        return News(lost, bulletin.records.split(b"\n", known)[-1] if known else bulletin.records)
