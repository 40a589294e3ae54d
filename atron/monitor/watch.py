"""The monitor as a process: it logs the feed, prints it, and serves the page."""

import asyncio
import contextlib
import hmac
import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atron.base.errors import AtronError
from atron.base.process import Signalled, pulse, say
from atron.monitor import log
from atron.monitor.log.lines import decode, decode_header
from atron.monitor.log.ownership import claim
from atron.monitor.narration import Narrator
from atron.monitor.subscriber import News, Subscriber
from atron.protocol.codec import ProtocolError
from atron.protocol.controls import Bulletin
from atron.protocol.keys import Invitation

if TYPE_CHECKING:
    from atron.monitor.web.live import LivePage


@dataclass(frozen=True)
class Watch:
    """All that a monitor's process is told."""

    invitation: Invitation
    out: Path | None = None  # the folder of the log
    set_aside: bool = False  # another run's log in that folder, instead of refusing it
    narrate: bool = False
    port: int | None = None  # of the page, which needs a log
    host: str = "127.0.0.1"
    private: bool = False  # Off loopback, even watching needs the token.
    patient: bool = False  # It knows that the world is coming, and does not say that it waits.


def watch(orders: Watch, ready: Callable[[], None] = lambda: None) -> None:
    """Run until the world has finished and every tick is in, or until SIGTERM."""
    asyncio.run(Monitor(orders, Signalled(signal.SIGTERM, signal.SIGINT)).run(ready))


class Monitor:
    def __init__(self, orders: Watch, stop: Signalled) -> None:
        self.orders, self.stop = orders, stop
        self.subscriber = Subscriber(orders.invitation)
        self.narrator = Narrator()
        self.page: LivePage | None = None

    async def run(self, ready: Callable[[], None]) -> None:
        serving = self._open_page()
        ready()
        following = asyncio.create_task(self._follow())
        while not following.done() and not self.stop.yes:
            await asyncio.wait([following], timeout=0.1)
            if self.page:
                self.page.world_is_there = self.subscriber.world is not None
        following.cancel()
        if self.page and serving:
            self.page.stop()
            await serving
        with contextlib.suppress(asyncio.CancelledError):
            await following

    async def _follow(self) -> None:
        out, subscriber = self.orders.out, self.subscriber
        world = await self._find_world()
        async with contextlib.AsyncExitStack() as stack:
            writer = None
            if out:
                claim(out, world.run, self.orders.set_aside)
                writer = stack.enter_context(log.LogWriter(out, decode_header(world.header)))
            subscriber.tick = writer.last_tick if writer else world.tick
            feed = await stack.enter_async_context(
                contextlib.aclosing(subscriber.follow(world.run))
            )
            async for news in feed:
                lines = _lines(news)
                if writer:
                    writer.append(lines)
                    writer.flush()
                if self.orders.narrate:
                    self._narrate(lines)
                if state := subscriber.world:
                    pulse()
                    if state.finished and subscriber.tick >= state.tick:
                        return

    async def _find_world(self) -> Bulletin:
        attempts = 0
        while True:
            with contextlib.suppress(ProtocolError):
                return await self.subscriber.ask("header", patience=1.0)
            if (attempts := attempts + 1) == 5 and not self.orders.patient:
                where = self.orders.invitation.world
                say(f"monitor: waiting for {where}: it is down, or does not know my key")

    def _narrate(self, lines: bytes) -> None:
        records = filter(None, map(decode, lines.splitlines(keepends=True)))
        told = [f"{line}\n" for record in records for line in self.narrator.tell(record)]
        print(end="".join(told), flush=True)

    def _open_page(self) -> asyncio.Task[None] | None:
        orders = self.orders
        if orders.port is None or orders.out is None:
            return None
        from atron.monitor.web.live import LivePage  # Without a page, no web library is loaded.

        # The token outlasts a restart, so that an open page finds its way back.
        token = hmac.digest(orders.invitation.secret_key.encode(), b"page", "sha256").hex()[:32]
        place = orders.port, orders.host
        self.page = LivePage(orders.out, self._control, *place, token, orders.private)
        say(self.page.welcome)
        return asyncio.create_task(self.page.serve())

    async def _control(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            state = await self.subscriber.ask(
                **(request | {"do": "status"} if request["do"] == "pace" else request)
            )
        except ProtocolError as error:
            raise AtronError(str(error)) from None
        return {"paused": state.paused, "rate": state.rate}


def _lines(news: News) -> bytes:
    gap = log.encode(log.gap(news.lost[0], news.lost[-1])) if news.lost else b""
    return gap + news.records
